package outbox

import (
	"context"
	"slices"
	"strings"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

// outgoing is a delivery that is ready to be sent.
type outgoing struct {
	// label says to whom, in words that are safe to log.
	label string
	// retryFor is how long it is worth trying.
	retryFor time.Duration
	// obsolete means that there is nothing to send any more. That is no fault, so it is not logged.
	obsolete bool
	send     func(context.Context) error
}

func obsolete(reason string) (outgoing, error) {
	return outgoing{obsolete: true}, &alert.Failure{Reason: reason, Permanent: true}
}

// prepare reads where a delivery is to go now, and what it is to say. Its error is
// an *alert.Failure unless the store failed.
func (o *Outbox) prepare(ctx context.Context, d store.Delivery) (outgoing, error) {
	ctx, done := o.useStore(ctx)
	defer done()
	if slug, ok := d.Audience(); ok {
		return o.prepareFanOut(ctx, d, slug)
	}
	if token, ok := d.Subscriber(); ok {
		return o.prepareNotice(ctx, d, token)
	}
	if id, ok := d.Letter(); ok {
		return o.prepareAccountMail(ctx, d.Event, id)
	}
	return o.prepareAlert(ctx, d)
}

// retryFormerFor is short, since an address is often replaced because it is dead.
const retryFormerFor = time.Hour

func (o *Outbox) prepareAlert(ctx context.Context, d store.Delivery) (outgoing, error) {
	receivers, err := o.Store.Receivers(ctx, d.Org)
	if err != nil {
		return outgoing{}, err
	}
	to, known := receivers[d.Destination]
	if !known {
		return obsolete("the destination was removed")
	}
	out := outgoing{label: to.LogLabel(), retryFor: store.GiveUpAfter}
	if to.Former {
		out.label = "former " + out.label
		out.retryFor = retryFormerFor
	}
	allowed, err := MayMail(ctx, o.Store, d.Org, to.Destination)
	if err != nil {
		return out, err
	}
	// A deleted organisation has no members, and its endings go only where their alarms were delivered.
	if !allowed && d.Event.Data.Ending != fleet.EndDeleted {
		const reason = "its recipient is no longer a member; remove the destination"
		return out, &alert.Failure{Reason: reason, Permanent: true}
	}
	event, current, err := o.Store.CurrentEvent(ctx, d)
	if err != nil {
		return out, err
	}
	if !current {
		return obsolete("later news has overtaken it")
	}
	event, err = o.withLink(ctx, event, to)
	out.send = func(ctx context.Context) error { return o.Senders.Send(ctx, to.Destination, event) }
	return out, err
}

// MayMail keeps tenants from mailing anybody but their verified members through the operator's server.
func MayMail(ctx context.Context, db *store.Store, org store.OrgID, to fleet.Destination) (bool, error) {
	if to.Channel != fleet.Email || org == store.Operator {
		return true, nil
	}
	members, err := db.VerifiedMembers(ctx, org)
	return slices.Contains(members, strings.ToLower(to.Address)), err
}

// Find returns the destination with that key, unless it has been removed.
func Find(destinations []fleet.Destination, key string) (fleet.Destination, bool) {
	for _, to := range destinations {
		if to.Key() == key {
			return to, true
		}
	}
	return fleet.Destination{}, false
}
