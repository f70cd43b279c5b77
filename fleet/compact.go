package fleet

import "slices"

// An aggregator keeps every fleet's newest verdict, and the findings behind it. Neighbouring doors repeat
// most of each other's texts and lists, and nothing changes those, so one copy can serve them all.

// lookBack reaches the same route to the endpoint before, with two providers and both families.
const lookBack = 4

// Compact frees what the doors repeat. It must come before anybody else has the findings.
func (f *Findings) Compact() {
	for i := range f.Doors {
		for j := max(i-lookBack, 0); j < i; j++ {
			f.Doors[i].shareWith(&f.Doors[j])
		}
	}
}

// Compact frees what the doors repeat. It must come before anybody else has the verdict.
func (v *Verdict) Compact() {
	for i := range v.Doors {
		for j := max(i-lookBack, 0); j < i; j++ {
			v.Doors[i].shareWith(&v.Doors[j].DoorResult)
			shareList(&v.Doors[i].Views, v.Doors[j].Views)
		}
	}
}

func (r *DoorResult) shareWith(other *DoorResult) {
	shareText(&r.Door.Endpoint, other.Door.Endpoint)
	shareText(&r.Door.Host, other.Door.Host)
	shareText(&r.Door.Name, other.Door.Name)
	shareText(&r.Door.Protocol, other.Door.Protocol)
	shareText(&r.Door.Provider, other.Door.Provider)
	shareList(&r.Addresses, other.Addresses)
	shareList(&r.Certificates, other.Certificates)
	if slices.CompareFunc(r.RequiredZones, other.RequiredZones, RequiredZone.Compare) == 0 {
		r.RequiredZones = slices.Clip(other.RequiredZones)
	}
}

func shareText[T ~string](text *T, other T) {
	if *text == other {
		*text = other
	}
}

func shareList[T comparable](list *[]T, other []T) {
	if slices.Equal(*list, other) {
		*list = slices.Clip(other)
	}
}
