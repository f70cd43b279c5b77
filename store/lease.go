package store

import "context"

// Lease says which aggregator does the work that must happen once. It holds no time:
// a rival that sees the same Lease for long enough, by its own clock, may take it.
type Lease struct {
	// Holder is empty when the lease has been handed back.
	Holder string
	Fence  Fence
	Beat   int64
}

// Fence numbers the holders of the lease. The database refuses a write under an old one,
// so a frozen process that wakes up changes nothing.
type Fence int64

// TakeLease makes the caller the holder, unless the lease has changed since it was seen.
func (s *Store) TakeLease(ctx context.Context, seen Lease, holder string) (Fence, error) {
	err := s.write(ctx, "taking the lease", func(q *queries) {
		q.updateLease(`holder = ?, fence = fence + 1 WHERE fence = ? AND beat = ?`, holder, seen.Fence, seen.Beat)
		q.run(`UPDATE deliveries SET next_at = 0 WHERE state = 'waiting'`)
	})
	return seen.Fence + 1, err
}

// RenewLease shows that the holder is alive.
func (s *Store) RenewLease(ctx context.Context, fence Fence) error {
	return s.write(ctx, "renewing the lease", func(q *queries) { q.beat(fence) })
}

// ReleaseLease hands the lease back, so that another aggregator takes it at once.
func (s *Store) ReleaseLease(ctx context.Context, fence Fence) error {
	return s.write(ctx, "handing back the lease", func(q *queries) {
		q.run(`UPDATE lease SET holder = '', fence = fence + 1 WHERE fence = ?`, fence)
	})
}

// updateLease locks the lease until the transaction ends, or fails with ErrFenced if the condition does not hold.
func (q *queries) updateLease(setWhere string, args ...any) {
	updated := q.run(`UPDATE lease SET `+setWhere, args...)
	if updated == 0 {
		q.fail(ErrFenced)
	}
}

// beat checks and holds the fence, and shows that its holder is alive.
func (q *queries) beat(fence Fence) { q.updateLease(`beat = beat + 1 WHERE fence = ?`, fence) }

// holdFence is beat for work beside the judging, which must not make a stuck judge look alive.
func (q *queries) holdFence(fence Fence) { q.updateLease(`fence = fence WHERE fence = ?`, fence) }

// CheckFence fails with ErrFenced unless the caller still holds the lease.
func (s *Store) CheckFence(ctx context.Context, fence Fence) error {
	return s.readDirect(ctx, "checking the lease", func(q *queries) { q.checkFence(fence) })
}

func (q *queries) checkFence(fence Fence) {
	held := q.query(`SELECT fence FROM lease WHERE fence = ?`, fence).into(&fence)
	if !held {
		q.fail(ErrFenced)
	}
}
