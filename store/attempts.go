package store

import (
	"context"

	"ajar/fleet"
)

// GiveUpAfter is how long an alert is tried, unless it is an alarm that still stands.
const GiveUpAfter = 3 * fleet.Day

// Urgency ranks what waits.
type Urgency int

// The urgencies, from the least.
const (
	Routine Urgency = iota
	StandingAlarm
	StandingOutage
)

// Candidate is a delivery that may go now.
type Candidate struct {
	ID int64
	Recipient
	Fleet    fleet.ID
	Attempts int
	Urgency  Urgency
	// Fresh means that it has not been tried since it was queued, or since its receiver may have been mended.
	Fresh bool
}

// DeliveryClass is a part of the outbox that is read by itself, so that no mass of mail to subscribers slows
// the alerts.
type DeliveryClass int

// The classes.
const (
	AlertClass DeliveryClass = iota
	// MailClass has the shared queues.
	MailClass
)

// Due lists a class's deliveries that may go now, by queue and oldest first: for each
// recipient and fleet the first that waits, if its time has come and the receiver has not asked for a wait.
func (s *Store) Due(ctx context.Context, class DeliveryClass, now fleet.Instant) (map[Recipient][]Candidate, error) {
	inClass := toDestination
	if class == MailClass {
		inClass = `NOT ` + toDestination
	}
	due := map[Recipient][]Candidate{}
	err := s.readDirect(ctx, "reading the outbox", func(q *queries) {
		var c Candidate
		q.query(`SELECT d.id, d.org_id, d.destination, d.fleet_id, d.attempts, d.next_at = 0,
			(SELECT coalesce(max(CASE WHEN type = 'fleet.down' THEN 2 ELSE 1 END), 0) FROM alarms
			WHERE alert_id = d.alert_id AND ended_by = '')
			FROM deliveries d WHERE d.next_at <= ?
			AND d.id IN (SELECT min(id) FROM deliveries d WHERE state = 'waiting' AND `+inClass+`
			GROUP BY org_id, destination, fleet_id)
			AND NOT EXISTS (SELECT 1 FROM failing_destinations f
			WHERE f.org_id = d.org_id AND f.destination = d.destination AND f.held_until > ?)
			ORDER BY d.id`, now, now).each(func() {
			due[c.Queue()] = append(due[c.Queue()], c)
		}, &c.ID, &c.Org, &c.Destination, &c.Fleet, &c.Attempts, &c.Fresh, &c.Urgency)
	})
	return due, err
}

// Claim reads a delivery just before it is sent. It fails with ErrFenced if the caller has
// lost the lease, and with ErrNotFound if the delivery no longer waits.
func (s *Store) Claim(ctx context.Context, fence Fence, id int64) (Delivery, error) {
	return s.claim(ctx, fence, `d.id = ?`, id)
}

// ClaimBehind is Claim for the least tried of the deliveries that wait behind one.
func (s *Store) ClaimBehind(ctx context.Context, fence Fence, d Delivery) (Delivery, error) {
	return s.claim(ctx, fence, behind+` ORDER BY d.attempts, d.id LIMIT 1`, d.Org, d.Destination, d.Fleet, d.ID)
}

// behind is true of the deliveries after one in the order of its recipient and fleet.
const behind = `d.org_id = ? AND d.destination = ? AND d.fleet_id = ? AND d.id > ?`

func (s *Store) claim(ctx context.Context, fence Fence, where string, args ...any) (Delivery, error) {
	return fetch(ctx, s, "reading a delivery", func(q *queries) Delivery {
		found := q.deliveries(`d.state = 'waiting' AND `+where, args...)
		q.checkFence(fence)
		return only(q, found)
	})
}

// Attempt is a delivery as an attempt has left it.
type Attempt struct {
	Delivery
	// Ended is when the attempt did. HeldUntil is the end of any wait that the receiver asked for.
	Ended, HeldUntil fleet.Instant
	// Unconfirmed means that it failed, but that the receiver may have the alert.
	Unconfirmed bool
}

// RecordAttempts stores how attempts went, for their deliveries and for their queues.
func (s *Store) RecordAttempts(ctx context.Context, fence Fence, attempts ...Attempt) error {
	return s.write(ctx, "recording deliveries", func(q *queries) {
		q.holdFence(fence)
		q.lockEdits() // edits change deliveries too
		for _, a := range attempts {
			q.recordAttempt(a)
		}
	})
}

func (q *queries) recordAttempt(a Attempt) {
	const record = `UPDATE deliveries SET state = ?, attempts = ?, first_at = ?, next_at = ?, problem = ? WHERE `
	updated := q.run(record+`id = ? AND state = 'waiting'`, a.State, a.Attempts, a.First, a.Next, text(a.Problem), a.ID)
	switch {
	case updated > 0 && a.State == Waiting:
		q.recordFailure(a)
	case updated > 0 && a.State == Delivered:
		q.recordSuccess(a)
	case a.State == Delivered && !a.Shared() && q.count(`alerts WHERE id = ?`, a.Event.ID) > 0:
		// An edit took the delivery away while it was being sent, but the receiver has it.
		q.enqueue([]queued{{Recipient: a.Recipient, alertID: a.Event.ID, fleet: a.Fleet}}, keepExisting)
		q.run(record+`alert_id = ? AND destination = ?`,
			a.State, a.Attempts, a.First, a.Next, "", a.Event.ID, a.Destination)
		q.queueEndings(a.Delivery)
	}
	if a.Unconfirmed {
		q.recordUnconfirmed(a.Delivery)
	}
}

// recordUnconfirmed notes that a receiver may have an alarm, so that no edit keeps its end away.
func (q *queries) recordUnconfirmed(d Delivery) {
	if q.count(`alarms WHERE alert_id = ?`, d.Event.ID) == 0 {
		return
	}
	q.run(`INSERT INTO unconfirmed (alert_id, destination) VALUES (?, ?) ON CONFLICT DO NOTHING`,
		d.Event.ID, d.Destination)
	q.queueEndings(d) // an edit during the attempt may have taken them away
}

func (q *queries) recordSuccess(a Attempt) {
	queue := a.Queue()
	q.run(`DELETE FROM failing_destinations WHERE `+ofRecipient+` AND held_until <= ?`,
		queue.Org, queue.Destination, a.Ended)
	if id, is := a.Letter(); is {
		q.deleteLetter(id)
	}
	if token, is := a.Subscriber(); is {
		// A confirmation's link works for a day from when it was sent.
		q.run(`UPDATE subscribers SET asked_at = ? WHERE token = ? AND confirmed_at = 0`, a.Ended, token)
	}
}

func (q *queries) recordFailure(a Attempt) {
	queue := a.Queue()
	expiry := a.Ended.Add(-GiveUpAfter)
	// A failing receiver is tried with few alerts, so the others run out without an attempt of their own.
	expired := q.count(`failing_destinations WHERE `+ofRecipient+` AND since <= ?`,
		queue.Org, queue.Destination, expiry)
	if expired > 0 {
		q.run(`UPDATE deliveries SET state = 'set aside', problem = ?
			WHERE state = 'waiting' AND org_id = ? AND destination LIKE ?
			AND (first_at BETWEEN 1 AND ? OR attempts = 0 AND alert_id IN (SELECT id FROM alerts WHERE raised_at <= ?))
			AND alert_id NOT IN `+standingAlerts, text(a.Problem), queue.Org, queue.Destination+"%", expiry, expiry)
	}
	q.run(`INSERT INTO failing_destinations (org_id, destination, since, held_until, problem) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (org_id, destination) DO UPDATE SET problem = excluded.problem, held_until =
		CASE WHEN excluded.held_until > failing_destinations.held_until
			THEN excluded.held_until ELSE failing_destinations.held_until END`,
		queue.Org, queue.Destination, a.Ended, a.HeldUntil, text(a.Problem))
}

// SweepOutbox forgets the addresses, failures, letters and deleted organisations that the outbox no longer needs.
func (s *Store) SweepOutbox(ctx context.Context, fence Fence, now fleet.Instant) error {
	return s.write(ctx, "sweeping the outbox", func(q *queries) {
		q.holdFence(fence)
		q.lockEdits()
		q.deleteFormerDestinations(now)
		q.deleteClosedOutboxes(now)
		q.deleteSpentLetters()
		q.run(`DELETE FROM failing_destinations WHERE held_until <= ? AND NOT EXISTS (SELECT 1 FROM deliveries d
			WHERE d.state = 'waiting'
			AND d.org_id = failing_destinations.org_id AND d.destination LIKE failing_destinations.destination || '%')`,
			now)
	})
}

// deleteOutboxState deletes the rest of what the outbox knows of an organisation, before its invitations go.
func (q *queries) deleteOutboxState(org OrgID) {
	q.run(`DELETE FROM failing_destinations WHERE org_id = ?`, org)
	q.run(`DELETE FROM links WHERE purpose = ? AND user_id IN (SELECT id FROM invitations WHERE org_id = ?)`,
		invitationLink, org)
}
