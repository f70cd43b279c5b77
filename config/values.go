package config

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
)

// Single values that are written or checked in a way of their own.
type (
	// Duration is a length of time, as ParseDuration reads it.
	Duration string
	// TimeOrShare is a Duration, or a percentage with its sign.
	TimeOrShare string
	// Status is an HTTP status, a range of them, or several with commas between.
	Status string
	// Image is a data: URL, or a path in the operator's file.
	Image string
	// Percent is written with or without its sign.
	Percent float64
	// Family is 4 or 6.
	Family int
	// Redirects is written as a number, or as true or false.
	Redirects int
)

// truths has YAML 1.1's words too, since people still write them.
var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

var families = map[string]Family{"4": 4, "v4": 4, "ipv4": 4, "6": 6, "v6": 6, "ipv6": 6}

// set stores a single value that was typed, in a file or a form, or reports why v cannot hold it.
func (p *place) set(v reflect.Value, k Key, text string) {
	if k.Multiline {
		v.SetString(text)
		return
	}
	text = strings.TrimSpace(text)
	if text == "" && strings.TrimSpace(p.text) != "" {
		p.fail("its environment variable is empty; give it a value")
	} else if text == "" {
		p.fail("it is empty; give a value or remove it")
	}
	truth, isTruth := truths[strings.ToLower(text)]
	switch field := v.Addr().Interface().(type) {
	case *bool:
		*field = truth
		if !isTruth {
			p.fail("%s is neither true nor false", p.quoted())
		}
	case **bool:
		*field = new(bool)
		p.set(v.Elem(), k, text)
	case *int:
		*field = p.whole(text, k)
	case *Percent:
		*field = Percent(p.percent(text, "99.9"))
	case *Family:
		*field = families[strings.ToLower(text)] // Compile refuses the zero
	case **Redirects:
		*field = new(Redirects(0))
		if !isTruth {
			**field = Redirects(p.whole(text, k))
		} else if truth {
			**field = fleet.MaxRedirects
		}
	default:
		v.SetString(text)
	}
}

func (p *place) whole(text string, k Key) int {
	number, err := strconv.Atoi(text)
	lowest, _ := strconv.Atoi(k.Min)
	if err != nil || number < lowest || number > k.Limit() {
		p.fail("%s is not a whole number from %s to %s", p.quoted(), k.Min, k.Max)
		return 0
	}
	return number
}

// percent reads 99.9 or 99.9%, strictly between 0 and 100.
func (p *place) percent(text, example string) float64 {
	number, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if inRange := number > 0 && number < 100; err != nil || !inRange {
		p.fail("%s is not a percentage above 0 and below 100; write it like %s", p.quoted(), example)
		return 0
	}
	return number
}

// or returns the length of a time that has been checked, or the fallback if there is none.
func (d Duration) or(fallback time.Duration) time.Duration {
	length, err := ParseDuration(string(d))
	if err != nil {
		return fallback
	}
	return length
}

func (d Duration) check(p *place, shortest, longest Duration) {
	length, err := ParseDuration(string(d))
	switch {
	case err != nil:
		p.fail("%s: %v", p.quoted(), err)
	case length < shortest.or(0) || length > longest.or(0):
		p.fail("%s is out of range; use %s to %s", p.quoted(), shortest, longest)
	case length%time.Millisecond != 0:
		p.fail("%s is too fine; use whole milliseconds", p.quoted())
	}
}

func (t TimeOrShare) isShare() bool { return strings.HasSuffix(string(t), "%") }
