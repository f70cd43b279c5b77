package api

import (
	"context"
	"net/netip"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage"
	"ajar/store"
)

func listRegions(o manage.Overview, in *Paging) (client.List[client.Region], error) {
	name := func(r store.Region) string { return r.Name }
	return pageOf(in, o.Regions, name, func(r store.Region) client.Region {
		return client.Region{
			Name:            r.Name,
			State:           r.State(),
			SeenAt:          r.Seen.OptionalTime(),
			Addresses:       xslices.Map(r.Sources, netip.Addr.String),
			Probers:         len(r.Probers),
			Shared:          r.Shared(),
			NeedsUpgradeFor: o.Outdated(r),
			CannotSee:       blindSpots(o.Fleets, r.Name),
		}
	})
}

func (c caller) addRegion(ctx context.Context, in *struct{ Body client.NewRegion }) (client.MadeRegion, error) {
	token, err := c.AddRegion(ctx, in.Body.Name, in.Body.Shared)
	return client.MadeRegion{NewRegion: in.Body, Token: token, Command: manage.ProbeCommand(c.Live.URL, token)}, err
}

func (c caller) revokeRegion(ctx context.Context, in *byName) error {
	return c.RevokeRegion(ctx, in.Name)
}

func blindSpots(fleets []manage.FleetDetail, region string) []client.BlindSpot {
	var kinds []fleet.Blindness
	for _, f := range fleets {
		for _, r := range f.Verdict.Regions {
			if r.Name == region {
				kinds = append(kinds, r.Blindness...)
			}
		}
	}
	return xslices.Map(xslices.Set(kinds), func(kind fleet.Blindness) client.BlindSpot {
		return client.BlindSpot{Kind: kind, Reason: kind.Reason()}
	})
}
