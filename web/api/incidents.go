package api

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
)

func (r routes) incidents() {
	answer(r, operation("list-incidents", "GET /incidents", "List the incidents, newest first"), caller.listIncidents)
	answer(r, creating(operation("open-incident", "POST /incidents", "Open an incident by hand, which changes no uptime figure")), caller.openIncident)
	answer(r, operation("get-incident", "GET /incidents/{id}", "Read an incident"), caller.getIncident)
	answer(r, operation("list-evidence", "GET /incidents/{id}/evidence", "List the evidence for each change of state during an incident"), caller.listEvidence)
	answer(r, creating(operation("post-update", "POST /incidents/{id}/updates", "Post an update, and get the incident back")), caller.postUpdate)
}

// Incident is an outage, or anything that a person opened by hand.
type Incident struct {
	ID      string       `json:"id"`
	Fleet   string       `json:"fleet,omitempty"`
	Host    string       `json:"host,omitempty" doc:"It is set when one host alone is down."`
	Title   string       `json:"title,omitempty"`
	Manual  bool         `json:"manual"`
	Impact  fleet.Impact `json:"impact"`
	Cause   string       `json:"cause,omitempty"`
	Start   time.Time    `json:"start"`
	End     time.Time    `json:"end,omitzero" doc:"An open incident has none."`
	Ending  fleet.Ending `json:"ending,omitempty" enum:"removed,replaced,withdrawn" doc:"Why it ended, if that was no recovery."`
	Updates []Update     `json:"updates"`
}

// Update is a person's note on an incident.
type Update struct {
	At     time.Time          `json:"at"`
	Status fleet.UpdateStatus `json:"status"`
	Body   string             `json:"body"`
}

func showIncident(i manage.NamedIncident) Incident {
	return Incident{
		ID: i.ID, Fleet: i.FleetName, Host: i.Host, Title: i.Title, Manual: i.Manual, Impact: i.Impact, Cause: i.Cause, Start: i.Start.Time(), End: moment(i.End),
		Ending:  i.Ending,
		Updates: each(i.Updates, func(u fleet.Update) Update { return Update{u.At.Time(), u.Status, u.Body} }),
	}
}

func (c caller) listIncidents(ctx context.Context, in *Paging) (List[Incident], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Incident]{}, err
	}
	names := make(map[fleet.ID]string, len(o.Fleets))
	for _, f := range o.Fleets {
		names[f.ID] = f.Config.Name
	}
	key := func(i fleet.Incident) string { return newestFirst(i.Start, i.ID) }
	lengths, _ := pageOfSorted(in, o.Live.Incidents, key, fleet.Incident.TextBytes) // a bad cursor fails below
	in.fit(lengths.Items)
	return pageOfSorted(in, o.Live.Incidents, key, func(i fleet.Incident) Incident {
		return showIncident(manage.NamedIncident{Incident: i, FleetName: names[i.Fleet]})
	})
}

// NewIncident opens an incident.
type NewIncident struct {
	Title  string       `json:"title"`
	Fleet  string       `json:"fleet,omitempty" doc:"With none, it concerns the whole page."`
	Impact fleet.Impact `json:"impact,omitempty" enum:"minor,major,critical" doc:"The default is minor."`
	Body   string       `json:"body,omitempty" doc:"The first update, in Markdown."`
}

func (c caller) openIncident(ctx context.Context, in *struct{ Body NewIncident }) (Incident, error) {
	incident, err := c.OpenIncident(ctx, in.Body.Fleet, in.Body.Title, in.Body.Impact, in.Body.Body)
	return showIncident(manage.NamedIncident{Incident: incident, FleetName: in.Body.Fleet}), err
}

func (c caller) getIncident(ctx context.Context, in *byID) (Incident, error) {
	incident, _, err := c.Evidence(ctx, in.ID)
	return showIncident(incident), err
}

// Evidence is why a fleet's state changed.
type Evidence struct {
	At    time.Time `json:"at"`
	State string    `json:"state" enum:"up,degraded,down,unknown"`
	Doors []Door    `json:"doors" doc:"Those that some region found closed, slow or partly dead."`
}

type evidenceInput struct {
	ID string `path:"id"`
	Paging
}

func (c caller) listEvidence(ctx context.Context, in *evidenceInput) (List[Evidence], error) {
	_, all, err := c.Evidence(ctx, in.ID)
	if err != nil {
		return List[Evidence]{}, err
	}
	return pageOf(&in.Paging, all, func(e store.Evidence) string { return oldestFirst(e.At, "") }, func(e store.Evidence) Evidence {
		return Evidence{At: e.At.Time(), State: e.State.String(), Doors: each(e.Doors, func(d fleet.DoorVerdict) Door { return showDoor(d, e.Regions) })}
	})
}

// NewUpdate posts an update.
type NewUpdate struct {
	Status fleet.UpdateStatus `json:"status,omitempty" enum:"investigating,identified,monitoring,resolved,postmortem" doc:"The default is the last one."`
	Body   string             `json:"body" doc:"Markdown."`
}

type updateInput struct {
	ID   string `path:"id"`
	Body NewUpdate
}

func (c caller) postUpdate(ctx context.Context, in *updateInput) (Incident, error) {
	if err := c.UpdateIncident(ctx, in.ID, in.Body.Status, in.Body.Body); err != nil {
		return Incident{}, err
	}
	incident, err := c.getIncident(ctx, &byID{in.ID})
	return incident, readingBack(err)
}
