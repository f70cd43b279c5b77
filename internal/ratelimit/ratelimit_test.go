package ratelimit

import (
	"testing"
	"time"
)

var (
	noon  = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	one   = Rate{Name: "one", Burst: 1, Interval: 20 * time.Minute}
	three = Rate{Name: "three", Burst: 3, Interval: time.Minute}
)

func waits(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if got != want {
		t.Fatalf("%s waits %v, want %v", what, got, want)
	}
}

func TestABurstAndThenOneEachInterval(t *testing.T) {
	var l Limiter[string]
	waits(t, "more than the burst", l.Take(noon, 4, For(three, "a")), time.Minute)
	waits(t, "the burst", l.Take(noon, 3, For(three, "a")), 0)
	waits(t, "one more", l.Take(noon.Add(time.Second), 1, For(three, "a")), 59*time.Second)
	waits(t, "another key", l.Take(noon, 3, For(three, "b")), 0)
	for i := range time.Duration(1000) {
		now := noon.Add((i + 1) * time.Minute)
		waits(t, "one after the interval", l.Take(now, 1, For(three, "a")), 0)
		waits(t, "a second one", l.Take(now, 1, For(three, "a")), time.Minute)
	}
}

func TestARefusalTakesFromNoBucket(t *testing.T) {
	var l Limiter[string]
	waits(t, "the first", l.Take(noon, 1, For(three, "a"), For(one, "a")), 0)
	waits(t, "the second", l.Take(noon, 1, For(three, "a"), For(one, "a")), 20*time.Minute)
	waits(t, "the rest of the larger bucket", l.Take(noon, 2, For(three, "a")), 0)
}

func TestOnlyAdmittedKeysPushOthersOut(t *testing.T) {
	l := Limiter[int]{MaxBuckets: 3}
	l.Take(noon, 1, For(one, 1), For(one, 2))
	for key := range 100 {
		l.Take(noon, 1, For(one, 2), For(three, key))
	}
	waits(t, "a key after others were refused", l.Take(noon, 1, For(one, 1)), 20*time.Minute)
	for key := range 3 {
		l.Take(noon, 1, For(three, key))
	}
	waits(t, "a forgotten key", l.Take(noon, 1, For(one, 1)), 0)
}

func TestNetwork(t *testing.T) {
	for ip, want := range map[string]string{
		"192.0.2.1":        "192.0.2.1/32",
		"::ffff:192.0.2.1": "192.0.2.1/32",
		"2001:db8::1:2":    "2001:db8::/64",
	} {
		if got := Network(ip); got != want {
			t.Errorf("%s is in %s, want %s", ip, got, want)
		}
	}
}
