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

func (s *pollState) current() *wire.Assignment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.assignment
}

func (s *pollState) assign(a *wire.Assignment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.assignment = a
	s.assigned.notify()
}

func (s *pollState) succeeded() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.nextSuccess)
	s.lastSuccess = time.Now()
	s.nextSuccess = make(chan struct{})
}

func (s *pollState) failed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastSuccess = time.Time{}
}

// installation returns the one that a recent poll found, if there was one.
func (s *pollState) installation() (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.assignment.Installation, time.Since(s.lastSuccess) < pollValidity
}

// nextPoll is closed by the next good poll.
func (s *pollState) nextPoll() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.nextSuccess
}

func await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}
