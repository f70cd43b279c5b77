package region

import (
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// failureStreak lets a failure be logged when it begins and ends, instead of at every retry.
type failureStreak struct {
	mu sync.Mutex
	// last is the time of the last failure, or zero once the streak is over.
	last time.Time
	// unauthorized is kept apart because it needs a person, even in the middle of an outage.
	unauthorized bool
}

// add takes a failure, and reports whether it should be logged.
func (s *failureStreak) add(err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	unauthorized := statusOf(err) == http.StatusUnauthorized
	isNew := s.last.IsZero() || unauthorized && !s.unauthorized
	s.last = time.Now()
	s.unauthorized = s.unauthorized || unauthorized
	return isNew
}

// end takes a success, and reports whether it ends the streak: it does if nothing has failed for so long.
func (s *failureStreak) end(quiet time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last.IsZero() || time.Since(s.last) < quiet {
		return false
	}
	s.last = time.Time{}
	s.unauthorized = false
	return true
}

// lossLogInterval is the least time between two log lines about one kind of loss.
const lossLogInterval = 10 * time.Second

// losses counts the reports that were given up, by kind.
type losses struct{ refused, misfiled, blinded loss }

// loss is a count that is logged now and then.
type loss struct {
	mu       sync.Mutex
	unlogged int
	reason   string
	logged   time.Time
}

func (l *loss) add(reports int, reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unlogged += reports
	l.reason = reason
}

// log logs each kind of loss whose last line is at least so old.
func (l *losses) log(logger *slog.Logger, age time.Duration) {
	l.refused.log(logger, age, "the aggregator refused reports for good; they have left the spool")
	l.misfiled.log(logger, age, "dropped reports that were made while this region's clock was wrong")
	l.blinded.log(logger, age, "rounds could not be trusted, and are reported as unknown")
}

func (l *loss) log(logger *slog.Logger, age time.Duration, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unlogged > 0 && time.Since(l.logged) >= age {
		logger.Warn(message, "reports", l.unlogged, "reason", l.reason)
		l.unlogged = 0
		l.logged = time.Now()
	}
}
