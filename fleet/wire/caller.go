package wire

import (
	"net/netip"
	"regexp"
	"strings"

	"ajar/fleet"
)

// SourcesHeader is on a request for the assignment: the addresses that the prober knows its probes to come from.
const SourcesHeader = "Ajar-Sources"

// FeaturesHeader is on a request for the assignment, and has the prober's fleet.Features.
const FeaturesHeader = "Ajar-Features"

// ProberHeader is on a request for the assignment, and has Caller's Prober.
const ProberHeader = "Ajar-Prober"

var proberID = regexp.MustCompile(`^[A-Za-z0-9]{0,32}$`)

// IsProberID reports whether a prober may call itself that.
func IsProberID(id string) bool { return proberID.MatchString(id) }

// InstallationHeader is on a 401, and has UnauthorisedError's Installation.
const InstallationHeader = "Ajar-Installation"

// UnauthorisedError means that a token speaks for no region of an installation. A prober that has its
// fleets from that installation has been revoked, and forgets them.
type UnauthorisedError struct{ Installation string }

func (UnauthorisedError) Error() string {
	return "the token is not that of any region; it is mistyped or revoked, so make one with `ajar region add NAME`"
}

// Caller is what a prober says of itself when it asks for its assignment.
type Caller struct {
	// Prober tells it from the others that have its token. It is empty for one of the first release.
	Prober string
	// Backlog is how many reports wait in its spool.
	Backlog int
	Sources []netip.Addr
	// Features are what it understands of a fleet.
	Features fleet.Features
}

// FormatAddrs writes addresses with spaces between them.
func FormatAddrs(addrs []netip.Addr) string {
	texts := make([]string, len(addrs))
	for i, addr := range addrs {
		texts[i] = addr.String()
	}
	return strings.Join(texts, " ")
}

// ParseAddrs reads what FormatAddrs wrote, and passes over whatever is no address.
func ParseAddrs(text string) []netip.Addr {
	var addrs []netip.Addr
	for field := range strings.FieldsSeq(text) {
		if addr, err := netip.ParseAddr(field); err == nil {
			addrs = append(addrs, addr.Unmap().WithZone(""))
		}
	}
	return addrs
}
