// Package outbox delivers stored alerts and mail: at least once, under a stable id, and in
// order for each destination and fleet. A destination that is slow or away delays no other.
package outbox

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"ajar/aggregator/snapshot"
	"ajar/fleet"
	"ajar/store"
)

// Aggregator is what the outbox needs to know of the aggregator that it works for.
type Aggregator interface {
	// Fence is zero unless that aggregator holds the lease. Only the holder delivers.
	Fence() store.Fence
	Destinations(store.OrgID) []fleet.Destination
	Page(slug string) *snapshot.Page
}

// Outbox sends what waits in the store.
type Outbox struct {
	Store      *store.Store
	Aggregator Aggregator
	Senders    Senders
	Now        func() time.Time
	Log        *slog.Logger
	// Wake makes the outbox look at once, rather than at its next tick.
	Wake <-chan struct{}
}

const (
	tick = 250 * time.Millisecond
	// grace lets an attempt that is under way at shutdown finish, sparing the receiver a repeat.
	grace        = 2 * time.Second
	storeTimeout = 10 * time.Second
	sweepEvery   = time.Minute
	// restFactor keeps reading a long outbox from taking more than a fifth of the time.
	restFactor = 4
)

// Run delivers until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var workers sync.WaitGroup
	workers.Go(func() { o.keepSwept(ctx) })
	queues := schedule{}
	finished := make(chan outcome)
	look := time.NewTimer(0)
	defer look.Stop()
	var rested time.Time
	for {
		select {
		case <-ctx.Done():
			defer time.AfterFunc(grace, abort).Stop()
			workers.Wait()
			return
		case done := <-finished:
			if drained := queues.finish(done, o.Now()); drained {
				look.Reset(time.Until(rested))
			}
		case <-o.Wake:
			look.Reset(time.Until(rested))
		case <-look.C:
			began := time.Now()
			queues.refill(o.due(ctx), o.maxAttempts, o.Now())
			rest := min(restFactor*time.Since(began), time.Second)
			rested = time.Now().Add(rest)
			look.Reset(max(tick, rest))
		}
		fence := o.Aggregator.Fence()
		for _, c := range queues.start(o.Now()) {
			workers.Go(func() {
				select {
				case finished <- outcome{c, o.deliver(sending, fence, c.ID)}:
				case <-ctx.Done():
				}
			})
		}
	}
}

func (o *Outbox) due(ctx context.Context) map[store.Recipient][]store.Candidate {
	if o.Aggregator.Fence() == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	due, _ := o.Store.Due(ctx, fleet.At(o.Now())) // the aggregator reports a failing database
	return due
}

// How many attempts one queue may have under way. Mail servers allow a client few connections.
const (
	maxRequests    = 64
	maxMailsToOne  = 4
	maxMailsToMany = 16
)

func (o *Outbox) maxAttempts(queue store.Recipient) int {
	if queue.Shared() {
		return maxMailsToMany
	}
	to, found := Find(o.Aggregator.Destinations(queue.Org), queue.Destination)
	if !found || to.Channel == fleet.Email {
		return maxMailsToOne
	}
	return maxRequests
}

func (o *Outbox) keepSwept(ctx context.Context) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if fence := o.Aggregator.Fence(); fence != 0 {
			sweeping, cancel := context.WithTimeout(ctx, storeTimeout)
			_ = o.Store.SweepOutbox(sweeping, fence, fleet.At(o.Now())) // the aggregator reports a failing database
			cancel()
		}
	}
}
