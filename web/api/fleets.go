package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"ajar/config"
	"ajar/manage"
)

func (r routes) fleets() {
	answer(r, operation("list-fleets", "GET /fleets", "List the fleets and timers, by name"), caller.listFleets)
	add(r, operation("get-fleet", "GET /fleets/{name}", "Read a fleet or timer as the file has it, with its secrets hidden"), caller.getFleet)
	add(r, operation("put-fleet", "PUT /fleets/{name}", "Add or replace a fleet or timer"), caller.putFleet)
	documentFileBody[config.Spec](r, "PUT /fleets/{name}")
	documentCreation(r, "/fleets/{name}")
	act(r, operation("delete-fleet", "DELETE /fleets/{name}", "Stop probing a fleet, and keep its history"), caller.deleteFleet)
	answer(r, taking(config.MaxBytes, operation("apply", "PUT /config", "Make a scope match a whole fleet file")), caller.apply)
	documentFileBody[config.FileSpec](r, "PUT /config")
	answer(r, operation("discover", "POST /discovery", "Look at a domain, and get the fleets to start from"), caller.discover)
}

// FleetSummary is a fleet or a timer in a list.
type FleetSummary struct {
	Name     string `json:"name"`
	Title    string `json:"title"`
	State    string `json:"state" enum:"up,degraded,down,unknown"`
	Timer    bool   `json:"timer"`
	Revision int64  `json:"revision"`
	FromFile bool   `json:"from_file" doc:"It comes from the operator's file, and is read-only here."`
	Stale    bool   `json:"stale" doc:"This aggregator is out of date, and the states are only the last that it knew."`

	Scope    string       `json:"scope,omitempty" doc:"The scope of the apply that made it, and may remove it."`
	PublicOn []PublicPage `json:"public_on" doc:"The public pages that show it. With none, only members can see it."`
}

func summarise(o manage.Overview, f manage.FleetDetail) FleetSummary {
	return FleetSummary{
		Name: f.Config.Name, Title: f.Config.Title, State: f.State.String(), Timer: f.Config.Timer != nil,
		Revision: f.Revision, FromFile: f.FromFile, Stale: o.Live.Stale,
		Scope: f.Scope(), PublicOn: publicOn(o, f.Config.Name),
	}
}

func (c caller) listFleets(ctx context.Context, in *Paging) (List[FleetSummary], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[FleetSummary]{}, err
	}
	return pageOf(in, o.Fleets, func(f manage.FleetDetail) string { return f.Config.Name }, func(f manage.FleetDetail) FleetSummary { return summarise(o, f) })
}

type byName struct {
	Name string `path:"name"`
}

func (c caller) fleet(ctx context.Context, name string) (manage.Overview, manage.FleetDetail, error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return o, manage.FleetDetail{}, err
	}
	f, err := o.Fleet(name)
	return o, f, err
}

func (c caller) getFleet(ctx context.Context, in *byName) (*versioned[config.Spec], error) {
	_, f, err := c.fleet(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	return withVersion(f.Version(), f.Shown()), nil
}

type fleetInput struct {
	Name string `path:"name"`
	Precondition
	RawBody []byte
}

func (c caller) putFleet(ctx context.Context, in *fleetInput) (*put[config.Spec], error) {
	var added bool
	err := in.on(c.Caller, func(d manage.Caller) (err error) {
		added, err = d.PutFleet(ctx, in.Name, in.RawBody)
		return err
	})
	if err != nil {
		return nil, err
	}
	spec, err := c.getFleet(ctx, &byName{in.Name})
	return putting(added, spec, err)
}

type fleetDeletion struct {
	Name string `path:"name"`
	Precondition
}

func (c caller) deleteFleet(ctx context.Context, in *fleetDeletion) error {
	return in.on(c.Caller, func(d manage.Caller) error { return d.DeleteFleet(ctx, in.Name) })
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
	Action string `json:"action" enum:"add,change,remove"`
	Name   string `json:"name"`
	Before string `json:"before,omitempty" doc:"The YAML of a fleet or a page, with its secrets hidden."`
	After  string `json:"after,omitempty" doc:"The same as before when only a secret changed."`

	Adopted  bool     `json:"adopted,omitempty" doc:"It was not the scope's before."`
	PublicOn []string `json:"public_on,omitempty" doc:"The slugs of the public pages on which an added fleet appears."`
}

type applyInput struct {
	DryRun bool   `query:"dry_run" doc:"Only say what would change."`
	Scope  string `query:"scope" doc:"Only what was applied under this name is changed or removed. The default is default."`
	Adopt  bool   `query:"adopt" doc:"Take over what the file names, even if somebody else made it."`
	Precondition
	RawBody []byte
}

// Resolve refuses a dry_run with no value, which would otherwise be read as false, and a scope
// with none, as an unset variable gives, which would be read as the default scope.
func (*applyInput) Resolve(ctx huma.Context) []error {
	address := ctx.URL()
	switch query := address.Query(); {
	case query.Has("dry_run") && query.Get("dry_run") == "":
		return []error{&huma.ErrorDetail{Location: "query.dry_run", Message: "write dry_run=true or dry_run=false"}}
	case query.Has("scope") && query.Get("scope") == "":
		return []error{&huma.ErrorDetail{Location: "query.scope", Message: "give the scope's name, or leave it out"}}
	}
	return nil
}

func (c caller) apply(ctx context.Context, in *applyInput) (Applied, error) {
	var plan manage.Plan
	err := in.on(c.Caller, func(d manage.Caller) (err error) {
		plan, err = d.Apply(ctx, in.RawBody, manage.ApplyOptions{Scope: in.Scope, Adopt: in.Adopt, DryRun: in.DryRun})
		return err
	})
	changes := each(plan, func(change manage.Change) Change { return Change(change) })
	return Applied{DryRun: in.DryRun, Changes: changes, Version: plan.Version()}, err
}
