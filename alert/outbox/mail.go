package outbox

import (
	"context"
	"errors"
	"strings"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

// prepareNotice writes the mail for the subscriber who has that token.
func (o *Outbox) prepareNotice(ctx context.Context, event fleet.Event, token string) (outgoing, error) {
	subscriber, err := o.Store.Subscriber(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return obsolete("the subscriber has left")
	}
	if err != nil {
		return outgoing{}, err
	}
	notes := strings.Join(event.Data.Notes, "\n\n") + "\n\n"
	letter := alert.Letter{ID: event.ID, To: subscriber.Email, Subject: event.Data.Summary}
	if event.Data.Ending == fleet.EndDeleted {
		letter.Text = notes + "Your subscription has ended, and you will get no more of this mail.\n"
		return o.mail("a subscriber", store.GiveUpAfter, letter), nil
	}
	site, public := o.PublicSite(subscriber.Page)
	if !public {
		return obsolete("the page is no longer public")
	}
	subscription := site.URL + "subscription/" + token
	retryFor := store.GiveUpAfter
	link := site.NoticeURL(event)
	if event.IsConfirmation() {
		retryFor = store.ConfirmationInterval
		link = subscription + "/confirm"
	}
	letter.Subject = "[" + site.Title + "] " + letter.Subject
	letter.Unsubscribe = subscription + "/unsubscribe"
	letter.Text = notes + link + "\n\nTo get no more of this mail: " + letter.Unsubscribe + "\n"
	return o.mail("a subscriber", retryFor, letter), nil
}

// prepareAccountMail writes an invitation, a verification or a reset, with a link that is made now.
func (o *Outbox) prepareAccountMail(ctx context.Context, event fleet.Event, id string) (outgoing, error) {
	l, token, err := o.Store.OpenLetter(ctx, id, fleet.At(o.Now()))
	if errors.Is(err, store.ErrNotFound) {
		return obsolete("its link is no longer of use")
	}
	if err != nil {
		return outgoing{}, err
	}
	letter := alert.Letter{ID: event.ID, To: l.To, Subject: l.Subject, Text: l.BeforeToken + token + l.AfterToken}
	return o.mail("an account ("+string(l.Purpose)+")", l.Lifetime, letter), nil
}

func (o *Outbox) mail(label string, retryFor time.Duration, letter alert.Letter) outgoing {
	return outgoing{label: label, retryFor: retryFor, send: func(ctx context.Context) error {
		if o.Senders.Operator.Mail == nil {
			return &alert.Failure{Reason: "this aggregator has no --smtp-url"}
		}
		return o.Senders.Operator.Mail.Send(ctx, letter)
	}}
}
