package config

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
)

var durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)\s*([a-zµ]+)\s*`)

var units = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": fleet.Day, "day": fleet.Day, "days": fleet.Day,
	"w": 7 * fleet.Day, "week": 7 * fleet.Day, "weeks": 7 * fleet.Day,
}

// ParseDuration reads a length of time such as 30s, 1h30m, 21d or "2 weeks".
// Its errors do not repeat the text.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if text != "" && strings.Trim(text, "0123456789.") == "" {
		return 0, errors.New("the number needs a unit: ms, s, m, h, d or w, as in 30s")
	}
	var total time.Duration
	for {
		part := durationPart.FindStringSubmatch(text)
		if part == nil || units[part[2]] == 0 {
			return 0, errors.New("it is not a length of time; write it like 500ms, 30s, 5m, 1h30m, 21d or 2w")
		}
		number, err := strconv.ParseFloat(part[1], 64)
		length := math.Round(number * float64(units[part[2]]))
		const century = 36500 * fleet.Day
		if err != nil || length > float64(century-total) {
			return 0, errors.New("it is longer than 100 years")
		}
		total += time.Duration(length)
		text = text[len(part[0]):]
		if text == "" {
			return total, nil
		}
	}
}

// FormatDuration returns a duration as the file takes it.
func FormatDuration(d time.Duration) string {
	for _, unit := range []string{"d", "h", "m", "s"} {
		if d%units[unit] == 0 {
			return strconv.FormatInt(int64(d/units[unit]), 10) + unit
		}
	}
	return d.String()
}

// written is a duration as a spec holds it, where zero is a key that was left out.
func written(d time.Duration) Duration {
	if d == 0 {
		return ""
	}
	return Duration(FormatDuration(d))
}
