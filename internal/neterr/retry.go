package neterr

import (
	"net/http"
	"strconv"
	"time"

	"ajar/fleet"
)

// RetryAfter reads how long a server asks to be left alone, from zero to a day: a date or a count of
// seconds (RFC 9110 §10.2.3), to which some servers add a fraction. Given is false if it is neither.
func RetryAfter(header http.Header, now time.Time) (wait time.Duration, given bool) {
	value := header.Get("Retry-After")
	if until, err := http.ParseTime(value); err == nil {
		return min(max(until.Sub(now), 0), fleet.Day), true
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, fleet.Day.Seconds()) * float64(time.Second)), true
	}
	return 0, false
}
