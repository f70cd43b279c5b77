package store

import (
	"context"
	"sync"
)

// turns lets one edit at a time into the database, and organisations take turns at that. Edits
// share one lock there anyway. A crowd of them waiting for it would hold every connection, and
// so hold up reports, verdicts and other organisations' edits.
type turns struct {
	// orgs holds a gate for each organisation, so that only one of its edits waits at all.
	orgs sync.Map
	all  gate
}

// gate admits one caller at a time, in the order that they came.
type gate chan struct{}

func newTurns() *turns { return &turns{all: make(gate, 1)} }

func (g gate) pass(ctx context.Context, work func() error) error {
	select {
	case g <- struct{}{}:
		defer func() { <-g }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// writeInTurn is write for an organisation's edit.
func (s *Store) writeInTurn(ctx context.Context, org OrgID, what string, work func(q *queries)) error {
	own, _ := s.turns.orgs.LoadOrStore(org, make(gate, 1))
	return own.(gate).pass(ctx, func() error {
		return s.turns.all.pass(ctx, func() error { return s.write(ctx, what, work) })
	})
}
