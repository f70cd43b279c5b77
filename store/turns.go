package store

import (
	"context"

	"golang.org/x/sync/semaphore"

	"ajar/internal/guard"
)

// turns lets one edit at a time into the database, and organisations take turns at that. Edits
// share one lock there anyway. A crowd of them waiting for it would hold every connection, and
// so hold up reports, verdicts and other organisations' edits.
type turns struct {
	// own lets only one of each organisation's edits wait for all.
	own *guard.Turns
	all *semaphore.Weighted
}

func newTurns() *turns { return &turns{own: guard.NewTurns(1), all: semaphore.NewWeighted(1)} }

// writeInTurn is write for an organisation's edit.
func (s *Store) writeInTurn(ctx context.Context, org OrgID, what string, work func(q *queries)) error {
	done, err := s.turns.own.Take(ctx, org)
	if err != nil {
		return err
	}
	defer done()
	if err := s.turns.all.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turns.all.Release(1)
	return s.write(ctx, what, work)
}
