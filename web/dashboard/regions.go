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
	// paths are the protocols and IP families over which it got through a door.
	paths map[string]bool
}

func showRegions(v *visit) error {
	sights := map[string]*sight{}
	for _, region := range v.org.Regions {
		sights[region.Name] = &sight{blind: map[fleet.Blindness]int{}, paths: map[string]bool{}}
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
			if s.paths[d.Door.Protocol.Label()] = true; d.Door.Family != fleet.AnyFamily {
				s.paths[d.Door.Family.String()] = true
			}
		}
	}
}

func (s *sight) sentences() (sentences []string) {
	if len(s.paths) > 0 {
		sentences = append(sentences, "It gets through over "+fleet.List(slices.Sorted(maps.Keys(s.paths)))+".")
	}
	for _, kind := range slices.Sorted(maps.Keys(s.blind)) {
		sentences = append(sentences, "It "+kind.Reason()+", which affects "+fleet.Count(s.blind[kind], "fleet")+".")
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
