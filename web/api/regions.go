package api

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
)

// Region is one prober's place.
type Region struct {
	Name      string      `json:"name"`
	State     string      `json:"state" enum:"live,silent,not started"`
	SeenAt    time.Time   `json:"seen_at,omitzero"`
	Addresses []string    `json:"addresses" doc:"Those that its probes come from, as far as is known."`
	CannotSee []BlindSpot `json:"cannot_see" doc:"What it could not test of this organisation's fleets."`
}

// BlindSpot is why a region cannot test some doors.
type BlindSpot struct {
	Kind   fleet.Blindness `json:"kind"`
	Reason string          `json:"reason"`
}

func (c caller) listRegions(ctx context.Context, in *Paging) (List[Region], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Region]{}, err
	}
	return pageOf(in, o.Regions, func(r store.Region) string { return r.Name }, func(r store.Region) Region {
		return Region{
			Name: r.Name, State: r.State(), SeenAt: moment(r.Seen),
			Addresses: each(r.Sources, netip.Addr.String), CannotSee: blindSpots(o.Fleets, r.Name),
		}
	})
}

func blindSpots(fleets []manage.FleetDetail, region string) []BlindSpot {
	var kinds []fleet.Blindness
	for _, f := range fleets {
		for _, r := range f.Verdict.Regions {
			if r.Name == region {
				kinds = append(kinds, r.Blindness...)
			}
		}
	}
	slices.Sort(kinds)
	return each(slices.Compact(kinds), func(kind fleet.Blindness) BlindSpot { return BlindSpot{kind, kind.Reason()} })
}
