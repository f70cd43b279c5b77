package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// sightings gathers the certificates that any region saw.
func (b *ballot) sightings() []Sighting {
	return sight(b.doors, func(door int) (served []Certificate) {
		for r, result := range b.results[door] {
			if result == nil {
				continue
			}
			for _, index := range result.Certificates {
				served = append(served, b.reports[r].Findings.Certificates[index])
			}
		}
		return served
	})
}

// sight lists the certificates that the doors served, the most urgent first, and points each door at its own.
func sight(doors []DoorVerdict, servedAt func(door int) []Certificate) []Sighting {
	served := make([][]Certificate, len(doors))
	soonest := map[string]Certificate{}
	for i := range doors {
		served[i] = servedAt(i)
		for _, c := range served[i] {
			// One leaf may come with chains that expire at different times, and not every region has read its issuer's list.
			if known, seen := soonest[c.Fingerprint]; !seen || c.CompareUrgency(known) < 0 {
				soonest[c.Fingerprint] = c
			}
		}
	}
	var sightings []Sighting
	position := make(map[string]int, len(soonest))
	for _, c := range slices.SortedFunc(maps.Values(soonest), func(a, b Certificate) int {
		return cmp.Or(a.CompareUrgency(b), cmp.Compare(a.Fingerprint, b.Fingerprint))
	}) {
		position[c.Fingerprint] = len(sightings)
		sightings = append(sightings, Sighting{Certificate: c})
	}
	for i := range doors {
		doors[i].Certificates = nil
		for _, c := range served[i] {
			at := position[c.Fingerprint]
			doors[i].Certificates = appendNew(doors[i].Certificates, at)
			sightings[at].Hosts = appendNew(sightings[at].Hosts, doors[i].Door.Host)
		}
	}
	return sightings
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Service is an endpoint on one host. It is finer than a host, whose mail server's
// certificate says nothing of its web server's.
type Service struct {
	Host     string `cbor:"1,keyasint"`
	Endpoint string `cbor:"2,keyasint"`
}

// Service is what the door leads to.
func (d Door) Service() Service { return Service{Host: d.Host, Endpoint: d.Endpoint} }

// Remembering returns the verdict for showing: each service that served no certificate has the
// ones that it had in an earlier verdict, since a certificate expires whether or not its host is dark.
func (v *Verdict) Remembering(earlier *Verdict) *Verdict {
	had := earlier.servedBy()
	has := v.servedBy()
	remembered := false
	for service, certificates := range had {
		if now, present := has[service]; present && len(now) == 0 && len(certificates) > 0 {
			has[service] = certificates
			remembered = true
		}
	}
	if !remembered {
		return v
	}
	shown := *v
	shown.Doors = slices.Clone(v.Doors)
	shown.Certificates = sight(shown.Doors, func(door int) []Certificate { return has[v.Doors[door].Door.Service()] })
	return &shown
}

func (v *Verdict) servedBy() map[Service][]Certificate {
	served := make(map[Service][]Certificate, len(v.Doors))
	for i := range v.Doors {
		service := v.Doors[i].Door.Service()
		certificates := served[service]
		for _, index := range v.Doors[i].Certificates {
			certificates = append(certificates, v.Certificates[index].Certificate)
		}
		served[service] = certificates
	}
	return served
}
