package dashboard

import (
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/store"
	"ajar/web/view"
)

// regionStats is what a region made of the organisation's fleets in their latest rounds.
type regionStats struct {
	fleets int
	// blind counts the fleets in which each kind of blindness showed.
	blind map[fleet.Blindness]int
	// protocols and families are those over which it got through a door.
	protocols []fleet.Protocol
	families  []fleet.Family
}

func showRegions(r *request) error {
	stats := map[string]*regionStats{}
	for _, region := range r.org.Regions {
		stats[region.Name] = &regionStats{blind: map[fleet.Blindness]int{}}
	}
	for _, f := range r.org.Fleets {
		for i, region := range f.Verdict.Regions {
			if s := stats[region.Name]; s != nil && !f.Lapsed {
				s.add(f.Verdict, i)
			}
		}
	}
	return r.show(screen{title: "Regions", section: "/regions", live: true}, regionsPage(r, stats))
}

func (s *regionStats) add(verdict *fleet.Verdict, region int) {
	s.fleets++
	for _, kind := range verdict.Regions[region].Blindness {
		s.blind[kind]++
	}
	for i := range verdict.Doors {
		if d := &verdict.Doors[i]; d.Views[region].State == fleet.Open {
			s.protocols = appendNew(s.protocols, d.Door.Protocol)
			s.families = appendNew(s.families, d.Door.Family)
		}
	}
}

func appendNew[Item comparable](items []Item, item Item) []Item {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

func (s *regionStats) sentences() (sentences []string) {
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
		affected := fleet.Count(s.blind[kind], "fleet")
		sentences = append(sentences, "It "+kind.Reason()+", which affects "+affected+"."+kind.Advice())
	}
	return sentences
}

func regionTone(region store.Region) view.Tone {
	switch {
	case region.Seen == 0:
		return view.Unknown
	case region.Silent != 0:
		return view.Degraded
	}
	return view.Up
}
