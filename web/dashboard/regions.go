package dashboard

import (
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage"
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
	s := screen{title: "Regions", section: "/regions", live: true, livePart: "region-list"}
	return r.show(s, regionsPage(r, stats))
}

func addRegion(r *request) error {
	name := r.text("name")
	token, err := r.caller.AddRegion(r.ctx, name, r.text("kind") == "shared")
	if err != nil {
		return err
	}
	if token == "" {
		return r.flash(r.link("/regions"), "The built-in region is back.")
	}
	r.secret = &secret{
		heading: "Start the prober of " + name,
		advice:  "Run this on its machine, which needs no inbound port. Ajar cannot show the token again.",
		value:   manage.ProbeCommand(r.public.String(), token),
	}
	return r.runPage(showRegions)
}

func revokeRegion(r *request) error {
	if err := r.caller.RevokeRegion(r.ctx, r.Param("name")); err != nil {
		return err
	}
	return r.flash(r.link("/regions"), "The region is revoked.")
}

var regionKinds = []option{
	{value: "shared", label: "Every organisation’s fleets", hint: "Its token can read all of them, secrets included."},
	{value: "own", label: "Only this organisation’s fleets that name it", hint: "It may reach private addresses."},
}

// revokingWords says what revoking a region will do.
func revokingWords(choosing []string) string {
	words := "Its prober stops, and forgets its fleets."
	if len(choosing) > 0 {
		words += " It is named by " + someOf(choosing, "fleet") +
			", which will be unknown unless another region probes there."
	}
	return words
}

// someOf lists a few names, and counts more.
func someOf(names []string, noun string) string {
	const maxNamed = 5
	if len(names) > maxNamed {
		return fleet.Count(len(names), noun)
	}
	return fleet.List(names)
}

func (s *regionStats) add(verdict *fleet.Verdict, region int) {
	s.fleets++
	for _, kind := range verdict.Regions[region].Blindness {
		s.blind[kind]++
	}
	for i := range verdict.Doors {
		if d := &verdict.Doors[i]; d.Views[region].State == fleet.Open {
			s.protocols = fleet.AppendNew(s.protocols, d.Door.Protocol)
			s.families = fleet.AppendNew(s.families, d.Door.Family)
		}
	}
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
		sentences = append(sentences, "It gets through over "+fleet.List(xslices.Set(paths))+".")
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
