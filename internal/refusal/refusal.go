// Package refusal is how Ajar tells a user that it will not do what they asked. A refusal's
// message is for that user. Any other error is Ajar's own, and is only for the log.
package refusal

import (
	"errors"
	"fmt"
)

// Kind is why a request was refused.
type Kind string

// The kinds of refusal.
const (
	KindInvalid   Kind = "invalid"
	KindTooLarge  Kind = "too large"
	KindNotFound  Kind = "not found"
	KindSignedOut Kind = "signed out"
	KindForbidden Kind = "forbidden"
	KindConflict  Kind = "conflict"
	KindTooOften  Kind = "too often"
	// KindPrecondition is a conflict with a condition that the request itself set.
	KindPrecondition Kind = "precondition failed"
	// KindUpstream is a failure of another service, such as the sign-in provider.
	KindUpstream Kind = "upstream failed"
	// KindUnavailable is a failure of Ajar's own.
	KindUnavailable Kind = "unavailable"
)

// Error is a refusal.
type Error struct {
	Kind    Kind
	Message string
	// Cause may say more, as a fleet file's list of problems does.
	Cause error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns a refusal of this kind. An argument for %w becomes its Cause.
func (k Kind) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: k, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// Shorthands for the common kinds.
var (
	Invalid   = KindInvalid.Errorf
	NotFound  = KindNotFound.Errorf
	SignedOut = KindSignedOut.Errorf
	Forbidden = KindForbidden.Errorf
	Conflict  = KindConflict.Errorf
	TooOften  = KindTooOften.Errorf
)

// Of returns what to tell the user of any error, and whether it was a refusal.
func Of(err error) (*Error, bool) {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused, true
	}
	const message = "Ajar cannot use its database just now, so nothing was changed. Try again in a moment."
	return &Error{Kind: KindUnavailable, Message: message, Cause: err}, false
}
