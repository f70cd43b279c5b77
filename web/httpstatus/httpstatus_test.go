package httpstatus

import (
	"testing"

	"ajar/internal/refusal"
)

func TestEachKindHasItsStatus(t *testing.T) {
	for kind, want := range map[refusal.Kind]int{
		refusal.KindSignedOut:    401,
		refusal.KindForbidden:    403,
		refusal.KindNotFound:     404,
		refusal.KindConflict:     409,
		refusal.KindPrecondition: 412,
		refusal.KindTooLarge:     413,
		refusal.KindInvalid:      422,
		refusal.KindTooOften:     429,
		refusal.KindUpstream:     502,
		refusal.KindUnavailable:  503,
		"unheard of":             500,
	} {
		if got := Of(&refusal.Error{Kind: kind}); got != want {
			t.Errorf("%q gave %d, want %d", kind, got, want)
		}
	}
}
