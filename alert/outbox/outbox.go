// Package outbox delivers stored alerts and mail: at least once, under a stable id, and in
// order for each destination and fleet. A destination that is slow or away delays no other.
package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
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
	// Sockets, if set, is how many the process can spare for attempts.
	Sockets int

	// readers holds a token for each attempt that is reading the store.
	readers chan struct{}
	records chan record
}

const (
	tick = 250 * time.Millisecond
	// grace lets an attempt that is under way at shutdown finish, sparing the receiver a repeat.
	grace        = 2 * time.Second
	storeTimeout = 10 * time.Second
	sweepEvery   = time.Minute
	// The pause between two readings of a line is as long as the last one took, within these bounds.
	minRest, maxRest = 10 * time.Millisecond, 500 * time.Millisecond
)

// Run delivers until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	o.readers = make(chan struct{}, maxReaders)
	o.records = make(chan record, maxUnderWay)
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var recorder, parts sync.WaitGroup
	recorder.Go(func() { o.keepRecording(sending) })
	parts.Go(func() { o.keepSwept(ctx) })
	parts.Go(func() { o.runLine(ctx, sending, store.AlertLine, o.Wake) })
	parts.Go(func() { o.runLine(ctx, sending, store.MailLine, nil) })
	<-ctx.Done()
	defer time.AfterFunc(grace, abort).Stop()
	parts.Wait()
	close(o.records)
	recorder.Wait()
}

// runLine starts a line's attempts until ctx ends, and then waits for them. They last until sending ends.
func (o *Outbox) runLine(ctx, sending context.Context, line store.Line, wake <-chan struct{}) {
	var workers sync.WaitGroup
	defer workers.Wait()
	queues := schedule{}
	finished := make(chan outcome)
	look := time.NewTimer(0)
	defer look.Stop()
	var rested time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case done := <-finished:
			if drained := queues.finish(done, o.Now()); drained {
				look.Reset(time.Until(rested))
			}
		case <-wake:
			look.Reset(time.Until(rested))
		case <-look.C:
			began := time.Now()
			queues.refill(o.due(ctx, line), min(cmp.Or(o.Sockets, maxUnderWay), maxUnderWay), o.maxAttempts, o.Now())
			rest := min(max(time.Since(began), minRest), maxRest)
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

func (o *Outbox) due(ctx context.Context, line store.Line) map[store.Recipient][]store.Candidate {
	if o.Aggregator.Fence() == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	due, _ := o.Store.Due(ctx, line, fleet.At(o.Now())) // the aggregator reports a failing database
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
