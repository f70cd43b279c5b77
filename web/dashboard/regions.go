package dashboard

import (
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/store"
	"ajar/web/view"
)

// sight is what a region made of the organisation's fleets in their latest rounds.
type sight struct {
	fleets int
	// blind counts the fleets in which each kind of blindness showed.
	blind map[fleet.Blindness]int
	// protocols and families are those over which it got through a door.
	protocols []fleet.Protocol
	families  []fleet.Family
}

func showRegions(v *visit) error {
	sights := map[string]*sight{}
	for _, region := range v.org.Regions {
		sights[region.Name] = &sight{blind: map[fleet.Blindness]int{}}
	}
	for _, f := range v.org.Fleets {
		for i, region := range f.Verdict.Regions {
			if s := sights[region.Name]; s != nil && !f.Lapsed {
				s.add(f.Verdict, i)
			}
		}
	}
	return v.show(screen{title: "Regions", section: "/regions", live: true}, regionsPage(v, sights))
}

func (s *sight) add(verdict *fleet.Verdict, region int) {
	s.fleets++
	for _, kind := range verdict.Regions[region].Blindness {
		s.blind[kind]++
	}
	for i := range verdict.Doors {
		if d := &verdict.Doors[i]; d.Views[region].State == fleet.Open {
			s.protocols = including(s.protocols, d.Door.Protocol)
			s.families = including(s.families, d.Door.Family)
		}
	}
}

func including[Item comparable](items []Item, item Item) []Item {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

func (s *sight) sentences() (sentences []string) {
	var paths []string
	for _, protocol := range s.protocols {
		paths = append(paths, protocol.Label())
	}
	for _, family := range s.families {
		if family != fleet.AnyFamily {
			paths = append(paths, family.String())
		}
	}
	if len(paths) > 0 {
		sentences = append(sentences, "It gets through over "+fleet.List(distinct(paths))+".")
	}
	for _, kind := range slices.Sorted(maps.Keys(s.blind)) {
		sentences = append(sentences, "It "+kind.Reason()+", which affects "+fleet.Count(s.blind[kind], "fleet")+"."+kind.Advice())
	}
	return sentences
}

func regionTone(r store.Region) view.Tone {
	switch {
	case r.Seen == 0:
		return view.Unknown
	case r.Silent != 0:
		return view.Degraded
	}
	return view.Up
}
