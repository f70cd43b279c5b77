package neterr_test

import (
	"net/http"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/internal/neterr"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC)
	read := func(value string) (time.Duration, bool) {
		return neterr.RetryAfter(http.Header{"Retry-After": {value}}, now)
	}
	for value, want := range map[string]time.Duration{
		"0":                             0,
		"7":                             7 * time.Second,
		"1.5":                           1500 * time.Millisecond,
		"99999999999999999999":          fleet.Day,
		"Sat, 02 Jan 2027 12:01:00 GMT": time.Minute,
		"Sat, 02 Jan 2027 11:00:00 GMT": 0,
		"Fri, 31 Dec 9999 23:59:59 GMT": fleet.Day,
	} {
		if got, given := read(value); got != want || !given {
			t.Errorf("%q is read as %v (given: %t), want %v", value, got, given, want)
		}
	}
	for _, value := range []string{"", "soon", "-5", "NaN"} {
		if got, given := read(value); got != 0 || given {
			t.Errorf("%q is read as %v", value, got)
		}
	}
}
