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
	// noFailure also marks a server that is in doubt only because another answered sooner.
	noFailure failure = iota
	errNoAddress
	errUnreachable
	// errFirewalled comes early, since a machine may bar one IP family and the other still tells.
	errFirewalled
	errNoAnswer
	errRefused
	errTruncated
	errMalformed
	errLame
	errServFail
	// These are the asker's own trouble. They come last, since the server might have answered.
	errForbidden
	errOverLimit
	errExhausted
	errPanicked
)

// Error completes "the nameserver ...".
func (f failure) Error() string {
	return [...]string{
		noFailure:      "was slow to answer",
		errNoAddress:   "has no address",
		errUnreachable: "is unreachable",
		errFirewalled:  "is barred by this machine's firewall",
		errNoAnswer:    "did not answer",
		errRefused:     "refused the connection",
		errTruncated:   "cut its answer short and gave none over TCP",
		errMalformed:   "sent a malformed answer",
		errLame:        "does not serve the zone",
		errServFail:    "answered SERVFAIL",
		errForbidden:   "may not be asked",
		errOverLimit:   "could not be asked within the limits",
		errExhausted:   "could not be asked, for lack of sockets",
		errPanicked:    "could not be asked, through a bug in Ajar",
	}[f]
}

// failureOf is noFailure for nil.
func failureOf(err error) failure {
	if err == nil {
		return noFailure
	}
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	return cmp.Or(failures[neterr.Of(err)], errUnreachable)
}

// failures has the failure for each kind of network error. Any other is unreachable.
var failures = map[neterr.Kind]failure{
	neterr.Timeout:   errNoAnswer,
	neterr.Refused:   errRefused,
	neterr.HungUp:    errRefused,
	neterr.Denied:    errFirewalled,
	neterr.Exhausted: errExhausted,
	neterr.Forbidden: errForbidden,
	neterr.OverLimit: errOverLimit,
}

// blindness is the blindness of a failure in which nothing was sent, or else "".
func (f failure) blindness() fleet.Blindness {
	switch f {
	case errForbidden:
		return fleet.Forbidden
	case errOverLimit:
		return fleet.OverLimit
	case errExhausted:
		return fleet.Overloaded
	case errPanicked:
		return fleet.Panicked
	}
	return ""
}

// ownFailure returns an error's failure if that is the asker's own trouble, or else noFailure.
func ownFailure(err error) failure {
	if f := failureOf(err); f.blindness() != "" {
		return f
	}
	return noFailure
}

// cutShort is the answer of a lookup that the prober's own failure, or the end of the round, has stopped.
func cutShort(f failure) *Answer {
	return &Answer{Blindness: cmp.Or(f.blindness(), fleet.Overloaded), Problem: "DNS lookups were cut short"}
}

// orCutShort returns a failed answer, unless the prober held back, or ran out of time or sockets.
func (s *Session) orCutShort(a *Answer) *Answer {
	if a.failure.blindness() != "" || s.ctx.Err() != nil {
		return cutShort(a.failure)
	}
	return a
}

// catchPanic turns a panic into a failure. That voids only the round of ctx, and others may be waiting for the work.
func catchPanic[T any](ctx context.Context, work func() (T, error)) (value T, err error) {
	if !task.Run(ctx, func() { value, err = work() }) {
		err = errPanicked
	}
	return value, err
}
