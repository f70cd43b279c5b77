package ingest

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"ajar/fleet/wire"
	"ajar/internal/guard"
	"ajar/store"
)

const (
	// maxSources is how many addresses of a region are kept.
	maxSources = 16
	// contactResolution is how old a region's recorded call may be before a newer one is worth a write.
	contactResolution = time.Second
)

// NoteCall records that a region's prober is alive, what it understands and where its probes come from.
// Seen is the address that the call came from, if that can be believed.
func (in *Ingester) NoteCall(ctx context.Context, region store.Region, caller wire.Caller, seen netip.Addr) {
	merge := func(known []netip.Addr) []netip.Addr { return mergeSources(known, caller.Sources, seen) }
	hasNewSources := !slices.Equal(merge(region.Sources), region.Sources)
	hasNewFeatures := caller.Features != region.Features
	// After a failure, the next call tries again.
	if (hasNewSources || hasNewFeatures) && !in.Stale() && in.ChargeCostly(region) == nil {
		ctx, cancel := context.WithTimeout(ctx, store.PollTimeout)
		defer cancel()
		if hasNewSources {
			// The caller's copy of the region may be older than its last call, so the stored ones are merged again.
			_ = in.Store.UpdateSources(ctx, region.ID, merge)
		}
		if hasNewFeatures {
			_ = in.Store.SetFeatures(ctx, region.ID, caller.Features)
		}
	}
	in.contacts.note(store.Contact{Region: region.ID, At: in.now(), Backlog: caller.Backlog})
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

// contacts holds each region's latest call until it is flushed.
type contacts struct {
	mu     sync.Mutex
	latest map[int64]store.Contact
}

func (c *contacts) note(contact store.Contact) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest[contact.Region] = contact
}

// take removes and returns the calls that tell the database something new, in the order of their regions' ids.
func (c *contacts) take(stored []store.Region) (news []store.Contact) {
	c.mu.Lock()
	defer c.mu.Unlock()
	byID := make(map[int64]*store.Region, len(stored))
	for i := range stored {
		byID[stored[i].ID] = &stored[i]
	}
	for id, contact := range c.latest {
		if byID[id] == nil || isNews(contact, *byID[id]) {
			news = append(news, contact)
			delete(c.latest, id)
		}
	}
	slices.SortFunc(news, func(a, b store.Contact) int { return cmp.Compare(a.Region, b.Region) })
	return news
}

func isNews(contact store.Contact, stored store.Region) bool {
	drained := contact.Backlog == 0 && stored.Backlog > 0
	return drained || contact.At.Sub(stored.Seen).Abs() >= contactResolution
}

func (in *Ingester) flushContacts(ctx context.Context) error {
	news := in.contacts.take(in.state.Load().Regions)
	if len(news) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, store.PollTimeout)
	defer cancel()
	return in.Store.NoteContacts(ctx, news)
}
