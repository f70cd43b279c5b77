package autotls

import (
	"sync"
	"time"
)

// An authority limits an account's orders, 300 in three hours at Let's Encrypt. Tried every
// minute, one custom domain that points elsewhere would use them up for every other name.
const (
	firstPause   = 2 * time.Minute
	longestPause = time.Hour
)

// failures spaces out the orders for names that could not be validated.
type failures struct {
	mu     sync.Mutex
	pauses map[string]pause
}

type pause struct {
	length time.Duration
	until  time.Time
}

// wait is positive while no order may be made for the name.
func (f *failures) wait(name string, now time.Time) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.pauses[name].until.Sub(now)
}

// add reports whether the failure is news: every handshake that waited for an order shares its error.
func (f *failures) add(name string, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.pauses[name]
	if now.Before(last.until) {
		return false
	}
	if f.pauses == nil {
		f.pauses = map[string]pause{}
	}
	length := min(max(2*last.length, firstPause), longestPause)
	f.pauses[name] = pause{length, now.Add(length)}
	return true
}
