package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/fleet/notice"
	"ajar/store"
)

// parcel is a delivery that is ready to go.
type parcel struct {
	// label says to whom, in words that are safe to log.
	label string
	// patience is how long it is worth trying.
	patience time.Duration
	// unwanted means that it is better not sent, which is nobody's fault.
	unwanted bool
	send     func(context.Context) error
}

func unwanted(reason string) (parcel, error) {
	return parcel{unwanted: true}, &alert.Failure{Reason: reason, Permanent: true}
}

// prepare reads where a delivery is to go now, and what it is to say. Its error is
// an *alert.Failure unless the store failed.
func (o *Outbox) prepare(ctx context.Context, d store.Delivery) (parcel, error) {
	ctx, done := o.useStore(ctx)
	defer done()
	if _, is := d.Audience(); is {
		return parcel{label: "a page's subscribers", send: func(ctx context.Context) error { return o.Store.FanOut(ctx, d) }}, nil
	}
	if token, is := d.Subscriber(); is {
		return o.prepareNotice(ctx, d, token)
	}
	if id, is := d.Letter(); is {
		return o.prepareLetter(ctx, d, id)
	}
	return o.prepareAlert(ctx, d)
}

// formerTimeout is short, since an address is often left because it is dead.
const formerTimeout = time.Hour

func (o *Outbox) prepareAlert(ctx context.Context, d store.Delivery) (parcel, error) {
	receivers, err := o.Store.Receivers(ctx, d.Org)
	if err != nil {
		return parcel{}, err
	}
	to, known := receivers[d.Destination]
	if !known {
		return unwanted("the destination was removed")
	}
	p := parcel{label: ReceiverLabel(to), patience: store.GiveUpAfter}
	if to.Former {
		p.patience = formerTimeout
	}
	allowed, err := MayMail(ctx, o.Store, d.Org, to.Destination)
	if err != nil {
		return p, err
	}
	// A deleted organisation has no members, and its last word goes only where its alarm was delivered.
	if !allowed && d.Event.Data.Ending != fleet.EndDeleted {
		return p, &alert.Failure{Reason: "its recipient is no longer a member; remove the destination", Permanent: true}
	}
	event, current, err := o.Store.News(ctx, d)
	if err != nil {
		return p, err
	}
	if !current {
		return unwanted("later news has overtaken it")
	}
	p.send = func(ctx context.Context) error { return o.Senders.Send(ctx, to.Destination, event) }
	return p, nil
}

// MayMail keeps tenants from mailing anybody but their verified members through the operator's server.
func MayMail(ctx context.Context, db *store.Store, org store.OrgID, to fleet.Destination) (bool, error) {
	if to.Channel != fleet.Email || org == store.Operator {
		return true, nil
	}
	members, err := db.VerifiedMembers(ctx, org)
	return slices.Contains(members, strings.ToLower(to.Address)), err
}

func (o *Outbox) prepareNotice(ctx context.Context, d store.Delivery, token string) (parcel, error) {
	subscriber, err := o.Store.Subscriber(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return unwanted("the subscriber has left")
	}
	if err != nil {
		return parcel{}, err
	}
	if d.Event.Data.Ending == fleet.EndDeleted {
		text := strings.Join(d.Event.Data.Notes, "\n\n") + "\n\nYour subscription has ended, and you will get no more of this mail.\n"
		last := alert.Letter{ID: d.Event.ID, To: subscriber.Email, Subject: d.Event.Data.Summary, Text: text}
		return o.mail("a subscriber", store.GiveUpAfter, last), nil
	}
	page := o.Aggregator.Page(subscriber.Page)
	if page == nil || page.Private {
		return unwanted("the page is no longer public")
	}
	patience := store.GiveUpAfter
	link := notice.Link(page.Site, d.Event)
	if notice.IsConfirmation(d.Event) {
		patience = store.AskEvery
		link = notice.ConfirmURL(page.Site, token)
	}
	unsubscribe := notice.UnsubscribeURL(page.Site, token)
	paragraphs := slices.Concat(d.Event.Data.Notes, []string{link, "To get no more of this mail: " + unsubscribe})
	return o.mail("a subscriber", patience, alert.Letter{
		ID: d.Event.ID, To: subscriber.Email, Subject: "[" + page.Site.Title + "] " + d.Event.Data.Summary,
		Text: strings.Join(paragraphs, "\n\n") + "\n", Unsubscribe: unsubscribe,
	}), nil
}

func (o *Outbox) prepareLetter(ctx context.Context, d store.Delivery, id string) (parcel, error) {
	l, token, err := o.Store.OpenLetter(ctx, id, fleet.At(o.Now()))
	if errors.Is(err, store.ErrNotFound) {
		return unwanted("its link is no longer of use")
	}
	if err != nil {
		return parcel{}, err
	}
	letter := alert.Letter{ID: d.Event.ID, To: l.To, Subject: l.Subject, Text: l.BeforeToken + token + l.AfterToken}
	return o.mail("an account ("+string(l.Purpose)+")", l.Life, letter), nil
}

func (o *Outbox) mail(label string, patience time.Duration, letter alert.Letter) parcel {
	return parcel{label: label, patience: patience, send: func(ctx context.Context) error {
		if o.Senders.Operator.Mail == nil {
			return &alert.Failure{Reason: "this aggregator has no --smtp-url"}
		}
		return o.Senders.Operator.Mail.Send(ctx, letter)
	}}
}

// Find returns the destination with that key, unless it has been removed.
func Find(destinations []fleet.Destination, key string) (fleet.Destination, bool) {
	if i := slices.IndexFunc(destinations, func(to fleet.Destination) bool { return to.Key() == key }); i >= 0 {
		return destinations[i], true
	}
	return fleet.Destination{}, false
}

// ReceiverLabel is alert.Label for a receiver that may have been left, or is not known any more.
func ReceiverLabel(to store.Receiver) string {
	switch {
	case to.Channel == "":
		return "former destination"
	case to.Former:
		return "former " + alert.Label(to.Destination)
	}
	return alert.Label(to.Destination)
}
