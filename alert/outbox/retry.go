package outbox

import (
	"cmp"
	"errors"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

const (
	// An alert matters most while its outage is young, so the first hour's retries are close.
	eagerFor, eagerDelay = time.Hour, 29 * time.Second // with the tick, under 30 s
	// longestWish caps Retry-After, so that a receiver's mistake cannot silence it for long.
	longestWish = 5 * time.Minute
)

// settle works out what becomes of a delivery after an attempt. Failure is nil if it arrived.
// It is given up once it has been tried for longer than patience, unless its alarm stands.
func settle(d store.Delivery, failure *alert.Failure, patience time.Duration, started, ended fleet.Instant) store.Attempt {
	a := store.Attempt{Delivery: d, Ended: ended}
	a.Attempts++
	a.First = cmp.Or(d.First, started)
	if failure == nil {
		a.State = store.Delivered
		a.Problem = ""
		return a
	}
	a.Problem = failure.Reason
	a.Unconfirmed = failure.Unconfirmed
	trying := started.Sub(a.First)
	if failure.Permanent || trying >= patience && !d.Stands {
		a.State = store.SetAside
		return a
	}
	if failure.RetryAfter > 0 {
		a.HeldUntil = ended.Add(min(failure.RetryAfter, longestWish))
	}
	a.Next = max(started.Add(backoff(a.Attempts, trying)), a.HeldUntil)
	return a
}

func backoff(attempts int, trying time.Duration) time.Duration {
	if trying >= eagerFor {
		return min(trying/12, time.Hour)
	}
	return min(time.Second<<min(attempts-1, 5), eagerDelay)
}

// Retry says whether and how soon to try again, after so many failed attempts over so long.
func Retry(err error, attempts int, trying time.Duration) (delay time.Duration, again bool) {
	delay = backoff(attempts, trying)
	if failure, ok := errors.AsType[*alert.Failure](err); ok {
		if failure.Permanent {
			return 0, false
		}
		delay = max(delay, min(failure.RetryAfter, longestWish))
	}
	return delay, trying < store.GiveUpAfter
}
