package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"ajar/fleet"
	"ajar/fleet/notice"
	"ajar/internal/markdown"
	"ajar/internal/refusal"
	"ajar/store"
)

// These bound an incident, which is stored and mirrored whole. Past maxIncidentBytes there
// is still room for brief updates, so that it can be resolved.
const maxUpdates, maxIncidentBytes, briefBytes = 200, 512 << 10, 1 << 10

var (
	statuses = []fleet.UpdateStatus{"", fleet.Investigating, fleet.Identified, fleet.Monitoring, fleet.Resolved, fleet.Postmortem}
	impacts  = []fleet.Impact{fleet.Minor, fleet.Major, fleet.Critical}
)

// newUpdate counts as an errand, since it mails every subscriber.
func (c Caller) newUpdate(status fleet.UpdateStatus, body string) (fleet.Update, error) {
	if err := c.errand(); err != nil {
		return fleet.Update{}, err
	}
	body = strings.TrimSpace(body)
	switch {
	case !slices.Contains(statuses, status):
		return fleet.Update{}, refusal.Invalid("A status is investigating, identified, monitoring, resolved or postmortem.")
	case body == "":
		return fleet.Update{}, refusal.Invalid("The update has no text.")
	case len(body) > MaxBodyBytes:
		return fleet.Update{}, refusal.Invalid("An update holds at most %d bytes.", MaxBodyBytes)
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return fleet.Update{}, refusal.Invalid("The update is not UTF-8 text.")
	}
	if err := markdown.Check(body); err != nil {
		return fleet.Update{}, refusal.Invalid("The update cannot be shown as Markdown, since %v.", err)
	}
	return fleet.Update{At: c.now(), Status: status, Body: body}, nil
}

// OpenIncident opens an incident by hand, for a fleet or, with no fleet name, the whole page.
// It changes no figure: uptime is only ever measured.
func (c Caller) OpenIncident(ctx context.Context, fleetName, title string, impact fleet.Impact, body string) (fleet.Incident, error) {
	update, err := c.newUpdate(fleet.Investigating, cmp.Or(strings.TrimSpace(body), "We are looking into it."))
	title = strings.TrimSpace(title)
	impact = cmp.Or(impact, fleet.Minor)
	switch err = cmp.Or(err, checkTitle(title)); {
	case err != nil:
		return fleet.Incident{}, err
	case title == "":
		return fleet.Incident{}, refusal.Invalid("The incident has no title.")
	case !slices.Contains(impacts, impact):
		return fleet.Incident{}, refusal.Invalid("An impact is minor, major or critical.")
	}
	if err := c.checkRoom(ctx, "", update); err != nil {
		return fleet.Incident{}, err
	}
	incident := fleet.Incident{ID: fleet.NewIncidentID(), Title: title, Manual: true, Impact: impact, Start: update.At, Updates: []fleet.Update{update}}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err == nil && fleetName != "" {
		var f store.Fleet
		f, err = findFleet(fleets, fleetName)
		incident.Fleet = f.ID
	}
	if err != nil {
		return fleet.Incident{}, err
	}
	return incident, c.audited("incident.open", incident.ID).AddIncident(ctx, store.Incident{Org: c.Org, Incident: incident}, notice.Update(fleetOf(fleets, incident), incident))
}

// UpdateIncident posts an update. With no status, it keeps the last one.
func (c Caller) UpdateIncident(ctx context.Context, id string, status fleet.UpdateStatus, body string) error {
	update, err := c.newUpdate(status, body)
	if err != nil {
		return err
	}
	if err := c.checkRoom(ctx, id, update); err != nil {
		return err
	}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err != nil {
		return err
	}
	return orMissing(c.audited("incident.update", id).EditIncident(ctx, c.Org, id, func(incident *fleet.Incident) (fleet.Event, error) {
		update.Status = cmp.Or(status, lastStatus(*incident))
		over := update.Status == fleet.Resolved || update.Status == fleet.Postmortem
		switch {
		case len(incident.Updates) >= maxUpdates:
			return fleet.Event{}, refusal.Conflict("The incident has %d updates, which is the most.", maxUpdates)
		case len(update.Body) > briefBytes && incident.TextBytes()+len(update.Body) > maxIncidentBytes:
			return fleet.Event{}, refusal.Conflict("The incident would hold over %d KiB. Keep the update to %d bytes.", maxIncidentBytes>>10, briefBytes)
		case over && incident.Ongoing() && !incident.Manual:
			return fleet.Event{}, refusal.Conflict("The probers still see this incident, and it will close by itself. Use the status monitoring until then.")
		case over && incident.Ongoing():
			incident.End = max(update.At, incident.Start+1)
		}
		incident.Updates = append(incident.Updates, update)
		return notice.Update(fleetOf(fleets, *incident), *incident), nil
	}), "incident")
}

func lastStatus(incident fleet.Incident) fleet.UpdateStatus {
	switch {
	case !incident.Ongoing():
		return fleet.Resolved
	case len(incident.Updates) == 0:
		return fleet.Investigating
	}
	return incident.Updates[len(incident.Updates)-1].Status
}

func fleetOf(fleets []store.Fleet, incident fleet.Incident) *fleet.Fleet {
	if i := slices.IndexFunc(fleets, func(f store.Fleet) bool { return f.ID == incident.Fleet }); i >= 0 {
		return fleets[i].Fleet
	}
	return &fleet.Fleet{}
}

// NamedIncident is an incident and the name of its fleet, if it has one.
type NamedIncident struct {
	fleet.Incident
	FleetName string
}

// Incidents reads every incident, newest first, those of removed fleets too. An Overview has the others in memory.
func (c Caller) Incidents(ctx context.Context) ([]NamedIncident, error) {
	if err := c.need(store.Viewer); err != nil {
		return nil, err
	}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err != nil {
		return nil, err
	}
	names := map[fleet.ID]string{}
	for _, f := range fleets {
		names[f.ID] = f.Fleet.Name
	}
	incidents, err := c.Store.Incidents(ctx, c.Org)
	listed := make([]NamedIncident, len(incidents))
	for i, incident := range incidents {
		listed[i] = NamedIncident{Incident: incident.Incident, FleetName: names[incident.Fleet]}
	}
	slices.SortFunc(listed, func(a, b NamedIncident) int { return fleet.NewestFirst(a.Incident, b.Incident) })
	return listed, err
}

// Evidence returns an incident, and the evidence for each change of state during it.
func (c Caller) Evidence(ctx context.Context, id string) (NamedIncident, []store.Evidence, error) {
	if err := c.need(store.Viewer); err != nil {
		return NamedIncident{}, nil, err
	}
	found, name, err := c.Store.Incident(ctx, c.Org, id)
	if err != nil {
		return NamedIncident{}, nil, orMissing(err, "incident")
	}
	incident := NamedIncident{Incident: found, FleetName: name}
	evidence, err := c.Store.Evidence(ctx, incident.Fleet, incident.Start, cmp.Or(incident.End, fleet.At(c.Now())))
	return incident, evidence, err
}
