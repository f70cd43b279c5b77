package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

const (
	// An alert matters most while its outage is young, so the first hour's retries are close together.
	fastRetriesFor = time.Hour
	// maxFastDelay and one tick are under the 30 s that the docs promise.
	maxFastDelay = 29 * time.Second
	// maxRetryAfter caps the wait that a receiver asks for, so that its mistake cannot silence it for long.
	maxRetryAfter = 5 * time.Minute
)

// settle decides what becomes of a delivery after an attempt. Failure is nil if it arrived.
// It is given up once it has been tried for retryFor, unless its alarm stands.
func settle(
	d store.Delivery, failure *alert.Failure, retryFor time.Duration, started, ended fleet.Instant,
) store.Attempt {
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
	elapsed := started.Sub(a.First)
	if failure.Permanent || elapsed >= retryFor && !d.Stands {
		a.State = store.SetAside
		return a
	}
	if failure.RetryAfter > 0 {
		a.HeldUntil = ended.Add(min(failure.RetryAfter, maxRetryAfter))
	}
	a.Next = max(started.Add(backoff(a.Attempts, elapsed)), a.HeldUntil)
	return a
}

// backoff doubles from a second to maxFastDelay. After fastRetriesFor it grows from five minutes to an hour.
func backoff(attempts int, elapsed time.Duration) time.Duration {
	if elapsed >= fastRetriesFor {
		return min(elapsed/12, time.Hour)
	}
	return min(time.Second<<min(attempts-1, 5), maxFastDelay)
}

// Retry delivers an alert that cannot be stored, by the same rules as one that is. It calls send until that
// succeeds, the alert is given up or ctx ends. Stands reports whether the alert is an alarm that still stands.
func Retry(ctx context.Context, send func() error, stands func() bool) error {
	origin := time.Now()
	now := func() fleet.Instant { return fleet.At(origin).Add(time.Since(origin)) } // monotonic
	var d store.Delivery
	for ctx.Err() == nil {
		started := now()
		err := send()
		failure, failed := errors.AsType[*alert.Failure](err)
		if !failed {
			return err
		}
		d.Stands = stands()
		d = settle(d, failure, store.GiveUpAfter, started, now()).Delivery
		if d.State == store.SetAside {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(d.Next.Sub(now())):
		}
	}
	return ctx.Err()
}

// hookBackoff doubles from half a minute to an hour, since nobody has vouched for the receiver.
func hookBackoff(attempts int) time.Duration {
	return min(30*time.Second<<min(attempts-1, 7), time.Hour)
}
