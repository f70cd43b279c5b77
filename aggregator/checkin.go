package aggregator

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/store"
)

// ErrNoTimer means that no timer has a token.
var ErrNoTimer = errors.New("no timer has that token")

const (
	// checkInTimeout is how long a check-in waits for the database before it goes to disk instead.
	checkInTimeout = 2 * time.Second
	maxReasonBytes = 200
)

// Signal is what a timer's job says of itself.
type Signal struct {
	Kind SignalKind
	// Reason is the job's own words for a failure.
	Reason string
}

// SignalKind is a step in a job's run.
type SignalKind int

// The kinds of signal.
const (
	SignalSuccess SignalKind = iota
	SignalStart
	SignalFailure
)

func (s Signal) at(now fleet.Instant) fleet.Signals {
	switch s.Kind {
	case SignalStart:
		return fleet.Signals{Started: now}
	case SignalFailure:
		return fleet.Signals{Failed: now, Reason: printable.Line(s.Reason, maxReasonBytes)}
	}
	return fleet.Signals{CheckedIn: now}
}

// HasTimer reports whether a timer has the token. It fails if this aggregator cannot tell.
func (a *Aggregator) HasTimer(token string) error {
	_, err := a.timer(token)
	return err
}

func (a *Aggregator) timer(token string) (fleet.ID, error) {
	id, found := a.view.Load().pings[strings.ToLower(token)]
	switch {
	case found:
		return id, nil
	case a.Stale():
		return 0, errNotReady
	}
	return 0, ErrNoTimer
}

// CheckIn signals a success.
func (a *Aggregator) CheckIn(ctx context.Context, token string) error {
	return a.Signal(ctx, token, Signal{Kind: SignalSuccess})
}

// Signal stamps a timer's signal with this aggregator's time. Without an error it is
// durable: in the database or, while that is away, on this aggregator's disk.
func (a *Aggregator) Signal(ctx context.Context, token string, signal Signal) error {
	id, err := a.timer(token)
	if err != nil {
		return err
	}
	keep := func(checkIns store.CheckIns) error { return a.keep(context.WithoutCancel(ctx), checkIns) }
	return a.checkInQueue.add(id, signal.at(a.now()), keep)
}

func (a *Aggregator) keep(ctx context.Context, checkIns store.CheckIns) error {
	ctx, cancel := context.WithTimeout(ctx, checkInTimeout)
	defer cancel()
	if !a.Stale() && a.Store.CheckIn(ctx, checkIns) == nil {
		return nil
	}
	return a.checkIns.change(a.CheckInFile, func(waiting store.CheckIns) {
		for id, signals := range checkIns {
			waiting[id] = waiting[id].Merge(signals.After(waiting[id]))
		}
	})
}

// checkInQueue writes one batch at a time, so that however fast a tenant checks in,
// reports and verdicts wait behind one write at most.
type checkInQueue struct {
	mu, writing sync.Mutex
	// next gathers the check-ins for the write to come.
	next  store.CheckIns
	write func() error
}

// add returns once the batch that took the check-in has been kept.
func (q *checkInQueue) add(id fleet.ID, signals fleet.Signals, keep func(store.CheckIns) error) error {
	q.mu.Lock()
	if q.next == nil {
		q.next = store.CheckIns{}
		q.write = sync.OnceValue(func() error {
			q.writing.Lock()
			defer q.writing.Unlock()
			return keep(q.take())
		})
	}
	q.next[id] = q.next[id].Merge(signals)
	write := q.write
	q.mu.Unlock()
	return write()
}

func (q *checkInQueue) take() store.CheckIns {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.next
	q.next = nil
	return batch
}
