// Package ingest is the stage that takes in what probers and timers send, and stores it:
// reports, the regions' signs of life, and check-ins.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/store"
	"ajar/store/mirror"
)

// Options are an Ingester's settings.
type Options struct {
	Store *store.Store
	Now   func() time.Time
	Log   *slog.Logger
	// Retention is the age past which a report is refused.
	Retention time.Duration
	// CheckInFile keeps the check-ins that arrive while the database is away.
	CheckInFile string
	// Stale reports whether the database has been failing for a while.
	Stale func() bool
	// OnReports is called after each upload that went through. It must not block.
	OnReports func()
}

// Ingester is the ingest stage. It is safe for concurrent use.
type Ingester struct {
	Options
	state atomic.Pointer[mirror.State]

	revisions mirror.Revisions
	// storedDoors counts the doors of findings that are known to be in the database,
	// so that a usual report costs no decoding.
	storedDoors *lru.Cache[store.FindingsKey, int]
	accepted    atomic.Int64
	failures    atomic.Pointer[failureRun]

	contacts contacts
	limits   tenantLimits

	timers   atomic.Pointer[Timers]
	queue    checkInQueue
	checkIns *checkInFile
}

var errNotReady = errors.New("this aggregator has not read its database yet")

// New returns an Ingester that takes nothing until Follow or RestoreTimers is called.
func New(o Options) *Ingester {
	in := &Ingester{Options: o, revisions: mirror.NewRevisions(o.Store)}
	in.checkIns = openCheckInFile(o.CheckInFile, o.Log)
	in.storedDoors, _ = lru.New[store.FindingsKey, int](store.MaxKnownFindings) // it fails only for a size under one
	in.limits.calls = guard.NewTurns(callsAtOnce)
	in.contacts.latest = map[store.ProberKey]store.Contact{}
	in.state.Store(mirror.Empty())
	in.timers.Store(new(Timers))
	return in
}

func (in *Ingester) now() fleet.Instant { return fleet.At(in.Now()) }

// Follow makes a State the one that reports and check-ins are held against.
func (in *Ingester) Follow(state *mirror.State) {
	last := in.state.Swap(state)
	if state.Loads != last.Loads {
		in.Forget()
	}
	if state.Edition != last.Edition {
		in.followTimers(state, last)
	}
}

// Forget drops what is known to be stored, since a database that has failed may come back as a restored one.
func (in *Ingester) Forget() { in.storedDoors.Purge() }

// Flush stores the check-ins and the regions' calls that are waiting.
func (in *Ingester) Flush(ctx context.Context) error {
	if err := in.flushCheckIns(ctx); err != nil {
		return err
	}
	return in.flushContacts(ctx)
}

// Accepted counts the reports that this Ingester has stored.
func (in *Ingester) Accepted() int64 { return in.accepted.Load() }
