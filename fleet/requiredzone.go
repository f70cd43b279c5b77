package fleet

import (
	"cmp"
	"slices"
	"strings"
)

// MaxRequiredZones is the most that one door has.
const MaxRequiredZones = 16

// RequiredZone is a DNS zone that a door needs besides its provider's: the one above a subzone,
// or that of an alias or a mail exchanger. It was learnt from public DNS, so it may be published.
type RequiredZone struct {
	// Domain is the registrable domain that the zone is, or lies under.
	Domain string `cbor:"1,keyasint"`
	// Providers serve the zone, and any one of them is enough. They are sorted, and leave out any that is dark.
	Providers []string `cbor:"2,keyasint"`
}

// jointRequiredZones returns the list that most regions have for a door, leaving out those that
// have none, as an older prober does. A tie goes to the list that shows the least redundancy.
func jointRequiredZones(results []*DoorResult) []RequiredZone {
	var lists [][]RequiredZone
	for _, result := range results {
		if result != nil && len(result.RequiredZones) > 0 {
			lists = append(lists, result.RequiredZones)
		}
	}
	if len(lists) == 0 {
		return nil
	}
	votes := func(list []RequiredZone) (n int) {
		for _, other := range lists {
			if slices.CompareFunc(list, other, RequiredZone.Compare) == 0 {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(lists, func(a, b []RequiredZone) int {
		return cmp.Or(
			cmp.Compare(votes(a), votes(b)),
			cmp.Compare(len(a), len(b)),
			cmp.Compare(countProviders(b), countProviders(a)),
		)
	})
}

func countProviders(list []RequiredZone) (n int) {
	for _, zone := range list {
		n += len(zone.Providers)
	}
	return n
}

// Compare orders by domain, and then by providers.
func (r RequiredZone) Compare(other RequiredZone) int {
	return cmp.Or(cmp.Compare(r.Domain, other.Domain), slices.Compare(r.Providers, other.Providers))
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
