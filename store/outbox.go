package store

import (
	"context"
	"slices"

	"ajar/fleet"
)

// Alert is an event and where it is to go.
type Alert struct {
	Org   OrgID
	Fleet fleet.ID
	Event fleet.Event
	// Destinations are keys, as fleet.Destination.Key gives them.
	Destinations []string
	// Public sends it to the page's confirmed subscribers.
	Public bool
}

// DeliveryState is how far a delivery has got.
type DeliveryState string

// The states of a delivery.
const (
	Waiting   DeliveryState = "waiting"
	Delivered DeliveryState = "delivered"
	// SetAside will not be tried again unless somebody asks.
	SetAside DeliveryState = "set aside"
)

// Recipient is one destination of one organisation.
type Recipient struct {
	Org         OrgID
	Destination string
}

// Delivery is one alert on its way to one destination.
type Delivery struct {
	ID int64
	Recipient
	State    DeliveryState
	Attempts int
	// First is when it was first tried, and Next when it is due again.
	First, Next fleet.Instant
	// Problem is why the last attempt failed.
	Problem string
	Event   fleet.Event
}

func (q *queries) addAlerts(alerts []Alert) {
	alerts = q.addressPublic(alerts)
	type row struct {
		alert       *Alert
		destination string
	}
	var rows []row
	recipients := map[Recipient]bool{}
	for i, alert := range alerts {
		for _, destination := range alert.Destinations {
			rows = append(rows, row{&alerts[i], destination})
			recipients[Recipient{alert.Org, destination}] = true
		}
	}
	// A new alert is a reason to try its destination again at once.
	for to := range recipients {
		q.run(`UPDATE deliveries SET next_at = 0 WHERE state = 'waiting' AND org_id = ? AND destination = ? AND next_at > 0`, to.Org, to.Destination)
	}
	insert(q, `alerts (id, org_id, raised_at, body)`, alerts, `ON CONFLICT DO NOTHING`, func(a Alert) []any {
		return []any{a.Event.ID, a.Org, fleet.At(a.Event.Timestamp), q.toJSON(a.Event)}
	})
	insert(q, `deliveries (alert_id, org_id, destination, fleet_id, state, attempts, first_at, next_at, problem)`, rows, `ON CONFLICT DO NOTHING`,
		func(r row) []any {
			return []any{r.alert.Event.ID, r.alert.Org, r.destination, r.alert.Fleet, Waiting, 0, 0, 0, ""}
		})
}

// Due lists, for each recipient, the ids of the deliveries that may go now: the oldest that
// waits for each fleet, if its time has come. Subscribers share a mail server, and so one list.
func (s *Store) Due(ctx context.Context, now fleet.Instant) (map[Recipient][]int64, error) {
	due := map[Recipient][]int64{}
	err := s.peek(ctx, "reading the outbox", func(q *queries) {
		var id int64
		var to Recipient
		q.query(`SELECT id, org_id, destination FROM deliveries WHERE next_at <= ? AND id IN
			(SELECT min(id) FROM deliveries WHERE state = 'waiting' GROUP BY org_id, destination, fleet_id) ORDER BY id`, now).
			each(func() {
				if _, is := to.Subscriber(); is {
					to.Destination = subscriberPrefix
				}
				due[to] = append(due[to], id)
			}, &id, &to.Org, &to.Destination)
	})
	return due, err
}

// Claim reads a delivery just before it is sent. It fails with ErrFenced if the caller has
// lost the lease, and with ErrNotFound if the delivery no longer waits.
func (s *Store) Claim(ctx context.Context, fence Fence, id int64) (delivery Delivery, err error) {
	err = s.peek(ctx, "reading a delivery", func(q *queries) {
		found := q.deliveries(`d.id = ? AND d.state = 'waiting'`, id)
		if q.checkFence(fence); len(found) == 0 {
			q.fail(ErrNotFound)
			return
		}
		delivery = found[0]
	})
	return delivery, err
}

// Settle stores how an attempt went.
func (s *Store) Settle(ctx context.Context, fence Fence, d Delivery) error {
	return s.write(ctx, "recording a delivery", func(q *queries) {
		q.holdFence(fence)
		q.run(`UPDATE deliveries SET state = ?, attempts = ?, first_at = ?, next_at = ?, problem = ? WHERE id = ?`,
			d.State, d.Attempts, d.First, d.Next, text(d.Problem), d.ID)
	})
}

func (q *queries) deliveries(where string, args ...any) (deliveries []Delivery) {
	var d Delivery
	var body string
	q.query(`SELECT d.id, d.org_id, d.destination, d.state, d.attempts, d.first_at, d.next_at, d.problem, a.body
		FROM deliveries d JOIN alerts a ON a.id = d.alert_id WHERE `+where, args...).each(func() {
		d.Event = fromJSON[fleet.Event](q, body)
		deliveries = append(deliveries, d)
	}, &d.ID, &d.Org, &d.Destination, &d.State, &d.Attempts, &d.First, &d.Next, &d.Problem, &body)
	return deliveries
}

// Deliveries lists those to an organisation's own destinations, newest first, from before
// the one with that id if it is not zero.
func (s *Store) Deliveries(ctx context.Context, org OrgID, before int64, most int) (deliveries []Delivery, err error) {
	err = s.peek(ctx, "listing deliveries", func(q *queries) {
		deliveries = q.deliveries(`d.org_id = ? AND d.id < ? AND d.destination NOT LIKE ? ORDER BY d.id DESC LIMIT ?`,
			org, orNewest(before), subscriberPrefix+"%", most)
	})
	return deliveries, err
}

// Alerts lists those that an organisation still has on record, oldest first, without the mail to its subscribers.
func (s *Store) Alerts(ctx context.Context, org OrgID) (events []fleet.Event, err error) {
	err = s.peek(ctx, "listing alerts", func(q *queries) {
		var body string
		q.query(`SELECT body FROM alerts WHERE org_id = ? ORDER BY raised_at, id`, org).each(func() {
			if event := fromJSON[fleet.Event](q, body); event.Type != fleet.Notice {
				events = append(events, event)
			}
		}, &body)
	})
	return events, err
}

const sendAgain = `UPDATE deliveries SET state = 'waiting', first_at = 0, next_at = 0 WHERE org_id = ? AND destination NOT LIKE ? AND `

// Retry puts back in the outbox the organisation's own alerts that were set aside, and returns
// how many. It leaves any that a delivered one has superseded, or an alarm would have the
// last word over its recovery.
func (s *Store) Retry(ctx context.Context, org OrgID) (count int64, err error) {
	err = s.write(ctx, "retrying deliveries", func(q *queries) {
		all := q.deliveries(`d.org_id = ? AND d.id >= (SELECT min(id) FROM deliveries WHERE org_id = ? AND state = ?) ORDER BY d.id`, org, org, SetAside)
		for i, d := range all {
			if d.State == SetAside && !slices.ContainsFunc(all[i+1:], func(later Delivery) bool {
				return later.State == Delivered && later.Recipient == d.Recipient && later.Event.Supersedes(d.Event)
			}) {
				count += q.run(sendAgain+`id = ?`, org, subscriberPrefix+"%", d.ID)
			}
		}
	})
	return count, err
}

// Redeliver sends one delivery again under its old id, or fails with ErrNotFound.
func (s *Store) Redeliver(ctx context.Context, org OrgID, id int64) error {
	return s.write(ctx, "repeating a delivery", func(q *queries) {
		if q.run(sendAgain+`id = ?`, org, subscriberPrefix+"%", id) == 0 {
			q.fail(ErrNotFound)
		}
	})
}

// Backlog is how much work is waiting.
type Backlog struct {
	Unjudged, Waiting, SetAside int
	// OldestWaiting is when the oldest undelivered alert was raised, or zero.
	OldestWaiting fleet.Instant
}

// Backlog measures the queues.
func (s *Store) Backlog(ctx context.Context) (b Backlog, err error) {
	err = s.peek(ctx, "measuring the queues", func(q *queries) {
		q.query(`SELECT (SELECT count(*) FROM arrivals), (SELECT count(*) FROM deliveries WHERE state = ?), count(*), coalesce(min(a.raised_at), 0)
			FROM deliveries d JOIN alerts a ON a.id = d.alert_id WHERE d.state = 'waiting'`, SetAside).
			into(&b.Unjudged, &b.SetAside, &b.Waiting, &b.OldestWaiting)
	})
	return b, err
}
