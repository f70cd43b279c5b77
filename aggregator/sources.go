package aggregator

import (
	"context"
	"net/netip"
	"slices"

	"ajar/internal/guard"
	"ajar/store"
)

// maxSources is how many addresses of a region are kept.
const maxSources = 16

// NoteSources records where a region's probes come from. Told are the addresses that its prober
// knows of. Seen is the one that its call came from, if that can be believed.
func (a *Aggregator) NoteSources(ctx context.Context, region store.Region, told []netip.Addr, seen netip.Addr) {
	merge := func(known []netip.Addr) []netip.Addr { return mergeSources(known, told, seen) }
	if slices.Equal(merge(region.Sources), region.Sources) || a.Stale() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	// The caller's copy of the region may be older than its last call, so the stored addresses are merged again.
	_ = a.Store.UpdateSources(ctx, region.ID, merge) // the next call tries again
}

// mergeSources takes, for each family, the prober's word, or else the caller's address, or else what was known.
func mergeSources(known, told []netip.Addr, seen netip.Addr) []netip.Addr {
	var observed []netip.Addr
	if guard.IsPublic(seen) {
		observed = []netip.Addr{seen}
	}
	var merged []netip.Addr
	for _, candidates := range [][]netip.Addr{told[:min(len(told), maxSources)], observed, known} {
		has4 := slices.ContainsFunc(merged, netip.Addr.Is4)
		has6 := slices.ContainsFunc(merged, netip.Addr.Is6)
		for _, addr := range candidates {
			if addr.Is4() && !has4 || addr.Is6() && !has6 {
				merged = append(merged, addr)
			}
		}
	}
	slices.SortFunc(merged, netip.Addr.Compare)
	return slices.Compact(merged)
}
