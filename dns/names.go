package dns

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// canonical turns a name as DNS writes it into this package's form.
func canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// inZone reports whether a name is the zone or lies under it.
func inZone(name, zone string) bool {
	rest, ok := strings.CutSuffix(name, zone)
	return ok && (zone == "" || rest == "" || strings.HasSuffix(rest, "."))
}

func lastLabel(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// registrableDomain returns the domain that a registry delegates for a name, or "" if there is none.
// Private suffixes such as github.io are ordinary zones, and do not count.
func registrableDomain(name string) string {
	suffix, icann := publicsuffix.PublicSuffix(name)
	for !icann && strings.Contains(suffix, ".") {
		_, parent, _ := strings.Cut(suffix, ".")
		suffix, icann = publicsuffix.PublicSuffix(parent)
	}
	if rest, ok := strings.CutSuffix(name, "."+suffix); ok {
		return lastLabel(rest) + "." + suffix
	}
	return ""
}
