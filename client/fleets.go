package client

import (
	"ajar/config"
	"ajar/fleet"
)

// FleetSummary is a fleet or a timer in a list.
type FleetSummary struct {
	Name          string `json:"name"`
	Title         string `json:"title"`
	State         string `json:"state" enum:"up,degraded,down,unknown,paused" doc:"An incident that was opened by hand can make it worse than measured."`
	MeasuredState string `json:"measured_state" enum:"up,degraded,down,unknown,paused" doc:"What the checks say."`
	Timer         bool   `json:"timer"`
	Revision      int64  `json:"revision"`
	FromFile      bool   `json:"from_file" doc:"It comes from the operator's file, and is read-only here."`
	Stale         bool   `json:"stale" doc:"This aggregator is out of date, and the states are only the last that it knew."`

	Scope    string       `json:"scope,omitempty" doc:"The scope of the apply that made it, and may remove it."`
	PublicOn []PublicPage `json:"public_on" doc:"The public pages that show it. With none, only members can see its name and its doors."`

	Components []PageComponent `json:"components,omitempty" doc:"The components whose state it decides. Their pages show nothing else of it."`

	ExplainedBy []Stretch `json:"explained_by,omitempty" doc:"The maintenance that accounts for all that is amiss."`

	FormerNames []string `json:"former_names,omitempty" doc:"Names that it had, and that still lead to it."`
}

// Applied is how an organisation differed from a file.
type Applied struct {
	DryRun  bool     `json:"dry_run"`
	Changes []Change `json:"changes"`
	Version string   `json:"version" doc:"Send it in If-Match, to make these changes and no others."`
}

// Change is one such difference.
type Change struct {
	Kind   string `json:"kind" enum:"fleet,destination,page,order"`
	Action string `json:"action" enum:"add,change,rename,remove"`
	Name   string `json:"name"`
	Before string `json:"before,omitempty" doc:"The YAML of a fleet or a page, with its secrets hidden."`
	After  string `json:"after,omitempty" doc:"The same as before when only a secret changed."`

	Adopted  bool     `json:"adopted,omitempty" doc:"It was not the scope's before."`
	PublicOn []string `json:"public_on,omitempty" doc:"The slugs of the public pages on which an added fleet appears."`

	RenamedFrom string `json:"renamed_from,omitempty" doc:"The name that it had. An added fleet gets the history of that removed one."`
	Resembles   string `json:"resembles,omitempty" doc:"A removed fleet that this added one looks like. Only renamed_from carries its history over."`

	Warning string `json:"warning,omitempty" doc:"Why the fleet will not be checked as it is written."`
}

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
