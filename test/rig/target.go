package rig

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// Target is a web server to probe. It keeps its port while it is dead, so that nothing else can take it.
type Target struct {
	URL      string
	dead     atomic.Bool
	requests atomic.Int64
}

// NewTarget starts a target that answers 200.
func NewTarget(t T) *Target {
	target := &Target{}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		target.requests.Add(1)
		if target.dead.Load() {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	target.URL = server.URL
	return target
}

// Die makes the target hang up on every request.
func (t *Target) Die() { t.dead.Store(true) }

// Revive undoes Die.
func (t *Target) Revive() { t.dead.Store(false) }

// Requests counts the requests so far.
func (t *Target) Requests() int64 { return t.requests.Load() }

// AwaitRequests waits for so many more requests. With one prober, each is a round.
func (t *Target) AwaitRequests(test T, more int64) {
	test.Helper()
	wanted := t.Requests() + more
	Await(test, "the target to be probed", func() bool { return t.Requests() >= wanted })
}

// FleetEntry is a line for under `fleets:`, with the shortest rounds and the longest timeout that they allow.
func FleetEntry(name string, targets ...*Target) string {
	urls := make([]string, len(targets))
	for i, target := range targets {
		urls[i] = fmt.Sprintf("%q", target.URL)
	}
	return fmt.Sprintf("  %s: {interval: 1s, timeout: 800ms, targets: [%s]}\n", name, strings.Join(urls, ", "))
}
