package outbox

import (
	"time"

	"ajar/store"
)

const (
	// maxInFlight is shared out among the organisations that have something to send, and each one's
	// share among its queues. Nobody waits for another's attempt to end: shares only shrink.
	maxInFlight = 256
	minShare    = 2
	// idleTimeout is when an empty queue is dropped. It outlasts the longest wait that a receiver can ask for.
	idleTimeout = 2 * maxRetryAfter
)

// schedule decides which deliveries to attempt, and when. It belongs to one goroutine.
type schedule map[store.Recipient]*queue

// outcome is how an attempt went.
type outcome struct {
	store.Candidate
	result result
}

// refill replaces what each queue may send with what is due now, and divides total attempts among the queues.
func (s schedule) refill(
	due map[store.Recipient][]store.Candidate, total int, maxAttempts func(store.Recipient) int, now time.Time,
) {
	for key := range due {
		if s[key] == nil {
			s[key] = newQueue()
		}
	}
	busy := map[store.OrgID]int{}
	for key, q := range s {
		q.refill(due[key])
		if q.busy() {
			busy[key.Org]++
		} else if now.Sub(q.lastStart) > idleTimeout {
			delete(s, key)
		}
	}
	for key, q := range s {
		if q.busy() {
			share := total / len(busy) / busy[key.Org]
			q.limit = min(maxAttempts(key), max(share, minShare))
		}
	}
}

// start returns the deliveries to attempt now. Each must be handed back to finish.
func (s schedule) start(now time.Time) (started []store.Candidate) {
	for _, q := range s {
		for q.ready(now) {
			started = append(started, q.take(now))
		}
	}
	return started
}

// finish reports whether the queue is now empty, so that it is worth polling for more at once.
func (s schedule) finish(done outcome, now time.Time) (drained bool) {
	q := s[done.Queue()]
	q.finish(done, now)
	return done.result == accepted && len(q.due) == 0
}
