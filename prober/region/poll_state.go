package region

import (
	"context"
	"sync"
	"time"

	"ajar/fleet/wire"
)

// pollValidity is how long a good poll is taken to confirm the clock and the installation.
const pollValidity = 3 * pollInterval

// pollState is what the poller has learned, for the scheduler and the uploader.
type pollState struct {
	// ended is notified once a poll has ended, well or not, and assigned when the assignment changes.
	ended, assigned signal

	// mu guards the fields below.
	mu         sync.Mutex
	assignment *wire.Assignment
	// lastSuccess is when the last poll ended, or zero if it failed.
	lastSuccess time.Time
	// nextSuccess is closed, and replaced, by each good poll.
	nextSuccess chan struct{}
}

func newPollState(saved *wire.Assignment) *pollState {
	return &pollState{ended: newSignal(), assigned: newSignal(), assignment: saved, nextSuccess: make(chan struct{})}
}

func (c *pollState) current() *wire.Assignment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assignment
}

func (c *pollState) assign(a *wire.Assignment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.assignment = a
	c.assigned.notify()
}

func (c *pollState) succeeded() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.nextSuccess)
	c.lastSuccess = time.Now()
	c.nextSuccess = make(chan struct{})
}

func (c *pollState) failed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastSuccess = time.Time{}
}

// installation returns the one that a recent poll found, if there was one.
func (c *pollState) installation() (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assignment.Installation, time.Since(c.lastSuccess) < pollValidity
}

// nextPoll is closed by the next good poll.
func (c *pollState) nextPoll() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nextSuccess
}

func await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}
