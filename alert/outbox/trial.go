package outbox

import (
	"context"
	"crypto/rand"
	"sync"

	"ajar/fleet"
)

// Test sends a test alert to each destination at once, past any filter and past the
// store, and returns how each attempt went.
func (s Senders) Test(ctx context.Context, destinations []fleet.Destination) []error {
	event := fleet.NewEvent(fleet.AlertTest, fleet.At(s.Operator.Now()), fleet.EventData{
		Summary: "This is a test alert from Ajar.", Notes: []string{"Nothing is wrong."}, Subjects: []string{"test"},
	}, 0, rand.Text())
	results := make([]error, len(destinations))
	var attempts sync.WaitGroup
	for i, to := range destinations {
		attempts.Go(func() { results[i] = s.Send(ctx, to, event) })
	}
	attempts.Wait()
	return results
}
