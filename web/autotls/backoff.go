package autotls

import (
	"sync"
	"time"
)

// An authority limits an account's orders, 300 in three hours at Let's Encrypt. Tried every
// minute, one custom domain that points elsewhere would use them up for every other name.
const (
	minPause = 2 * time.Minute
	maxPause = time.Hour
)

// backoff spaces out the orders for names that could not be validated.
type backoff struct {
	mu     sync.Mutex // guards pauses
	pauses map[string]pause
}

type pause struct {
	length time.Duration
	until  time.Time
}

// wait is positive while no order may be made for the name.
func (b *backoff) wait(name string, now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pauses[name].until.Sub(now)
}

// add records a failure, and reports whether it is new: every handshake that waited for an order gets its error.
func (b *backoff) add(name string, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.pauses[name]
	if now.Before(last.until) {
		return false
	}
	if b.pauses == nil {
		b.pauses = map[string]pause{}
	}
	length := min(max(2*last.length, minPause), maxPause)
	b.pauses[name] = pause{length: length, until: now.Add(length)}
	return true
}
