package api

import (
	"context"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage/survey"
)

func (c caller) discover(ctx context.Context, in *struct{ Body client.Lookup }) (client.Discovery, error) {
	found, err := c.Survey(ctx, in.Body.Domain)
	return client.Discovery{
		Domain:     found.Domain,
		Providers:  xslices.NonNil(found.Providers),
		Notes:      xslices.NonNil(found.Notes),
		Sites:      xslices.Map(found.Sites, showServer),
		Exchangers: xslices.Map(found.Exchangers, showServer),
		Certificates: xslices.Map(found.Certificates, func(leaf fleet.Certificate) fleet.CertificateStatus {
			return fleet.Sighting{Certificate: leaf, Hosts: []string{}}.Describe(fleet.At(c.Now()))
		}),
		Fleets: found.Fleets,
	}, err
}

func showServer(s survey.Server) client.Server {
	return client.Server{
		Name:      s.Name,
		Addresses: xslices.NonNil(s.Addresses),
		State:     s.State.String(),
		Problem:   s.Problem,
	}
}
