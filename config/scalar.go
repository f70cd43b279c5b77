package config

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"ajar/fleet"
)

// raw returns a scalar with its variables expanded. It is not ok when absent or wrong.
func (v value) raw() (text string, ok bool) {
	switch {
	case !v.given():
	case v.is(blank):
		v.fail("it has no value; give one or remove it, and quote a value that starts with #")
	case v.isPlaceholder():
		v.fail(`YAML reads {host} as a map; put it in quotes, like "{host}"`)
	case !v.is(scalar):
		v.fail("it must be a single value, not a list or a map; quote text that starts with [ or {, or holds `: `")
	default:
		text, ok = v.expand()
		if len(text) <= maxTextBytes {
			return text, ok
		}
		v.fail("it is over the limit of %d KiB", maxTextBytes>>10)
	}
	return "", false
}

// isPlaceholder reports whether the value is an unquoted {host}.
func (v value) isPlaceholder() bool {
	return v.is(mapping) && len(v.node.pairs) == 1 && v.node.pairs[0].key == "host" && v.node.pairs[0].value.kind == blank
}

// text returns one line that is not empty, without the space around it.
func (v value) text() (string, bool) {
	text, ok := v.raw()
	text = strings.TrimSpace(text)
	switch {
	case !ok:
	case text == "" && strings.TrimSpace(v.node.text) != "":
		v.fail("its environment variable is empty; give it a value")
	case text == "":
		v.fail("it is empty; give a value or remove it")
	case strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text):
		v.fail("it must be one line of UTF-8, with no tab or control character")
	default:
		return text, true
	}
	return "", false
}

// title returns a line that is short enough for a heading.
func (v value) title(standard string) string {
	text, ok := v.text()
	if !ok {
		return standard
	}
	if utf8.RuneCountInString(text) > maxTitleLength {
		v.fail("it is over the limit of %d characters", maxTitleLength)
	}
	return text
}

// truths has YAML 1.1's words too, since people still write them.
var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (v value) flag() bool {
	text, ok := v.text()
	truth, known := truths[strings.ToLower(text)]
	if ok && !known {
		v.fail("%s is neither true nor false", v.shown())
	}
	return truth
}

func (v value) whole(standard, least, most int) int {
	text, ok := v.text()
	if !ok {
		return standard
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		v.fail("%s is not a whole number from %d to %d", v.shown(), least, most)
		return standard
	}
	return number
}

func (v value) duration(standard, least, most time.Duration) time.Duration {
	text, ok := v.text()
	if !ok {
		return standard
	}
	switch d, err := ParseDuration(text); {
	case err != nil:
		v.fail("%s: %v", v.shown(), err)
	case d < least || d > most:
		v.fail("%s is out of range; use %s to %s", v.shown(), FormatDuration(least), FormatDuration(most))
	case d%time.Millisecond != 0:
		v.fail("%s is too fine; use whole milliseconds", v.shown())
	default:
		return d
	}
	return standard
}

// percent reads 99.9 or 99.9%, strictly between 0 and 100.
func (v value) percent(example string) float64 {
	text, ok := v.text()
	if !ok {
		return 0
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if inRange := number > 0 && number < 100; err != nil || !inRange {
		v.fail("%s is not a percentage above 0 and below 100; write it like %s", v.shown(), example)
		return 0
	}
	return number
}

// zone returns an IANA time zone's name.
func (v value) zone(standard string) string {
	name, ok := v.text()
	if !ok {
		return standard
	}
	if slices.Contains(v.reader.zones, name) {
		return name
	}
	if strings.EqualFold(name, "Local") || name == "localtime" {
		v.fail("the local zone differs from one machine to the next; name one, like Europe/Berlin")
	} else if _, err := time.LoadLocation(name); err != nil {
		v.fail("%s is not a time zone; write it like Europe/Berlin or UTC, with its capitals", v.shown())
	} else {
		v.reader.zones = append(v.reader.zones, name)
		return name
	}
	return standard
}

const utc = "UTC"

// ownZone is the zone of a schedule, where UTC has one spelling whether it was given or not.
func (v value) ownZone(pageZone string) string { return unless(v.zone(pageZone), utc) }

// domain returns a host name as DNS carries it.
func (v value) domain() string {
	text, ok := v.text()
	name, err := fleet.ASCIIName(text)
	if ok && (err != nil || numeric(name)) {
		v.fail("%s is not a domain name; write it like example.com", v.shown())
	}
	return name
}

// numeric reports whether a name is an address or a failed attempt at one: no top-level domain is a number.
func numeric(name string) bool {
	return fleet.IsAddress(name) || strings.Trim(name[strings.LastIndex(name, ".")+1:], "0123456789") == ""
}
