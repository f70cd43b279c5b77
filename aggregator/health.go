package aggregator

import (
	"sync/atomic"
	"time"

	"ajar/fleet"
)

// staleAfter is how long the database may fail before pages say so. It is longer than
// a frozen aggregator can hold a lock.
const staleAfter = 5 * time.Second

// health is how the steps have gone.
type health struct {
	// tried is set once a step has ended, well or not.
	tried atomic.Bool
	// lastSuccess is the fleet.Instant at which a step last went through.
	lastSuccess atomic.Int64
	// failure is why the last step failed. It belongs to the goroutine that steps.
	failure error
}

// noteResult records how a step ended, and logs each change.
func (a *Aggregator) noteResult(err error) {
	log := a.options.Log
	last := a.health.failure
	a.health.failure = err
	if err == nil {
		if last != nil {
			log.Info("the database is working again")
		}
		a.health.lastSuccess.Store(int64(a.now()))
		return
	}
	if last == nil || last.Error() != err.Error() {
		log.Error("the database is failing; pages show the last snapshot and probers keep their reports", "error", err)
	}
	a.Ingester.Forget()
	a.options.Store.Reconnect()
}

// stale reports whether the database has been failing for long enough to say so.
func (a *Aggregator) stale() bool {
	return a.now() > fleet.Instant(a.health.lastSuccess.Load()).Add(staleAfter)
}

// Troubled reports whether this aggregator cannot do its job: its database is out of reach
// or takes no reports, or its judging is stuck or far behind. A long first read is no trouble.
func (a *Aggregator) Troubled() bool {
	return a.health.tried.Load() && a.stale() || a.Ingester.Failing() || a.Judge.Lagging()
}
