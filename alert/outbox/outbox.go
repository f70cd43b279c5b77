// Package outbox delivers stored alerts and mail: at least once, under a stable id, and in
// order for each destination and fleet. A destination that is slow or away delays no other.
package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/store"
)

// Outbox sends what waits in the store.
type Outbox struct {
	Store *store.Store
	// Holding returns this aggregator's shards. It delivers for their organisations.
	Holding func() store.Holding
	// Destinations returns an organisation's destinations, without reading the database.
	Destinations func(store.OrgID) []fleet.Destination
	// Page returns the status page with that slug, however new that is, or nil.
	Page func(ctx context.Context, slug string) (*snapshot.Page, error)
	// URL, if set, returns Ajar's own address with a final slash, or "" if that is not known.
	URL     func() string
	Senders Senders
	Now     func() time.Time
	Log     *slog.Logger
	// Wake makes the outbox poll at once, rather than at its next tick.
	Wake <-chan struct{}
	// Sockets, if set, is how many the process can spare for attempts.
	Sockets int

	// readers holds a token for each attempt that is reading the store.
	readers chan struct{}
	records chan record
}

const (
	tick = 250 * time.Millisecond
	// shutdownGrace lets an attempt that is under way at shutdown finish, sparing the receiver a repeat.
	shutdownGrace = 2 * time.Second
	storeTimeout  = 10 * time.Second
	// The pause between two queries for what is due is as long as the last one took, within these bounds.
	minPause = 10 * time.Millisecond
	maxPause = 500 * time.Millisecond
)

// Run delivers until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	o.readers = make(chan struct{}, maxReaders)
	o.records = make(chan record, maxInFlight)
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var recorder, loops sync.WaitGroup
	recorder.Go(func() { o.recordLoop(sending) })
	loops.Go(func() { o.dispatch(ctx, sending, store.AlertClass, o.Wake) })
	loops.Go(func() { o.dispatch(ctx, sending, store.MailClass, nil) })
	loops.Go(func() { o.announceLoop(ctx) })
	<-ctx.Done()
	defer time.AfterFunc(shutdownGrace, abort).Stop()
	loops.Wait()
	close(o.records)
	recorder.Wait()
}

// dispatch starts attempts, at alerts or at mail, until ctx ends. It then waits for them, and they last until
// sending ends.
func (o *Outbox) dispatch(ctx, sending context.Context, class store.DeliveryClass, wake <-chan struct{}) {
	var workers sync.WaitGroup
	defer workers.Wait()
	queues := schedule{}
	var claimed claims
	var again repeats
	finished := make(chan outcome)
	poll := time.NewTimer(0)
	defer poll.Stop()
	sockets := min(cmp.Or(o.Sockets, maxInFlight), maxInFlight)
	var pausedUntil time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case done := <-finished:
			drained := queues.finish(done, o.Now())
			if drained {
				poll.Reset(time.Until(pausedUntil))
			}
		case <-wake:
			poll.Reset(time.Until(pausedUntil))
		case <-poll.C:
			began := time.Now()
			queues.refill(o.claimDue(ctx, class, &claimed, &again, queues), sockets, o.maxAttempts, o.Now())
			pause := min(max(time.Since(began), minPause), maxPause)
			pausedUntil = time.Now().Add(pause)
			poll.Reset(max(tick, pause))
		}
		judge := claimed.judge
		for _, c := range queues.start(o.Now()) {
			send := o.deliver
			if again.take(c.ID) {
				send = o.repeat
			}
			workers.Go(func() {
				done := outcome{Candidate: c, result: send(sending, judge, c.ID)}
				select {
				case finished <- done:
				case <-ctx.Done():
				}
			})
		}
	}
}

// maxSharedMails is how many attempts a queue of mail to many people may have under way.
const maxSharedMails = 16

func (o *Outbox) maxAttempts(queue store.Recipient) int {
	if queue.Shared() {
		return maxSharedMails
	}
	to, found := Find(o.Destinations(queue.Org), queue.Destination)
	if !found {
		return alert.MaxAttempts(fleet.Email) // a former address may be on any channel
	}
	return alert.MaxAttempts(to.Channel)
}

// maxReaders leaves most of the database's connections to the judge and the pages during a storm.
const maxReaders = 4

// useStore waits for a turn at the database. Call done when finished with it.
func (o *Outbox) useStore(ctx context.Context) (_ context.Context, done func()) {
	o.readers <- struct{}{}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	return ctx, func() {
		cancel()
		<-o.readers
	}
}
