package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"ajar/fleet"
)

const subscriberPrefix = "subscriber:"

// Subscriber returns the token of the visitor that the recipient stands for, if it is one.
func (r Recipient) Subscriber() (token string, is bool) {
	return strings.CutPrefix(r.Destination, subscriberPrefix)
}

// The limits on asking for confirmation, which is mail that a stranger can cause.
const (
	// AskEvery is how often one address is asked, and how long its link works.
	AskEvery = fleet.Day
	// MostAsksAnHour counts an organisation's unconfirmed addresses.
	MostAsksAnHour = 200
)

// ErrTooManyAsks means that a page has sent as many confirmations as it may this hour.
var ErrTooManyAsks = errors.New("too many people are subscribing")

// Subscribe queues the mail that ask words for a new token. For an address that is
// subscribed, or was asked lately, it does nothing.
func (s *Store) Subscribe(ctx context.Context, org OrgID, page, email string, now fleet.Instant, ask func(token string) fleet.Event) error {
	return s.write(ctx, "adding a subscriber", func(q *queries) {
		q.run(`DELETE FROM subscribers WHERE confirmed_at = 0 AND asked_at < ?`, now.Add(-AskEvery))
		var recent int
		q.query(`SELECT count(*) FROM subscribers WHERE org_id = ? AND confirmed_at = 0 AND asked_at > ?`, org, now.Add(-time.Hour)).into(&recent)
		if recent >= MostAsksAnHour {
			q.fail(ErrTooManyAsks)
		}
		token := rand.Text()
		if q.run(`INSERT INTO subscribers (token, org_id, page, email, asked_at, confirmed_at) VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING`,
			token, org, page, email, now) > 0 {
			q.addAlerts([]Alert{{Org: org, Event: ask(token), Destinations: []string{subscriberPrefix + token}}})
		}
	})
}

// Confirm starts a subscription, or fails with ErrNotFound if the link has run out.
func (s *Store) Confirm(ctx context.Context, token string, now fleet.Instant) error {
	return s.write(ctx, "confirming a subscriber", func(q *queries) {
		if q.run(`UPDATE subscribers SET confirmed_at = ? WHERE token = ? AND (confirmed_at <> 0 OR asked_at >= ?)`, now, token, now.Add(-AskEvery)) == 0 {
			q.fail(ErrNotFound)
		}
	})
}

// Unsubscribe forgets a subscriber's address, and the mail that still waits for it.
func (s *Store) Unsubscribe(ctx context.Context, token string) error {
	return s.write(ctx, "removing a subscriber", func(q *queries) {
		if q.run(`DELETE FROM subscribers WHERE token = ?`, token) > 0 {
			q.run(`DELETE FROM deliveries WHERE destination = ?`, subscriberPrefix+token)
		}
	})
}

// Subscriber is a visitor who asked for the mail of the page with that slug.
type Subscriber struct{ Email, Page string }

// Subscriber reads the subscriber with that token, or fails with ErrNotFound.
func (s *Store) Subscriber(ctx context.Context, token string) (subscriber Subscriber, err error) {
	err = s.peek(ctx, "reading a subscriber", func(q *queries) {
		if !q.query(`SELECT email, page FROM subscribers WHERE token = ?`, token).into(&subscriber.Email, &subscriber.Page) {
			q.fail(ErrNotFound)
		}
	})
	return subscriber, err
}
