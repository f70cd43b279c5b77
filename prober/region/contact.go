package region

import (
	"context"
	"sync"
	"time"

	"ajar/fleet/wire"
)

// contactLasts is how long a good poll vouches for the clock and the installation.
const contactLasts = 3 * pollInterval

// contact is what the poller has learned, for the scheduler and the uploader.
type contact struct {
	// tried is raised once a poll has ended, well or not, and assigned when the assignment changes.
	tried, assigned signal

	// mu guards the fields below.
	mu         sync.Mutex
	assignment *wire.Assignment
	// confirmed is when the last poll ended, or zero if it failed.
	confirmed time.Time
	// renewed is closed, and replaced, by each good poll.
	renewed chan struct{}
}

func newContact(saved *wire.Assignment) *contact {
	return &contact{tried: newSignal(), assigned: newSignal(), assignment: saved, renewed: make(chan struct{})}
}

func (c *contact) current() *wire.Assignment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assignment
}

func (c *contact) assign(a *wire.Assignment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.assignment = a
	c.assigned.raise()
}

func (c *contact) confirm() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.renewed)
	c.confirmed = time.Now()
	c.renewed = make(chan struct{})
}

func (c *contact) lose() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.confirmed = time.Time{}
}

// installation returns the one that a recent poll found, if there was one.
func (c *contact) installation() (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.assignment.Installation, time.Since(c.confirmed) < contactLasts
}

// nextPoll is closed by the next good poll.
func (c *contact) nextPoll() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.renewed
}

func await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}
