package dns

import (
	"cmp"
	"context"
	"errors"

	"ajar/fleet"
	"ajar/internal/neterr"
	"ajar/internal/task"
)

// failure is why a server gave no usable reply. Of a server's failures the greatest is
// reported, so the report does not depend on which came first.
type failure uint8

const (
	// suspected is no failure yet: another server answered sooner.
	suspected failure = iota
	addressless
	unreachable
	// barred comes early, since a machine may bar one IP family and the other still tells.
	barred
	silent
	rejected
	truncated
	garbled
	lame
	serverFailure
	// These are the asker's own trouble. They come last, since the server might have answered.
	forbidden
	overLimit
	exhausted
	panicked
)

func (f failure) Error() string {
	return [...]string{
		suspected:     "was slow to answer",
		addressless:   "has no address",
		unreachable:   "is unreachable",
		barred:        "is barred by this machine's firewall",
		silent:        "did not answer",
		rejected:      "refused the connection",
		truncated:     "cut its answer short and gave none over TCP",
		garbled:       "sent a malformed answer",
		lame:          "does not serve the zone",
		serverFailure: "answered SERVFAIL",
		forbidden:     "may not be asked",
		overLimit:     "could not be asked within the limits",
		exhausted:     "could not be asked, for lack of sockets",
		panicked:      "could not be asked, through a bug in Ajar",
	}[f]
}

// failureOf is noFailure for nil.
func failureOf(err error) failure {
	if err == nil {
		return suspected
	}
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	return cmp.Or(failures[neterr.Of(err)], unreachable)
}

// failures has the failure for each kind of network error. Any other is unreachable.
var failures = map[neterr.Kind]failure{
	neterr.Timeout:   silent,
	neterr.Refused:   rejected,
	neterr.HungUp:    rejected,
	neterr.Denied:    barred,
	neterr.Exhausted: exhausted,
	neterr.Forbidden: forbidden,
	neterr.OverLimit: overLimit,
}

// ownTrouble is the blindness of a failure in which nothing was sent, or else "".
func (f failure) ownTrouble() fleet.Blindness {
	switch f {
	case forbidden:
		return fleet.Forbidden
	case overLimit:
		return fleet.OverLimit
	case exhausted:
		return fleet.Overloaded
	case panicked:
		return fleet.Panicked
	}
	return ""
}

// ownFailure returns an error's failure if that is the asker's own trouble, or else the least failure.
func ownFailure(err error) failure {
	if f := failureOf(err); f.ownTrouble() != "" {
		return f
	}
	return suspected
}

// failed marks a failure that came of the prober's holding back, or running out of time or sockets.
func (s *Session) failed(a Answer) Answer {
	if trouble := a.failure.ownTrouble(); trouble != "" || s.ctx.Err() != nil {
		return Answer{Blindness: cmp.Or(trouble, fleet.Overloaded), Problem: "DNS lookups were cut short"}
	}
	return a
}

// rescued turns a panic into a failure. That voids only the round of ctx, and others may be waiting for the work.
func rescued[T any](ctx context.Context, work func() (T, error)) (value T, err error) {
	if !task.Run(ctx, func() { value, err = work() }) {
		err = panicked
	}
	return value, err
}
