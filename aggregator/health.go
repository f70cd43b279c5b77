package aggregator

import (
	"time"

	"ajar/fleet"
)

// staleAfter is how long the database may fail before pages say so. It is longer than
// a frozen aggregator can hold a lock.
const staleAfter = 5 * time.Second

// noteBreaks moves the times from which silence counts, after any break that was this aggregator's own.
func (a *Aggregator) noteBreaks(now fleet.Instant) {
	if a.failure != nil || a.Stale() {
		a.listening = now
	}
	if a.failure != nil {
		a.failed = now
	}
	if run := a.intake.failing.Load(); run != nil {
		// Uploads that were turned away are not the regions' silence.
		a.failed = max(a.failed, run.last)
		a.listening = max(a.listening, run.last)
	}
	if a.running == 0 || a.view.Load().pings == nil || a.failure == nil && a.Stale() {
		a.running = now // it has just started, has yet to learn the tokens, or has woken from a freeze
	}
}

func (a *Aggregator) noteHealth(err error) {
	switch {
	case err == nil && a.failure != nil:
		a.Log.Info("the database is working again")
	case err != nil && (a.failure == nil || a.failure.Error() != err.Error()):
		a.Log.Error("the database is failing; pages show the last snapshot and probers keep their reports", "error", err)
	}
	a.failure = err
	if err == nil {
		a.sound.Store(int64(a.now()))
	} else {
		a.intake.forget()
		a.Store.Reconnect()
	}
}

// Stale reports whether the database has been failing for long enough to say so.
func (a *Aggregator) Stale() bool {
	return a.now() > fleet.Instant(a.sound.Load()).Add(staleAfter)
}

// Troubled reports whether this aggregator cannot do its job: its database is out of reach
// or takes no reports, or its judging is stuck or far behind. A long first read is no trouble.
func (a *Aggregator) Troubled() bool {
	return a.stepped.Load() && a.Stale() || a.intake.refusing(a.now()) || a.lagging.Load()
}
