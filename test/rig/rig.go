// Package rig runs the real ajar binary as processes on loopback, with real servers around
// it: targets, a webhook receiver, a mail server and a relay that can be cut. Everything
// that it starts is stopped when the test ends.
package rig

import "time"

// T is the part of testing.TB that the rig needs, so that a program can use it too.
type T interface {
	Helper()
	Cleanup(func())
	TempDir() string
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Timeout bounds every wait. It is long because only a failing test ever uses it up.
const Timeout = 90 * time.Second

// Await waits until the condition holds, and returns how long that took.
// What completes the sentence "gave up waiting for ...".
func Await(t T, what string, holds func() bool) time.Duration {
	t.Helper()
	began := time.Now()
	for !holds() {
		if time.Since(began) > Timeout {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return time.Since(began)
}

// Check ends the test if there is an error.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
