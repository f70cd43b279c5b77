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
func (d Caller) newUpdate(status fleet.UpdateStatus, body string) (fleet.Update, error) {
	if err := d.errand(); err != nil {
		return fleet.Update{}, err
	}
	body = strings.TrimSpace(body)
	switch {
	case !slices.Contains(statuses, status):
		return fleet.Update{}, refusal.Invalid("A status is investigating, identified, monitoring, resolved or postmortem.")
	case body == "":
		return fleet.Update{}, refusal.Invalid("The update has no text.")
	case len(body) > MostBodyBytes:
		return fleet.Update{}, refusal.Invalid("An update holds at most %d bytes.", MostBodyBytes)
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return fleet.Update{}, refusal.Invalid("The update is not UTF-8 text.")
	}
	if err := markdown.Check(body); err != nil {
		return fleet.Update{}, refusal.Invalid("The update cannot be shown as Markdown, since %v.", err)
	}
	return fleet.Update{At: d.now(), Status: status, Body: body}, nil
}

// OpenIncident opens an incident by hand, for a fleet or, with no fleet name, the whole page.
// It changes no figure: uptime is only ever measured.
func (d Caller) OpenIncident(ctx context.Context, fleetName, title string, impact fleet.Impact, body string) (fleet.Incident, error) {
	update, err := d.newUpdate(fleet.Investigating, cmp.Or(strings.TrimSpace(body), "We are looking into it."))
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
	if err := d.checkRoom(ctx, "", update); err != nil {
		return fleet.Incident{}, err
	}
	incident := fleet.Incident{ID: fleet.NewIncidentID(), Title: title, Manual: true, Impact: impact, Start: update.At, Updates: []fleet.Update{update}}
	fleets, err := d.Store.Fleets(ctx, d.Org)
	if err == nil && fleetName != "" {
		var f store.Fleet
		f, err = findFleet(fleets, fleetName)
		incident.Fleet = f.ID
	}
	if err != nil {
		return fleet.Incident{}, err
	}
	return incident, d.audited("incident.open", incident.ID).AddIncident(ctx, store.Incident{Org: d.Org, Incident: incident}, notice.Update(fleetOf(fleets, incident), incident))
}

// UpdateIncident posts an update. With no status, it keeps the last one.
func (d Caller) UpdateIncident(ctx context.Context, id string, status fleet.UpdateStatus, body string) error {
	update, err := d.newUpdate(status, body)
	if err != nil {
		return err
	}
	if err := d.checkRoom(ctx, id, update); err != nil {
		return err
	}
	fleets, err := d.Store.Fleets(ctx, d.Org)
	if err != nil {
		return err
	}
	return orMissing(d.audited("incident.update", id).EditIncident(ctx, d.Org, id, func(incident *fleet.Incident) (fleet.Event, error) {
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

// Listed is an incident and the name of its fleet, if it has one.
type Listed struct {
	fleet.Incident
	FleetName string
}

// Incidents reads every incident, newest first, those of removed fleets too. An Overview has the others in memory.
func (d Caller) Incidents(ctx context.Context) ([]Listed, error) {
	if err := d.need(store.Viewer); err != nil {
		return nil, err
	}
	fleets, err := d.Store.Fleets(ctx, d.Org)
	if err != nil {
		return nil, err
	}
	names := map[fleet.ID]string{}
	for _, f := range fleets {
		names[f.ID] = f.Fleet.Name
	}
	incidents, err := d.Store.Incidents(ctx, d.Org)
	listed := make([]Listed, len(incidents))
	for i, incident := range incidents {
		listed[i] = Listed{Incident: incident.Incident, FleetName: names[incident.Fleet]}
	}
	slices.SortFunc(listed, func(a, b Listed) int { return fleet.NewestFirst(a.Incident, b.Incident) })
	return listed, err
}

// Evidence returns an incident, and the evidence for each change of state during it.
func (d Caller) Evidence(ctx context.Context, id string) (Listed, []store.Evidence, error) {
	if err := d.need(store.Viewer); err != nil {
		return Listed{}, nil, err
	}
	found, name, err := d.Store.Incident(ctx, d.Org, id)
	if err != nil {
		return Listed{}, nil, orMissing(err, "incident")
	}
	incident := Listed{Incident: found, FleetName: name}
	evidence, err := d.Store.Evidence(ctx, incident.Fleet, incident.Start, cmp.Or(incident.End, fleet.At(d.Now())))
	return incident, evidence, err
}
