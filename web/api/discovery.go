package api

import (
	"context"

	"ajar/config"
	"ajar/fleet"
	"ajar/manage/survey"
)

// Lookup asks what a domain shows.
type Lookup struct {
	Domain string `json:"domain" example:"example.com"`
}

// Discovery is what DNS and one round show of a domain.
type Discovery struct {
	Domain       string                    `json:"domain"`
	Providers    []string                  `json:"providers"`
	Sites        []Server                  `json:"sites"`
	Exchangers   []Server                  `json:"exchangers"`
	Certificates []fleet.CertificateStatus `json:"certificates"`
	Notes        []string                  `json:"notes"`
	Fleets       config.Map[config.Spec]   `json:"fleets" doc:"The fleets to start from, by name. Each can be PUT as it is."`
}

// Server is a name, and how its doors were found.
type Server struct {
	Name      string   `json:"name"`
	Addresses []string `json:"addresses"`
	State     string   `json:"state" enum:"open,closed,unknown"`
	Problem   string   `json:"problem,omitempty"`
}

func (c caller) discover(ctx context.Context, in *struct{ Body Lookup }) (Discovery, error) {
	found, err := c.Survey(ctx, in.Body.Domain)
	server := func(s survey.Server) Server { return Server{s.Name, listed(s.Addresses), s.State.String(), s.Problem} }
	return Discovery{
		Domain: found.Domain, Providers: listed(found.Providers), Notes: listed(found.Notes),
		Sites: each(found.Sites, server), Exchangers: each(found.Exchangers, server),
		Certificates: each(found.Certificates, func(leaf fleet.Certificate) fleet.CertificateStatus {
			return fleet.Sighting{Certificate: leaf, Hosts: []string{}}.Describe(fleet.At(c.Now()))
		}),
		Fleets: each(found.Fleets, func(f *fleet.Fleet) config.Named[config.Spec] {
			return config.Named[config.Spec]{Name: f.Name, Value: config.Describe(f)}
		}),
	}, err
}
