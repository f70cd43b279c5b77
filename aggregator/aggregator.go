// Package aggregator takes the regions' reports, judges rounds, keeps the timeline and
// publishes snapshots. Any number of aggregators can share one database: all take reports
// and serve pages, and whichever holds the lease judges. None holds state that it cannot rebuild.
package aggregator

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// DefaultRetention is how long raw reports are kept unless the operator says otherwise.
const DefaultRetention = 14 * fleet.Day

// Options are an aggregator's settings.
type Options struct {
	Store *store.Store
	// Name tells this aggregator from the others. Keeping it across a restart takes the lease back at once.
	Name      string
	Now       func() time.Time
	Log       *slog.Logger
	Retention time.Duration
	// Alone says that no other aggregator can share the database, as with the embedded one.
	Alone bool
	// LocalRegion says that this aggregator has a built-in prober.
	LocalRegion bool
	// URL is where the public reaches this installation, with a final slash. It may be empty.
	URL string
	// CheckInFile keeps the check-ins that arrive while the database is away.
	CheckInFile string
	// Notice is a line for every status page to show.
	Notice string
	// Subscriptions lets visitors subscribe to the pages whose address is known.
	Subscriptions bool
	// OnAlerts is called when alerts have entered the outbox, and OnJudged when a round has
	// been judged in time and was not unknown. Neither may block.
	OnAlerts, OnJudged func()
}

// Aggregator is one aggregator. Step, Run and Stop belong to one goroutine; the rest is safe for any.
type Aggregator struct {
	Options
	intake       *intake
	contacts     contacts
	checkIns     waitingCheckIns
	checkInQueue checkInQueue
	files        atomic.Pointer[File]
	wake         chan struct{}
	started      chan struct{}

	// view is all that other goroutines read of the fields below.
	view atomic.Pointer[view]
	// fence is zero unless this aggregator believes that it holds the lease.
	fence atomic.Int64
	// sound is when a step last went through.
	sound     atomic.Int64
	takeovers atomic.Int64
	// stepped is set once a step has ended, well or not.
	stepped atomic.Bool
	// lagging means that the last pass left live rounds that are well past their deadline.
	lagging atomic.Bool

	mirror   *mirror
	lease    leaseWatch
	memos    map[fleet.ID]*memo
	pages    publisher
	prepared bool
	// behind means that the last step left a backlog.
	behind bool
	// lateAfter is the id of the arrival after which the next pass reads late reports.
	lateAfter int64
	// listening is since when reports could have been taken and judged without a break.
	listening fleet.Instant
	// running is since when this process has been able to take check-ins.
	running fleet.Instant
	// failure is why the last step failed, and failed is when the database last did.
	failure error
	failed  fleet.Instant
}

// New returns an aggregator that has yet to read its database.
func New(o Options) *Aggregator {
	a := &Aggregator{Options: o, intake: newIntake(o.Store), wake: make(chan struct{}, 1), started: make(chan struct{}),
		mirror: newMirror(), memos: map[fleet.ID]*memo{}}
	a.loadCheckIns()
	a.view.Store(&view{replaced: make(chan struct{})})
	a.publish(a.now())
	return a
}

func (a *Aggregator) now() fleet.Instant { return fleet.At(a.Now()) }

const (
	// tick bounds how long a change made elsewhere, or a deadline, goes unnoticed.
	tick = 250 * time.Millisecond
	// breather lets reports gather, so that a busy aggregator commits in batches.
	breather = 20 * time.Millisecond
)

// Run steps until ctx ends, and then hands back the lease. It outlasts any fault of the
// database's but one: a schema that is newer than this program.
func (a *Aggregator) Run(ctx context.Context) error {
	defer a.Stop()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for first := true; ; first = false {
		if err := a.Step(ctx); errors.Is(err, store.ErrTooNew) {
			return err
		}
		if first {
			close(a.started)
		}
		if a.behind && ctx.Err() == nil {
			continue
		}
		time.Sleep(breather)
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		case <-a.wake:
		}
	}
}

// Started closes once Run has tried the database for the first time.
func (a *Aggregator) Started() <-chan struct{} { return a.started }

func (a *Aggregator) nudge() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}
