package config

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
)

const utc = "UTC"

// zone returns an IANA time zone's name, or the fallback if there is none.
func (p *place) zone(name, fallback string) string {
	if name == "" {
		return fallback
	}
	if slices.Contains(p.zones, name) {
		return name
	}
	if isLocalZone(name) {
		p.fail("the local zone differs from one machine to the next; name one, like Europe/Berlin")
		return fallback
	}
	if _, err := time.LoadLocation(name); err != nil {
		p.fail("%s is not a time zone; write it like Europe/Berlin or UTC, with its capitals", p.quoted())
		return fallback
	}
	p.zones = append(p.zones, name)
	return name
}

// scheduleZone is the zone of a schedule, where UTC has one spelling whether it was given or not.
func (p *place) scheduleZone(name, pageZone string) string {
	return unless(p.zone(name, pageZone), utc)
}

// domain returns a host name as DNS carries it.
func (p *place) domain(text string) string {
	name, err := fleet.ASCIIName(text)
	if err != nil || isNumeric(name) {
		p.fail("%s is not a domain name; write it like example.com", p.quoted())
	}
	return name
}

// isNumeric reports whether a name is an address or a failed attempt at one: no top-level domain is a number.
func isNumeric(name string) bool {
	return fleet.IsAddress(name) || strings.Trim(name[strings.LastIndex(name, ".")+1:], "0123456789") == ""
}

// webURL returns an http or https URL, or nil. Its message never repeats the URL, which may be a secret.
func (p *place) webURL(text, example string) *url.URL {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err == nil && (u.Scheme == "http" || u.Scheme == "https") && !strings.Contains(text, " ") {
		_, nameErr := fleet.ASCIIName(u.Hostname())
		port, portErr := strconv.ParseUint(u.Port(), 10, 16)
		if nameErr == nil && (u.Port() == "" || portErr == nil && port > 0) {
			return u
		}
	}
	p.fail("it is not an http or https URL; write it like %s", example)
	return nil
}

// webAddress is webURL as text.
func (p *place) webAddress(text, example string) string {
	if u := p.webURL(text, example); u != nil {
		return u.String()
	}
	return ""
}
