package judge

import "ajar/fleet"

// Health is how the Judge's own process has fared, as it is about to poll the database.
type Health struct {
	// Failed means that the last poll, or the work after it, failed.
	Failed bool
	// Stale means that none has gone through for a while, be it from failures or a freeze.
	Stale bool
	// UploadFailed is when an upload last could not be stored, or zero if one has been stored since.
	UploadFailed fleet.Instant
	// KnowsTimers means that the process has the tokens that it needs to take check-ins.
	KnowsTimers bool
}

// breaks holds when Ajar's own troubles ended. Silence counts against a region, a fleet or a timer only from then.
type breaks struct {
	// failing is Health.Failed, and lastFailure is when the database last failed.
	failing     bool
	lastFailure fleet.Instant
	// reportsSince is since when reports could have been taken and judged without a break.
	reportsSince fleet.Instant
	// checkInsSince is since when this process has been able to take check-ins.
	checkInsSince fleet.Instant
}

// NoteHealth must come before every poll of the database, whether or not a Step follows.
func (j *Judge) NoteHealth(h Health, now fleet.Instant) {
	b := &j.breaks
	b.failing = h.Failed
	if h.Failed {
		b.lastFailure = now
	}
	if h.Failed || h.Stale {
		b.reportsSince = now
	}
	// Uploads that were turned away are not the regions' silence.
	b.lastFailure = max(b.lastFailure, h.UploadFailed)
	b.reportsSince = max(b.reportsSince, h.UploadFailed)

	// Check-ins wait on disk while the database fails, but a frozen process takes none.
	wasFrozen := h.Stale && !h.Failed
	if b.checkInsSince == 0 || !h.KnowsTimers || wasFrozen {
		b.checkInsSince = now
	}
}
