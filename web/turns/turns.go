// Package turns bounds how many requests work for one organisation at a time. Unbounded, a crowd
// of costly ones would stand between the processors and everybody else's verdicts.
package turns

import (
	"context"
	"runtime"
	"sync"

	"ajar/fleet"
)

// Turns is safe for concurrent use.
type Turns struct {
	size int
	// byOrg holds a channel with a token for each turn taken.
	byOrg sync.Map
}

// New gives each organisation a turn for every second processor, and at least so many.
func New(least int) *Turns { return &Turns{size: max(least, runtime.GOMAXPROCS(0)/2)} }

// Take waits for a turn. Call done to end it; further calls do nothing.
func (t *Turns) Take(ctx context.Context, org fleet.OrgID) (done func(), err error) {
	stored, known := t.byOrg.Load(org)
	if !known {
		stored, _ = t.byOrg.LoadOrStore(org, make(chan struct{}, t.size))
	}
	tokens := stored.(chan struct{})
	select {
	case tokens <- struct{}{}:
		return sync.OnceFunc(func() { <-tokens }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
