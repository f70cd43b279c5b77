package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ajar/aggregator/notice"
	"ajar/fleet"
	"ajar/store"
)

// mostUpdates bounds an incident, which is stored and mirrored whole.
const mostUpdates = 200

func (d Desk) newUpdate(status fleet.UpdateStatus, body string) (fleet.Update, error) {
	body = strings.TrimSpace(body)
	switch {
	case body == "":
		return fleet.Update{}, errors.New("the update has no text")
	case len(body) > MostBodyBytes:
		return fleet.Update{}, fmt.Errorf("an update holds at most %d bytes", MostBodyBytes)
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return fleet.Update{}, errors.New("the update is not UTF-8 text")
	}
	return fleet.Update{At: fleet.At(d.Now()), Status: status, Body: body}, nil
}

// OpenIncident opens an incident by hand, for a fleet or, with no fleet name, the whole page.
// It changes no figure: uptime is only ever measured.
func (d Desk) OpenIncident(ctx context.Context, fleetName, title string, impact fleet.Impact, body string) (fleet.Incident, error) {
	update, err := d.newUpdate(fleet.Investigating, cmp.Or(body, "We are looking into it."))
	if title = strings.TrimSpace(title); title == "" {
		err = errors.New("the incident has no title")
	}
	if err = cmp.Or(err, checkTitle(title)); err != nil {
		return fleet.Incident{}, err
	}
	incident := fleet.Incident{ID: fleet.NewIncidentID(), Title: title, Manual: true, Impact: impact, Start: update.At, Updates: []fleet.Update{update}}
	org, fleets, err := d.page(ctx)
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
	return incident, d.Store.AddIncident(ctx, store.Incident{Org: d.Org, Incident: incident}, notice.Update(org.Site, title, incident))
}

// UpdateIncident posts an update. With no status, it keeps the last one.
func (d Desk) UpdateIncident(ctx context.Context, id string, status fleet.UpdateStatus, body string) error {
	update, err := d.newUpdate(status, body)
	if err != nil {
		return err
	}
	org, fleets, err := d.page(ctx)
	if err != nil {
		return err
	}
	return d.Store.EditIncident(ctx, d.Org, id, func(incident *fleet.Incident) (fleet.Event, error) {
		update.Status = cmp.Or(status, lastStatus(*incident))
		over := update.Status == fleet.Resolved || update.Status == fleet.Postmortem
		switch {
		case len(incident.Updates) >= mostUpdates:
			return fleet.Event{}, fmt.Errorf("it has %d updates, which is the most", mostUpdates)
		case over && incident.Ongoing() && !incident.Manual:
			return fleet.Event{}, errors.New("the probers still see it, and it will close by itself; use the status monitoring until then")
		case over && incident.Ongoing():
			incident.End = max(update.At, incident.Start+1)
		}
		incident.Updates = append(incident.Updates, update)
		return notice.Update(org.Site, cmp.Or(incident.Title, "Incident at "+fleetOf(fleets, *incident).Title), *incident), nil
	})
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

func (d Desk) page(ctx context.Context) (store.Org, []store.Fleet, error) {
	org, err := d.Store.Org(ctx, d.Org)
	if err != nil {
		return org, nil, err
	}
	fleets, err := d.Store.Fleets(ctx, d.Org)
	return org, fleets, err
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

// Incidents lists the incidents, newest first.
func (d Desk) Incidents(ctx context.Context) ([]Listed, error) {
	fleets, err := d.Store.Fleets(ctx, d.Org)
	if err != nil {
		return nil, err
	}
	incidents, err := d.Store.Incidents(ctx, d.Org)
	listed := make([]Listed, len(incidents))
	for i, incident := range incidents {
		listed[i] = Listed{Incident: incident.Incident, FleetName: fleetOf(fleets, incident.Incident).Name}
	}
	slices.SortFunc(listed, func(a, b Listed) int { return fleet.NewestFirst(a.Incident, b.Incident) })
	return listed, err
}

// Evidence returns an incident, and the evidence for each change of state during it.
func (d Desk) Evidence(ctx context.Context, id string) (Listed, []store.Evidence, error) {
	incidents, err := d.Incidents(ctx)
	if err != nil {
		return Listed{}, nil, err
	}
	i := slices.IndexFunc(incidents, func(l Listed) bool { return l.ID == id })
	if i < 0 {
		return Listed{}, nil, fmt.Errorf("there is no incident %q; `ajar incident list` shows them", id)
	}
	incident := incidents[i]
	evidence, err := d.Store.Evidence(ctx, incident.Fleet, incident.Start, cmp.Or(incident.End, fleet.At(d.Now())))
	return incident, evidence, err
}
