// Package outbox delivers stored alerts: at least once, under a stable id, and in order
// for each destination and fleet. A destination that is slow or away delays no other.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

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
	tick = 500 * time.Millisecond
	// perRecipient is how many fleets' alerts go to one destination at a time.
	perRecipient = 4
	// grace lets an attempt that is under way at shutdown finish, sparing the receiver a repeat.
	grace        = 2 * time.Second
	storeTimeout = 10 * time.Second
)

// Run delivers until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var workers sync.WaitGroup
	busy, finished := map[store.Recipient]bool{}, make(chan outcome)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for look := true; ; {
		for to, ids := range o.due(ctx, look) {
			if !busy[to] {
				busy[to] = true
				workers.Go(func() {
					select {
					case finished <- outcome{to, o.deliverAll(ctx, sending, ids)}:
					case <-ctx.Done():
					}
				})
			}
		}
		look = true
		select {
		case <-ctx.Done():
			defer time.AfterFunc(grace, abort).Stop()
			workers.Wait()
			return
		case done := <-finished:
			delete(busy, done.to)
			// An attempt that could not be recorded will be repeated, so not in a tight loop.
			look = done.err == nil
		case <-o.Wake:
		case <-ticker.C:
		}
	}
}

type outcome struct {
	to  store.Recipient
	err error
}

func (o *Outbox) due(ctx context.Context, look bool) map[store.Recipient][]int64 {
	if !look || o.Aggregator.Fence() == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	due, _ := o.Store.Due(ctx, fleet.At(o.Now())) // the aggregator reports a failing database
	return due
}

func (o *Outbox) deliverAll(ctx, sending context.Context, ids []int64) error {
	fence := o.Aggregator.Fence()
	group, halted := errgroup.WithContext(ctx)
	group.SetLimit(perRecipient)
	for _, id := range ids {
		if halted.Err() == nil {
			group.Go(func() error { return o.deliver(sending, fence, id) })
		}
	}
	return group.Wait()
}

// deliver makes one attempt. Sending comes before recording, so a crash repeats an alert
// instead of losing it.
func (o *Outbox) deliver(ctx context.Context, fence store.Fence, id int64) error {
	claiming, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	delivery, err := o.Store.Claim(claiming, fence, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	started := fleet.At(o.Now())
	label, err := o.send(ctx, delivery)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	settled := settle(delivery, err, started)
	switch {
	case settled.State == store.SetAside:
		o.Log.Error("an alert was set aside; see `ajar alert list`", "alert", delivery.Event.Type, "to", label, "problem", settled.Problem)
	case err != nil && settled.Problem != delivery.Problem:
		o.Log.Warn("an alert was not delivered, and will be tried again", "alert", delivery.Event.Type, "to", label, "problem", settled.Problem)
	}
	settling, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return o.Store.Settle(settling, fence, settled)
}
