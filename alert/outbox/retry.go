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
	giveUpAfter          = 3 * fleet.Day
	// longestWish caps Retry-After, so that a receiver's mistake cannot silence it for long.
	longestWish = 5 * time.Minute
)

// settle works out what becomes of a delivery after an attempt that started at that time.
func settle(d store.Delivery, err error, started fleet.Instant) store.Delivery {
	d.Attempts, d.First = d.Attempts+1, cmp.Or(d.First, started)
	if err == nil {
		d.State, d.Problem = store.Delivered, ""
		return d
	}
	d.Problem = err.Error()
	delay, again := Retry(err, d.Attempts, started.Sub(d.First))
	if d.Next = started.Add(delay); !again {
		d.State = store.SetAside
	}
	return d
}

// Retry says whether and how soon to try again, after so many failed attempts over so long.
func Retry(err error, attempts int, trying time.Duration) (delay time.Duration, again bool) {
	delay = min(time.Second<<min(attempts-1, 5), eagerDelay)
	if trying >= eagerFor {
		delay = min(trying/12, time.Hour)
	}
	if failure, ok := errors.AsType[*alert.Failure](err); ok {
		if failure.Permanent {
			return 0, false
		}
		delay = max(delay, min(failure.RetryAfter, longestWish))
	}
	return delay, trying < giveUpAfter
}
