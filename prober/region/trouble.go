package region

import (
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// trouble lets a failure be logged when it begins and ends, instead of at every retry.
type trouble struct {
	mu sync.Mutex
	// failed is the time of the last failure, or zero once the trouble is over.
	failed time.Time
	// token is kept apart because it needs a person, even in the middle of an outage.
	token bool
}

// begin reports whether the error is news.
func (t *trouble) begin(err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	token := statusOf(err) == http.StatusUnauthorized
	news := t.failed.IsZero() || token && !t.token
	t.failed = time.Now()
	t.token = t.token || token
	return news
}

// end takes a success, and reports whether it ends trouble that has been quiet for so long.
func (t *trouble) end(quiet time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failed.IsZero() || time.Since(t.failed) < quiet {
		return false
	}
	t.failed = time.Time{}
	t.token = false
	return true
}

// lossInterval is the least time between two log lines about one kind of loss.
const lossInterval = 10 * time.Second

// losses counts the reports that were given up, by kind.
type losses struct{ refused, misfiled, blinded loss }

// loss is a count that is logged now and then.
type loss struct {
	mu     sync.Mutex
	unsaid int
	reason string
	said   time.Time
}

func (l *loss) add(reports int, reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsaid = l.unsaid + reports
	l.reason = reason
}

// say logs each kind of loss whose last line is at least so old.
func (l *losses) say(log *slog.Logger, age time.Duration) {
	l.refused.say(log, age, "the aggregator refused reports for good; they have left the spool")
	l.misfiled.say(log, age, "dropped reports that were made while this region's clock was wrong")
	l.blinded.say(log, age, "rounds could not be trusted, and are reported as unknown")
}

func (l *loss) say(log *slog.Logger, age time.Duration, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unsaid > 0 && time.Since(l.said) >= age {
		log.Warn(message, "reports", l.unsaid, "reason", l.reason)
		l.unsaid = 0
		l.said = time.Now()
	}
}
