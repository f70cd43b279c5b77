package wire

import (
	"net/netip"
	"strings"
)

// SourcesHeader is on a request for the assignment: the addresses that the prober knows its probes to come from.
const SourcesHeader = "Ajar-Sources"

// Caller is what a prober says of itself when it asks for its assignment.
type Caller struct {
	// Backlog is how many reports wait in its spool.
	Backlog int
	Sources []netip.Addr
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
