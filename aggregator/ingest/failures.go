package ingest

import (
	"time"

	"ajar/fleet"
)

// failureRun is a run of uploads that could not be stored.
type failureRun struct{ first, last fleet.Instant }

const (
	// maxFailureGap outlasts a prober's wait for an answer and its pause before the next try.
	maxFailureGap = 15 * time.Second
	// A run counts as trouble once it has lasted minFailingTime, and until it has been quiet for failingExpiry.
	minFailingTime = 2 * time.Second
	failingExpiry  = 5 * time.Second
)

// noteResult records how an upload went, and logs the first failure of a run.
func (in *Ingester) noteResult(err error) {
	if err == nil {
		in.failures.Store(nil)
		return
	}
	in.Forget()
	now := in.now()
	run := failureRun{first: now, last: now}
	if earlier := in.failures.Load(); earlier != nil && now.Sub(earlier.last) < maxFailureGap {
		run.first = earlier.first
	} else {
		in.Log.Error("reports cannot be stored, and wait in the probers' spools", "error", err)
	}
	in.failures.Store(&run)
}

// LastFailure is when an upload last could not be stored, or zero if one has been stored since.
func (in *Ingester) LastFailure() fleet.Instant {
	if run := in.failures.Load(); run != nil {
		return run.last
	}
	return 0
}

// Failing reports whether uploads keep failing. One failure is no sign: its prober
// may have gone to another aggregator for good.
func (in *Ingester) Failing() bool {
	run := in.failures.Load()
	return run != nil && run.last.Sub(run.first) >= minFailingTime && in.now().Sub(run.last) < failingExpiry
}
