// Package refusal is how Ajar tells a user that it will not do what they asked. A refusal's
// message is for that user. Any other error is Ajar's own, and is only for the log.
package refusal

import (
	"errors"
	"fmt"
	"net/http"
)

// Error is a refusal.
type Error struct {
	// Status is the HTTP status that fits it.
	Status  int
	Message string
	// Cause may say more, as a fleet file's list of mistakes does.
	Cause error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

func refuse(status int) func(format string, args ...any) error {
	return func(format string, args ...any) error {
		err := fmt.Errorf(format, args...)
		return &Error{Status: status, Message: err.Error(), Cause: errors.Unwrap(err)}
	}
}

// The kinds of refusal. Each takes a format, as fmt.Errorf does.
var (
	Invalid   = refuse(http.StatusUnprocessableEntity)
	NotFound  = refuse(http.StatusNotFound)
	SignedOut = refuse(http.StatusUnauthorized)
	Forbidden = refuse(http.StatusForbidden)
	Conflict  = refuse(http.StatusConflict)
	TooOften  = refuse(http.StatusTooManyRequests)
)

// Of returns what to tell the user of any error, and whether it was a refusal.
func Of(err error) (*Error, bool) {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused, true
	}
	return &Error{Status: http.StatusServiceUnavailable, Cause: err,
		Message: "Ajar cannot use its database just now, so nothing was changed. Try again in a moment."}, false
}
