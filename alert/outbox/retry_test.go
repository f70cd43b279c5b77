package outbox

import (
	"slices"
	"testing"
	"time"

	"ajar/alert"
	"ajar/fleet"
	"ajar/store"
)

const firstTry = fleet.Instant(1_800_000_000_000)

func TestRetriesAreCloseForAnHourAndGoOnForThreeDays(t *testing.T) {
	var delays []time.Duration
	d := store.Delivery{State: store.Waiting}
	now := firstTry
	for {
		d = settle(d, &alert.Failure{Reason: "away"}, store.GiveUpAfter, now, now).Delivery
		if d.State != store.Waiting {
			break
		}
		delay := d.Next.Sub(now)
		if now.Sub(firstTry) < time.Hour && delay+tick > 30*time.Second || delay > time.Hour || delay < time.Second {
			t.Fatalf("after %v, the wait is %v", now.Sub(firstTry), delay)
		}
		delays = append(delays, delay)
		now = d.Next
	}
	if delays[0] != time.Second || !slices.IsSorted(delays) {
		t.Errorf("the waits should start at a second and never shrink: %v", delays)
	}
	tried := now.Sub(firstTry)
	if d.State != store.SetAside || d.Problem != "away" || tried < 3*fleet.Day || tried > 3*fleet.Day+time.Hour {
		t.Errorf("after %v it is %+v", tried, d)
	}
}

func TestAnAlarmThatStandsIsNeverGivenUp(t *testing.T) {
	now := firstTry.Add(30 * fleet.Day)
	d := store.Delivery{State: store.Waiting, First: firstTry, Stands: true}
	got := settle(d, &alert.Failure{Reason: "away"}, store.GiveUpAfter, now, now)
	if got.State != store.Waiting || got.Next.Sub(now) != time.Hour {
		t.Errorf("got %+v", got)
	}
}

func TestAnAttemptIsSettled(t *testing.T) {
	for name, c := range map[string]struct {
		err   *alert.Failure
		state store.DeliveryState
		wait  time.Duration
	}{
		"success clears the problem": {state: store.Delivered},
		"a permanent failure is set aside": {err: &alert.Failure{Reason: "410", Permanent: true},
			state: store.SetAside},
		"the receiver's wish is honoured": {err: &alert.Failure{Reason: "429", RetryAfter: time.Minute},
			state: store.Waiting, wait: time.Minute},
		"a wild wish does not silence it": {err: &alert.Failure{Reason: "429", RetryAfter: fleet.Day},
			state: store.Waiting, wait: maxRetryAfter},
		"a short wish does not hurry things": {err: &alert.Failure{Reason: "429", RetryAfter: time.Second},
			state: store.Waiting, wait: 8 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			now := firstTry.Add(7 * time.Second)
			d := settle(store.Delivery{State: store.Waiting, Attempts: 3, First: firstTry, Problem: "away"}, c.err,
				store.GiveUpAfter, now, now)
			if d.State != c.state || d.Attempts != 4 || d.First != firstTry || (d.Problem == "") != (c.err == nil) {
				t.Errorf("got %+v", d)
			}
			if c.state == store.Waiting && d.Next.Sub(now) != c.wait {
				t.Errorf("the wait is %v, want %v", d.Next.Sub(now), c.wait)
			}
		})
	}
}
