package store

import (
	"context"
	"slices"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// news returns what of a delivery's event would not mislead its receiver, and whether anything
// is left. A subject is out if the receiver has had later word of it, or would never hear it end.
func (q *queries) news(d Delivery) (fleet.Event, bool) {
	subjects := slices.Clone(d.Event.Data.Subjects)
	if len(subjects) == 0 {
		return d.Event, true
	}
	var subject, body string
	q.query(`SELECT subject FROM alarms a WHERE alert_id = ? AND ended_by <> '' AND NOT EXISTS
		(SELECT 1 FROM deliveries WHERE alert_id = a.ended_by AND destination = ? AND state <> 'delivered')`, d.Event.ID, d.Destination).each(func() {
		subjects = slices.DeleteFunc(subjects, func(s string) bool { return s == subject })
	}, &subject)
	if len(subjects) == 0 {
		return fleet.Event{}, false
	}
	q.query(`SELECT a.body FROM deliveries d JOIN alerts a ON a.id = d.alert_id WHERE d.state = 'delivered' AND `+behind,
		d.Org, d.Destination, d.Fleet, d.ID).each(func() {
		if later := fromJSON[fleet.Event](q, body); later.Supersedes(d.Event) {
			subjects = slices.DeleteFunc(subjects, func(s string) bool { return slices.Contains(later.Data.Subjects, s) })
		}
	}, &body)
	return d.Event.Only(subjects), len(subjects) > 0
}

// News returns a delivery's event as it is to be sent now. It is not current if all of it is out of date.
func (s *Store) News(ctx context.Context, d Delivery) (event fleet.Event, current bool, err error) {
	err = s.peek(ctx, "looking for later news", func(q *queries) { event, current = q.news(d) })
	return event, current, err
}

// queueEndings makes sure that an alarm's recoveries follow it to its receiver.
func (q *queries) queueEndings(d Delivery) {
	var rows []queued
	row := queued{Recipient: d.Recipient, fleet: d.Fleet}
	q.query(`SELECT ended_by FROM alarms WHERE alert_id = ? AND ended_by IN (SELECT id FROM alerts) GROUP BY ended_by ORDER BY min(id)`, d.Event.ID).
		each(func() { rows = append(rows, row) }, &row.alertID)
	q.enqueue(rows, requeueSetAside)
}

// Why a delivery is not sent again.
var (
	ErrOutdated = refusal.Conflict("That alert is out of date. Sent now, it would have the last word over later news.")
	ErrRemoved  = refusal.Conflict("That alert was for an address that no destination has any more.")
)

// sendAgain puts a delivery back in the outbox, or returns why not.
func (q *queries) sendAgain(d Delivery, receivers map[string]Receiver) error {
	if to, known := receivers[d.Destination]; !known || to.Former {
		return ErrRemoved
	}
	if _, current := q.news(d); !current {
		return ErrOutdated
	}
	q.run(`UPDATE deliveries SET state = 'waiting', first_at = 0, next_at = 0 WHERE id = ?`, d.ID)
	q.run(`UPDATE deliveries SET state = 'waiting', first_at = 0, next_at = 0 WHERE state = 'set aside' AND destination = ?
		AND alert_id IN (SELECT ended_by FROM alarms WHERE alert_id = ?)`, d.Destination, d.Event.ID)
	return nil
}

// Retry puts back in the outbox the organisation's own alerts that were set aside, and returns
// how many. It leaves those that are out of date, or whose address is no longer used.
func (s *Store) Retry(ctx context.Context, org OrgID) (count int64, err error) {
	err = s.write(ctx, "retrying deliveries", func(q *queries) {
		receivers := q.receivers(org)
		for _, d := range q.deliveries(`d.org_id = ? AND d.state = 'set aside' AND `+toDestination+` ORDER BY d.id`, org) {
			if q.sendAgain(d, receivers) == nil {
				count++
			}
		}
	})
	return count, err
}

// Redeliver sends one delivery again under its old id, followed by any end of it that was
// set aside. It fails with ErrNotFound, ErrOutdated or ErrRemoved.
func (s *Store) Redeliver(ctx context.Context, org OrgID, id int64) error {
	return s.write(ctx, "repeating a delivery", func(q *queries) {
		found := q.deliveries(`d.org_id = ? AND d.id = ? AND `+toDestination, org, id)
		if len(found) == 0 {
			q.fail(ErrNotFound)
			return
		}
		q.fail(q.sendAgain(found[0], q.receivers(org)))
	})
}
