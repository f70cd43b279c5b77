package outbox

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"ajar/alert"
	"ajar/fleet"
)

// Senders has one sender for the destinations in the operator's file, and one for those that members add.
type Senders struct {
	// Operator may reach any address, and Tenant only those that its dialler allows.
	Operator, Tenant *alert.Sender
}

// NewSenders returns senders that share a mail server, which may be nil.
func NewSenders(mail *alert.Mailer, guarded alert.DialFunc) Senders {
	return Senders{
		Operator: &alert.Sender{Client: alert.NewClient(nil), Mail: mail},
		Tenant:   &alert.Sender{Client: alert.NewClient(guarded), Mail: mail},
	}
}

// Send makes one attempt, through the sender that the destination's origin calls for.
func (s Senders) Send(ctx context.Context, to fleet.Destination, event fleet.Event) error {
	if to.FromFile {
		return s.Operator.Send(ctx, to, event)
	}
	return s.Tenant.Send(ctx, to, event)
}

// Test sends a test alert to each destination at once, past any filter and past the
// store, and returns how each attempt went.
func (s Senders) Test(ctx context.Context, destinations []fleet.Destination) []error {
	data := fleet.EventData{
		Summary:  "This is a test alert from Ajar.",
		Notes:    []string{"Nothing is wrong."},
		Subjects: []string{"test"},
	}
	event := fleet.NewEvent(fleet.AlertTest, fleet.At(time.Now()), data, 0, rand.Text())
	results := make([]error, len(destinations))
	var attempts sync.WaitGroup
	for i, to := range destinations {
		attempts.Go(func() { results[i] = s.Send(ctx, to, event) })
	}
	attempts.Wait()
	return results
}
