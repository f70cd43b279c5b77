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
	// ConfirmationInterval is how often one address is asked, and how long its link works.
	ConfirmationInterval = fleet.Day
	// MaxConfirmationsPerHour counts an organisation's unconfirmed addresses.
	MaxConfirmationsPerHour = 200
)

// ErrTooManyConfirmations means that a page has sent as many confirmations as it may this hour.
var ErrTooManyConfirmations = errors.New("too many people are subscribing")

// Subscribe queues the mail that message returns for a new token. For an address that is
// subscribed, or was asked lately, it does nothing.
func (s *Store) Subscribe(
	ctx context.Context, org OrgID, page, email string, now fleet.Instant, message func(token string) fleet.Event,
) error {
	return s.write(ctx, "adding a subscriber", func(q *queries) {
		q.run(`DELETE FROM subscribers WHERE confirmed_at = 0 AND asked_at < ?`, now.Add(-ConfirmationInterval))
		recent := q.count(`subscribers WHERE org_id = ? AND confirmed_at = 0 AND asked_at > ?`,
			org, now.Add(-time.Hour))
		if recent >= MaxConfirmationsPerHour {
			q.fail(ErrTooManyConfirmations)
		}
		token := rand.Text()
		added := q.run(`INSERT INTO subscribers (token, org_id, page, email, asked_at, confirmed_at)
			VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING`,
			token, org, page, email, now)
		if added > 0 {
			q.addAlerts([]Alert{{Org: org, Event: message(token), Destinations: []string{subscriberPrefix + token}}})
		}
	})
}

// Confirm starts a subscription, or fails with ErrNotFound if the link has run out.
func (s *Store) Confirm(ctx context.Context, token string, now fleet.Instant) error {
	return s.write(ctx, "confirming a subscriber", func(q *queries) {
		updated := q.run(`UPDATE subscribers SET confirmed_at = ?
			WHERE token = ? AND (confirmed_at <> 0 OR asked_at >= ?)`, now, token, now.Add(-ConfirmationInterval))
		if updated == 0 {
			q.fail(ErrNotFound)
		}
	})
}

// Unsubscribe forgets a subscriber's address, and the mail that still waits for it.
func (s *Store) Unsubscribe(ctx context.Context, token string) error {
	return s.write(ctx, "removing a subscriber", func(q *queries) {
		deleted := q.run(`DELETE FROM subscribers WHERE token = ?`, token)
		if deleted > 0 {
			q.run(`DELETE FROM deliveries WHERE destination = ?`, subscriberPrefix+token)
		}
	})
}

// Subscriber is a visitor who asked for the mail of the page with that slug.
type Subscriber struct{ Email, Page string }

// Subscriber reads the subscriber with that token, or fails with ErrNotFound.
func (s *Store) Subscriber(ctx context.Context, token string) (Subscriber, error) {
	return fetch(ctx, s, "reading a subscriber", func(q *queries) Subscriber {
		var found Subscriber
		rows := q.query(`SELECT email, page FROM subscribers WHERE token = ?`, token)
		return only(q, collect(rows, &found, &found.Email, &found.Page))
	})
}
