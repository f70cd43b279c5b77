// Package judge is the stage that turns stored reports into verdicts, timelines, incidents and
// alerts. One Judge works under one lease, and does nothing while another aggregator holds it.
package judge

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/store"
	"ajar/store/mirror"
)

// Options are a Judge's settings.
type Options struct {
	Store *store.Store
	// Name tells this aggregator from the others. Keeping it across a restart takes the lease back at once.
	Name string
	Now  func() time.Time
	Log  *slog.Logger
	// Alone says that no other aggregator can share the database, as with the embedded one.
	Alone bool
	// URL is where the public reaches this installation, for the links in alerts.
	URL string
	// UploadTimeout is how long an upload can wait on a dead connection to the database.
	UploadTimeout time.Duration
	// OnAlerts is called when alerts have entered the outbox, and OnJudged when a round has
	// been judged in time and was not unknown. Neither may block.
	OnAlerts, OnJudged func()
}

// Judge is the judge stage. Fence, Takeovers and Lagging are safe for any goroutine; the rest belongs to one.
type Judge struct {
	Options
	// fence is zero unless this Judge believes that it holds the lease.
	fence     atomic.Int64
	takeovers atomic.Int64
	lagging   atomic.Bool

	lease  seenLease
	breaks breaks
	// lateAfter is the id of the arrival after which the next pass reads late reports.
	lateAfter int64
	// followed is the Edition of the State on which the last pass was committed.
	followed int

	revisions mirror.Revisions
	cache     stateCache
}

// stateCache holds what was worked out from earlier States, and can be worked out again.
type stateCache struct {
	loads, edition int
	// silenceTimeout is how long a region may go without calling.
	silenceTimeout time.Duration
	fleets         map[fleet.ID]*fleetCache
}

type fleetCache struct {
	// last is the round that was judged last, or nil.
	last    *judgedRound
	windows mirror.WindowCache
	// nextSightCheck is how long maintenance is known to excuse having no word of the fleet.
	nextSightCheck fleet.Instant
}

// New returns a Judge that does not hold the lease yet.
func New(o Options) *Judge {
	return &Judge{
		Options:   o,
		revisions: mirror.NewRevisions(o.Store),
		cache:     stateCache{fleets: map[fleet.ID]*fleetCache{}},
	}
}

// Result is how a step ended.
type Result struct {
	// State has all that the step committed, and any edit that came before that. It is never nil.
	State *mirror.State
	// More means that rounds are ready for another step.
	More bool
}

// Step takes the lease if it can and, while it holds it, judges the rounds that are ready in a State
// that has just caught up. It fails with store.ErrOvertaken if the State was out of date.
func (j *Judge) Step(ctx context.Context, state *mirror.State, now fleet.Instant) (Result, error) {
	result := Result{State: state}
	err := j.tendLease(ctx, state.Lease, now)
	if err == nil && j.Fence() != 0 {
		j.cache.update(state)
		result, err = newPass(j, state, now).run(ctx)
	}
	if errors.Is(err, store.ErrFenced) {
		j.loseLease()
		return result, nil
	}
	return result, err
}

// Lagging reports whether the last pass left live rounds that are well past their deadline.
func (j *Judge) Lagging() bool { return j.lagging.Load() }

func (c *stateCache) update(state *mirror.State) {
	if state.Loads != c.loads {
		c.loads = state.Loads
		clear(c.fleets)
	}
	if state.Edition != c.edition {
		c.edition = state.Edition
		c.silenceTimeout = silenceTimeout(state)
		maps.DeleteFunc(c.fleets, func(id fleet.ID, _ *fleetCache) bool { return state.Fleets[id] == nil })
	}
}

func (c *stateCache) of(id fleet.ID) *fleetCache {
	if c.fleets[id] == nil {
		c.fleets[id] = &fleetCache{}
	}
	return c.fleets[id]
}
