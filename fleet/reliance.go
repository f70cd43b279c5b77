package fleet

import (
	"cmp"
	"slices"
	"strings"
)

// MaxReliances is the most that one door has.
const MaxReliances = 16

// Reliance is a DNS zone that a door needs besides its provider's: the one above a subzone,
// or that of an alias or a mail exchanger. It was learnt from public DNS, so it may be published.
type Reliance struct {
	// Domain is the registrable domain that the zone is, or lies under.
	Domain string `cbor:"1,keyasint"`
	// Providers serve the zone, and any one of them is enough. They are sorted.
	Providers []string `cbor:"2,keyasint"`
}

// fullestReliances returns the longest list that any region has for a door. An older prober has none.
func fullestReliances(results []*DoorResult) []Reliance {
	var fullest []Reliance
	for _, result := range results {
		if result != nil && len(result.Reliances) > len(fullest) {
			fullest = result.Reliances
		}
	}
	return fullest
}

// MergeProviders maps each name to the provider that it counts as. Domains that differ only in
// their suffix, such as acme.com and acme.co.uk, are one operator's, and go by the first in order.
func MergeProviders(names []string) map[string]string {
	merged := make(map[string]string, len(names))
	first := map[string]string{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		merged[name] = name
		if label, suffix, _ := strings.Cut(name, "."); suffix != "" {
			first[label] = cmp.Or(first[label], name)
			merged[name] = first[label]
		}
	}
	return merged
}
