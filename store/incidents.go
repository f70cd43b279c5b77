package store

import (
	"context"
	"fmt"

	"ajar/fleet"
)

// Incident is an incident and whose it is.
type Incident struct {
	Org OrgID
	fleet.Incident
}

func (q *queries) incidents(where string, args ...any) (incidents []Incident) {
	var org OrgID
	var body string
	q.query(`SELECT org_id, body FROM incidents WHERE `+where, args...).
		each(func() { incidents = append(incidents, Incident{org, fromJSON[fleet.Incident](q, body)}) }, &org, &body)
	return incidents
}

func (q *queries) saveIncidents(incidents []Incident, seq Seq) {
	insert(q, `incidents (id, org_id, body, seq)`, incidents, `ON CONFLICT (id) DO UPDATE SET body = excluded.body, seq = excluded.seq`,
		func(i Incident) []any { return []any{i.ID, i.Org, q.toJSON(i.Incident), seq} })
}

// Incidents lists an organisation's incidents, in no order.
func (s *Store) Incidents(ctx context.Context, org OrgID) (incidents []Incident, err error) {
	err = s.peek(ctx, "listing incidents", func(q *queries) { incidents = q.incidents(`org_id = ?`, org) })
	return incidents, err
}

// Incident reads one of an organisation's incidents and the name of its fleet, or fails with ErrNotFound.
func (s *Store) Incident(ctx context.Context, org OrgID, id string) (incident fleet.Incident, fleetName string, err error) {
	err = s.peek(ctx, "reading an incident", func(q *queries) {
		incident = q.incident(org, id).Incident
		q.query(`SELECT name FROM fleets WHERE id = ?`, incident.Fleet).into(&fleetName)
	})
	return incident, fleetName, err
}

func (q *queries) incident(org OrgID, id string) Incident {
	found := q.incidents(`org_id = ? AND id = ?`, org, text(id))
	if len(found) == 0 {
		q.fail(ErrNotFound)
		return Incident{}
	}
	return found[0]
}

// AddIncident stores an incident that a person opened, and the notice of it for subscribers.
func (s *Store) AddIncident(ctx context.Context, incident Incident, notice fleet.Event) error {
	return s.writeInTurn(ctx, incident.Org, "opening the incident", func(q *queries) { q.saveByHand(incident, notice, q.nextSeq()) })
}

func (q *queries) saveByHand(incident Incident, notice fleet.Event, seq Seq) {
	q.saveIncidents([]Incident{incident}, seq)
	q.addAlerts([]Alert{{Org: incident.Org, Fleet: incident.Fleet, Event: notice, Public: true}})
}

// EditIncident lets edit change an incident, while nobody else can, and word the notice for subscribers.
func (s *Store) EditIncident(ctx context.Context, org OrgID, id string, edit func(*fleet.Incident) (fleet.Event, error)) error {
	return s.writeInTurn(ctx, org, fmt.Sprintf("updating incident %q", id), func(q *queries) {
		seq := q.nextSeq()
		incident := q.incident(org, id)
		if q.err != nil {
			return
		}
		notice, err := edit(&incident.Incident)
		q.fail(err)
		q.saveByHand(incident, notice, seq)
	})
}
