package outbox

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/internal/locale"
	"ajar/store"
)

// publicSite returns the settings of the page with that slug, if it exists and is public.
func (o *Outbox) publicSite(ctx context.Context, slug string) (site fleet.Site, public bool, err error) {
	page, err := o.Page(ctx, slug)
	if page == nil || page.Private {
		return fleet.Site{}, false, err
	}
	return page.Site, true, nil
}

// prepareFanOut passes a notice on to those of a page's subscribers that it concerns.
func (o *Outbox) prepareFanOut(ctx context.Context, d store.Delivery, slug string) (outgoing, error) {
	site, public, err := o.publicSite(ctx, slug)
	wants := func(chosen []string) bool {
		// Whoever chose only components that have since gone hears everything, and not nothing.
		isLost := public && !slices.ContainsFunc(chosen, site.HasComponent)
		return d.Event.Data.Bulletin == nil || d.Event.Data.Bulletin.Concerns(chosen) || isLost
	}
	fanOut := func(ctx context.Context) error { return o.Store.FanOut(ctx, d, wants) }
	return outgoing{label: "a page's subscribers", send: fanOut}, err
}

// prepareNotice writes to the subscriber who has that token.
func (o *Outbox) prepareNotice(ctx context.Context, d store.Delivery, token string) (outgoing, error) {
	event := d.Event
	to, err := o.Store.Subscriber(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return obsolete("the subscriber has left")
	}
	if err != nil {
		return outgoing{}, err
	}
	site, public, err := o.publicSite(ctx, to.Page)
	if err != nil {
		return outgoing{}, err
	}
	switch {
	case event.Data.Ending == fleet.EndDeleted:
		return o.notify(to, farewell(event), "", store.GiveUpAfter), nil
	case !public:
		return obsolete("the page is no longer public")
	case event.IsConfirmation() && to.Confirmed && !site.ForCustomers():
		return obsolete("the subscriber has confirmed")
	case event.IsConfirmation():
		return o.prepareConfirmation(event, site, to, token), nil
	case site.ForCustomers() && event.Data.Bulletin == nil:
		return obsolete("the page no longer shows fleets")
	}
	n := newNotice(event, site)
	n.URL = site.NoticeURL(event)
	unsubscribe := addSubscription(&n, site, token)
	return o.notify(to, n, unsubscribe, store.GiveUpAfter), nil
}

func newNotice(event fleet.Event, site fleet.Site) alert.Notice {
	n := alert.Notice{
		ID: event.ID, Type: string(event.Type), Timestamp: event.Timestamp,
		Page: site.Title, Summary: event.Data.Summary, Notes: event.NotesIn(site.Location()),
	}
	if b := event.Data.Bulletin; b != nil {
		wordBulletin(&n, b)
	}
	return n
}

// farewell is a notice from a page that has been deleted.
func farewell(event fleet.Event) alert.Notice {
	var language string
	if b := event.Data.Bulletin; b != nil {
		language = b.Language
	}
	n := newNotice(event, fleet.Site{})
	n.Notes = append(n.Notes, locale.For(language).Text("notice.ended"))
	return n
}

// addSubscription gives a notice the link that changes or ends the subscription, and returns the one that ends it.
func addSubscription(n *alert.Notice, site fleet.Site, token string) (unsubscribe string) {
	unsubscribe = site.SubscriptionURL(token, "unsubscribe")
	n.SubscriptionURL = unsubscribe
	n.SubscriptionLabel = "To get no more of this mail"
	if site.ForCustomers() {
		n.SubscriptionURL = site.SubscriptionURL(token, "settings")
		n.SubscriptionLabel = locale.For(site.Language).Text("notice.manage")
	}
	return unsubscribe
}

// prepareConfirmation is all that a stranger can make Ajar send. A URL gets one attempt, and a webhook
// gets nothing but a question until it has agreed.
func (o *Outbox) prepareConfirmation(event fleet.Event, site fleet.Site, to store.Subscriber, token string) outgoing {
	n := newNotice(event, site)
	n.Type = "subscription.confirm"
	n.URL = site.SubscriptionURL(token, "confirm")
	if site.ForCustomers() {
		l := locale.For(site.Language)
		n.Summary = l.Text("subscribe.confirm")
		n.Notes = []string{l.Text("notice.confirm_text", "page", l.SiteTitle(site))}
	}
	unsubscribe := addSubscription(&n, site, token)
	if to.Channel == "" {
		return o.notify(to, n, unsubscribe, store.ConfirmationInterval)
	}
	out := o.notify(to, n, unsubscribe, 0)
	if page, err := url.Parse(site.URL); err == nil && to.Channel == fleet.Webhook {
		post := out.send
		out.send = func(ctx context.Context) error {
			if err := o.Senders.Tenant.Handshake(ctx, to.URL, page.Hostname()); err != nil {
				return withoutAddress(err)
			}
			return post(ctx)
		}
	}
	return out
}

func (o *Outbox) notify(to store.Subscriber, n alert.Notice, unsubscribe string, retryFor time.Duration) outgoing {
	if to.Channel != "" {
		hook := fleet.Destination{Channel: to.Channel, Address: to.URL}
		send := func(ctx context.Context) error { return withoutAddress(o.Senders.Tenant.Notify(ctx, hook, n)) }
		return outgoing{retryFor: retryFor, send: send}
	}
	paragraphs := slices.Clone(n.Notes)
	if n.URL != "" {
		paragraphs = append(paragraphs, n.URL, n.SubscriptionLabel+": "+n.SubscriptionURL)
	}
	text := strings.Join(paragraphs, "\n\n") + "\n"
	letter := alert.Letter{ID: n.ID, To: to.Email, Subject: n.Subject(), Text: text, Unsubscribe: unsubscribe}
	return o.mail("a subscriber", retryFor, letter)
}

// withoutAddress drops a failure's reason, which may name the host, and the wait that it asks of the whole queue.
func withoutAddress(err error) error {
	if failure, is := errors.AsType[*alert.Failure](err); is {
		return &alert.Failure{Reason: "a subscriber's URL did not take it", Permanent: failure.Permanent}
	}
	return err
}
