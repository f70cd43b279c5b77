package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ajar/aggregator/notice"
	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

// send makes one attempt, and says to whom in words that are safe to log.
func (o *Outbox) send(ctx context.Context, d store.Delivery) (label string, err error) {
	if token, is := d.Subscriber(); is {
		return "a subscriber", o.mailSubscriber(ctx, d, token)
	}
	to, found := Find(o.Aggregator.Destinations(d.Org), d.Destination)
	if !found {
		// At first it may only be that this aggregator has yet to publish the edit that added it.
		return Label(to), &alert.Failure{Reason: "the destination is no longer among the alerts", Permanent: d.Attempts > 0}
	}
	return Label(to), o.Senders.Send(ctx, to, d.Event)
}

// Find returns the destination with that key, unless it has been removed.
func Find(destinations []fleet.Destination, key string) (fleet.Destination, bool) {
	if i := slices.IndexFunc(destinations, func(to fleet.Destination) bool { return to.Key() == key }); i >= 0 {
		return destinations[i], true
	}
	return fleet.Destination{}, false
}

// Label names what Find returned, in words that are safe to log.
func Label(to fleet.Destination) string {
	if to.Channel == "" {
		return "a removed destination"
	}
	return alert.Label(to)
}

func (o *Outbox) mailSubscriber(ctx context.Context, d store.Delivery, token string) error {
	subscriber, err := o.Store.Subscriber(ctx, token)
	page := o.Aggregator.Page(subscriber.Page)
	switch {
	case errors.Is(err, store.ErrNotFound) || page == nil:
		return &alert.Failure{Reason: "the subscriber has left", Permanent: true}
	case err != nil:
		return err
	case o.Senders.Operator.Mail == nil:
		return &alert.Failure{Reason: "this aggregator has no --smtp-url"}
	}
	site, data := page.Site, d.Event.Data
	unsubscribe := notice.UnsubscribeURL(site, token)
	paragraphs := slices.Concat(data.Notes, []string{notice.Link(site, d.Event), "To get no more of this mail: " + unsubscribe})
	return o.Senders.Operator.Mail.Send(ctx, alert.Letter{
		ID: d.Event.ID, To: subscriber.Email, Subject: "[" + site.Title + "] " + data.Summary,
		Text: strings.Join(paragraphs, "\n\n") + "\n", Unsubscribe: unsubscribe,
	})
}
