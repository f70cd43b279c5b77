// Package httpstatus gives each kind of refusal its HTTP status, for the API and the dashboard alike.
package httpstatus

import (
	"cmp"
	"net/http"

	"ajar/internal/refusal"
)

var statuses = map[refusal.Kind]int{
	refusal.KindInvalid:      http.StatusUnprocessableEntity,
	refusal.KindTooLarge:     http.StatusRequestEntityTooLarge,
	refusal.KindNotFound:     http.StatusNotFound,
	refusal.KindSignedOut:    http.StatusUnauthorized,
	refusal.KindForbidden:    http.StatusForbidden,
	refusal.KindConflict:     http.StatusConflict,
	refusal.KindTooOften:     http.StatusTooManyRequests,
	refusal.KindPrecondition: http.StatusPreconditionFailed,
	refusal.KindUpstream:     http.StatusBadGateway,
	refusal.KindUnavailable:  http.StatusServiceUnavailable,
}

// Of returns the status for a refusal.
func Of(refused *refusal.Error) int {
	return cmp.Or(statuses[refused.Kind], http.StatusInternalServerError)
}
