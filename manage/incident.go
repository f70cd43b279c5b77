package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"ajar/fleet"
	"ajar/internal/markdown"
	"ajar/internal/refusal"
	"ajar/store"
)

var (
	statuses = []fleet.UpdateStatus{
		"", fleet.Investigating, fleet.Identified, fleet.Monitoring, fleet.Resolved, fleet.Postmortem,
	}
	impacts = []fleet.Impact{fleet.Minor, fleet.Major, fleet.Critical}
)

// newUpdate counts against outboundRate, since it mails every subscriber.
func (c Caller) newUpdate(status fleet.UpdateStatus, body string) (fleet.Update, error) {
	if err := c.allowOutbound(); err != nil {
		return fleet.Update{}, err
	}
	body = strings.TrimSpace(body)
	switch {
	case !slices.Contains(statuses, status):
		return fleet.Update{}, refusal.Invalid(
			"A status is investigating, identified, monitoring, resolved or postmortem.")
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
func (c Caller) OpenIncident(
	ctx context.Context, fleetName, title string, impact fleet.Impact, body string,
) (fleet.Incident, error) {
	update, err := c.newUpdate(fleet.Investigating, cmp.Or(strings.TrimSpace(body), "We are looking into it."))
	if err != nil {
		return fleet.Incident{}, err
	}
	incident := fleet.Incident{
		ID:     fleet.NewIncidentID(),
		Title:  strings.TrimSpace(title),
		Manual: true,
		Impact: cmp.Or(impact, fleet.Minor),
		Start:  update.At,
	}
	if err := c.checkNewIncident(ctx, incident, update); err != nil {
		return fleet.Incident{}, err
	}
	incident.Updates = []fleet.Update{update}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err != nil {
		return fleet.Incident{}, err
	}
	if fleetName != "" {
		f, err := findFleet(fleets, fleetName)
		if err != nil {
			return fleet.Incident{}, err
		}
		incident.Fleet = f.ID
	}
	stored := store.Incident{Org: c.Org, Incident: incident}
	announcement := fleet.UpdateNotice(fleetOf(fleets, incident), incident)
	return incident, c.audited("incident.open", incident.ID).AddIncident(ctx, stored, announcement)
}

func (c Caller) checkNewIncident(ctx context.Context, incident fleet.Incident, first fleet.Update) error {
	if err := checkTitle(incident.Title); err != nil {
		return err
	}
	usage, err := c.incidentUsage(ctx)
	switch {
	case incident.Title == "":
		return refusal.Invalid("The incident has no title.")
	case !slices.Contains(impacts, incident.Impact):
		return refusal.Invalid("An impact is minor, major or critical.")
	case err != nil:
		return err
	case usage.OpenByHand >= maxOpenByHand:
		return refusal.Conflict(
			"%d incidents that were opened by hand are still open, which is the most. Resolve one first.",
			maxOpenByHand)
	}
	return checkRoom(usage, incident, first)
}

// UpdateIncident posts an update. With no status, it keeps the last one.
func (c Caller) UpdateIncident(ctx context.Context, id string, status fleet.UpdateStatus, body string) error {
	update, err := c.newUpdate(status, body)
	if err != nil {
		return err
	}
	usage, err := c.incidentUsage(ctx)
	if err != nil {
		return err
	}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err != nil {
		return err
	}
	edit := func(incident *fleet.Incident) (fleet.Event, error) {
		if err := checkRoom(usage, *incident, update); err != nil {
			return fleet.Event{}, err
		}
		update.Status = cmp.Or(status, lastStatus(*incident))
		if incident.Ongoing() && (update.Status == fleet.Resolved || update.Status == fleet.Postmortem) {
			if !incident.Manual {
				return fleet.Event{}, refusal.Conflict("The probers still see this incident, " +
					"and it will close by itself. Use the status monitoring until then.")
			}
			incident.End = max(update.At, incident.Start+1)
		}
		incident.Updates = append(incident.Updates, update)
		return fleet.UpdateNotice(fleetOf(fleets, *incident), *incident), nil
	}
	return orMissing(c.audited("incident.update", id).EditIncident(ctx, c.Org, id, edit), "incident")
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

func fleetOf(fleets []store.FleetRecord, incident fleet.Incident) *fleet.Fleet {
	if i := slices.IndexFunc(fleets, func(f store.FleetRecord) bool { return f.ID == incident.Fleet }); i >= 0 {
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
	evidence, err := c.Store.Evidence(ctx, incident.Fleet, incident.Start, cmp.Or(incident.End, c.now()))
	return incident, evidence, err
}
