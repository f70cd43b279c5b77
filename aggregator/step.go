package aggregator

import (
	"context"
	"errors"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// Step catches up with the database, judges what is ready if this aggregator holds the
// lease, and publishes the result.
func (a *Aggregator) Step(ctx context.Context) error {
	now := a.now()
	a.behind = false
	a.noteBreaks(now)
	defer a.stepped.Store(true)
	err := a.step(ctx, now)
	if errors.Is(err, store.ErrOvertaken) {
		// The database works, but nothing was judged, so the step does not count as sound.
		a.nudge()
		return nil
	}
	if errors.Is(err, store.ErrFenced) {
		a.loseLease()
		err = nil
	}
	if ctx.Err() == nil {
		a.noteHealth(err)
	}
	return err
}

func (a *Aggregator) step(ctx context.Context, now fleet.Instant) error {
	if !a.prepared {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		if _, err := a.Store.Migrate(ctx); err != nil {
			return err
		}
	}
	// Pages are worth publishing from a database that can be read but not written.
	writeErr := a.writePending(ctx, now)
	head, err := a.catchUp(ctx)
	if err != nil {
		return err
	}
	defer a.publish(now)
	if writeErr != nil {
		return writeErr
	}
	if err := a.tendLease(ctx, head.Lease, now); err != nil || a.Fence() == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return a.judge(ctx, head, now)
}

// pollTimeout gives up on a database that has gone silent. stepTimeout leaves room for
// real work, and loadTimeout for reading or migrating everything.
const pollTimeout, stepTimeout, loadTimeout = 5 * time.Second, 15 * time.Second, 2 * time.Minute

func (a *Aggregator) writePending(ctx context.Context, now fleet.Instant) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if !a.prepared && a.LocalRegion {
		if err := a.Store.AddLocalRegion(ctx, now); err != nil {
			return err
		}
	}
	a.prepared = true
	if err := a.applyFile(ctx, now); err != nil {
		return err
	}
	if err := a.flushCheckIns(ctx); err != nil {
		return err
	}
	return a.flushContacts(ctx)
}
