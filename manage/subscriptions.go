package manage

import (
	"context"
	"errors"
	"net/mail"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/ratelimit"
	"ajar/store"
)

// confirmationRate is how often one network may have a confirmation mailed.
var confirmationRate = ratelimit.Rate{Burst: 5, Interval: 10 * time.Minute}

// maxEmailBytes is from RFC 5321 §4.5.3.1.3.
const maxEmailBytes = 254

// Why a visitor's request about a subscription is refused. Any other error is the database's.
var (
	ErrNoSubscriptions      = errors.New("the page sends no mail")
	ErrNotAnAddress         = errors.New("that is not a mail address")
	ErrTooManyConfirmations = store.ErrTooManyConfirmations
	ErrLinkExpired          = errors.New("the link has run out")
)

// Subscriptions lets a status page's visitors ask for mail about its incidents.
type Subscriptions struct {
	store   *store.Store
	now     func() time.Time
	limiter ratelimit.Limiter[string]
}

// NewSubscriptions returns Subscriptions with its own count of what each client has asked for.
func NewSubscriptions(db *store.Store, now func() time.Time) *Subscriptions {
	return &Subscriptions{store: db, now: now}
}

// Subscribe mails a link to confirm, at the request of the client with that IP address. It succeeds
// and sends nothing if the mail address is subscribed or was asked lately, so that nobody can find out who is.
func (s *Subscriptions) Subscribe(ctx context.Context, page *snapshot.Page, client, email string) error {
	if !page.Subscriptions {
		return ErrNoSubscriptions
	}
	address, err := mail.ParseAddress(email)
	if err != nil || len(address.Address) > maxEmailBytes {
		return ErrNotAnAddress
	}
	now := s.now()
	wait := s.limiter.Take(now, 1, ratelimit.For(confirmationRate, ratelimit.Network(client)))
	if wait > 0 {
		return ErrTooManyConfirmations
	}
	message := func(token string) fleet.Event { return fleet.ConfirmationNotice(page.Site, token, fleet.At(now)) }
	return s.store.Subscribe(ctx, page.Org, page.Slug, strings.ToLower(address.Address), fleet.At(now), message)
}

// Confirm starts the subscription that a link's token stands for.
func (s *Subscriptions) Confirm(ctx context.Context, token string) error {
	err := s.store.Confirm(ctx, cleanToken(token), fleet.At(s.now()))
	if errors.Is(err, store.ErrNotFound) {
		return ErrLinkExpired
	}
	return err
}

// Unsubscribe ends the subscription that a link's token stands for, if there is one.
func (s *Subscriptions) Unsubscribe(ctx context.Context, token string) error {
	return s.store.Unsubscribe(ctx, cleanToken(token))
}

// cleanToken is empty for text that holds anything that a token never does.
func cleanToken(text string) string {
	if strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
		return ""
	}
	return text
}
