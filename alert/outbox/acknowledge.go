package outbox

import (
	"context"
	"slices"

	"ajar/fleet"
	"ajar/store"
)

// AcknowledgePath leads from Ajar's address to the page that takes an alarm's token.
const AcknowledgePath = "app/ack/"

// withLink adds to an alarm the link that acknowledges it, and says why a destination with `after` gets it.
func (o *Outbox) withLink(ctx context.Context, event fleet.Event, to store.Receiver) (fleet.Event, error) {
	if _, raises := event.Type.Recovery(); !raises || event.Early() || to.Former {
		return event, nil
	}
	data := &event.Data
	alarm := event.ID
	if data.Follows != nil {
		alarm = data.Follows.ID
	} else if to.After > 0 && o.Now().Sub(data.Since) >= to.After {
		note := "Nobody acknowledged this within " + fleet.FormatDuration(to.After) + "."
		data.Notes = slices.Concat([]string{note}, data.Notes)
	}
	if o.URL == nil || o.URL() == "" {
		return event, nil
	}
	token, err := o.Store.AlarmToken(ctx, alarm, to.Key())
	data.AcknowledgeURL = o.URL() + AcknowledgePath + token
	return event, err
}
