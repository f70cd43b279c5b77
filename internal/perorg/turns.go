// Package perorg bounds how much of some work each organisation has under way.
package perorg

import (
	"context"
	"sync"

	"ajar/fleet"
)

// Turns is safe for concurrent use.
type Turns struct {
	size int
	// byOrg holds a channel with a token for each turn taken.
	byOrg sync.Map
}

// NewTurns gives each organisation so many.
func NewTurns(size int) *Turns { return &Turns{size: size} }

// Take waits for a turn, behind those who asked earlier. Call done to end it; further calls do nothing.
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
