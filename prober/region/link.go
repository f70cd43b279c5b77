package region

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"ajar/fleet/wire"
)

// Link is a way to an aggregator. It is used from several goroutines at once.
// Backlog is how many reports wait in the spool, besides any in the call.
type Link interface {
	// Assignment returns a nil assignment while version is current, and the aggregator's time.
	// No two installations share a version.
	Assignment(ctx context.Context, version string, caller wire.Caller) (*wire.Assignment, time.Time, error)
	// Upload returns a nil error when the receipt is final: each report is stored or refused.
	Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error)
}

// StatusError is an answer that stored nothing. After a 400 or 413 an upload is split to
// find the report at fault. Any other error from a Link is retried.
type StatusError struct {
	Status     int
	Message    string
	RetryAfter time.Duration

	cause error
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Message != "" {
		text += ": " + e.Message
	}
	return text
}

func (e *StatusError) Unwrap() error { return e.cause }

// statusOf is zero for an error that is no answer.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*StatusError](err); ok {
		return answer.Status
	}
	return 0
}

// isBadRequest reports whether sending the same request again is pointless.
func isBadRequest(err error) bool {
	status := statusOf(err)
	return status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge
}

const (
	// A restarted aggregator waits only 8 s for its regions, so retries never back off.
	minRetryDelay = time.Second
	maxRetryDelay = 3 * time.Second
	// tokenRetryDelay is slow because a person has to mend a refused token.
	tokenRetryDelay = 15 * time.Second
)

func retryDelay(err error) time.Duration {
	answer, ok := errors.AsType[*StatusError](err)
	switch {
	case !ok:
		return minRetryDelay
	case answer.Status == http.StatusUnauthorized:
		return tokenRetryDelay
	}
	return min(max(answer.RetryAfter, minRetryDelay), maxRetryDelay)
}
