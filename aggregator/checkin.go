package aggregator

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"ajar/fleet"
	"ajar/store"
)

// ErrNoTimer means that no timer has a token.
var ErrNoTimer = errors.New("no timer has that token")

// checkInPatience is how long a check-in waits for the database before it goes to disk instead.
const checkInPatience = 2 * time.Second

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

// CheckIn stamps a timer's check-in with this aggregator's time. Without an error it is
// durable: in the database or, while that is away, on this aggregator's disk.
func (a *Aggregator) CheckIn(ctx context.Context, token string) error {
	id, err := a.timer(token)
	if err != nil {
		return err
	}
	return a.checkInQueue.add(id, a.now(), func(checkIns store.CheckIns) error { return a.keep(context.WithoutCancel(ctx), checkIns) })
}

func (a *Aggregator) keep(ctx context.Context, checkIns store.CheckIns) error {
	ctx, cancel := context.WithTimeout(ctx, checkInPatience)
	defer cancel()
	if !a.Stale() && a.Store.CheckIn(ctx, checkIns) == nil {
		return nil
	}
	return a.checkIns.change(a.CheckInFile, func(waiting store.CheckIns) {
		for id, at := range checkIns {
			waiting[id] = max(waiting[id], at)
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
func (q *checkInQueue) add(id fleet.ID, at fleet.Instant, keep func(store.CheckIns) error) error {
	q.mu.Lock()
	if q.next == nil {
		q.next, q.write = store.CheckIns{}, sync.OnceValue(func() error {
			q.writing.Lock()
			defer q.writing.Unlock()
			return keep(q.take())
		})
	}
	q.next[id] = max(q.next[id], at)
	write := q.write
	q.mu.Unlock()
	return write()
}

func (q *checkInQueue) take() (batch store.CheckIns) {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch, q.next = q.next, nil
	return batch
}

// waitingCheckIns are those that the database has yet to take.
type waitingCheckIns struct {
	mu     sync.Mutex
	latest store.CheckIns
}

func (w *waitingCheckIns) change(path string, change func(store.CheckIns)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.latest)
	encoded, err := json.Marshal(w.latest)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(encoded))
}

func (a *Aggregator) loadCheckIns() {
	a.checkIns.latest = store.CheckIns{}
	encoded, err := os.ReadFile(a.CheckInFile)
	if err == nil {
		err = json.Unmarshal(encoded, &a.checkIns.latest)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		a.Log.Error("check-ins that waited for the database could not be read", "file", a.CheckInFile, "error", err)
	}
}

func (a *Aggregator) flushCheckIns(ctx context.Context) error {
	a.checkIns.mu.Lock()
	waiting := maps.Clone(a.checkIns.latest)
	a.checkIns.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	if err := a.Store.CheckIn(ctx, waiting); err != nil {
		return err
	}
	// If the file cannot be rewritten, its check-ins are only merged once more.
	_ = a.checkIns.change(a.CheckInFile, func(latest store.CheckIns) {
		maps.DeleteFunc(latest, func(id fleet.ID, at fleet.Instant) bool { return waiting[id] == at })
	})
	return nil
}
