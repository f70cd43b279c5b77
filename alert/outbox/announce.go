package outbox

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/snapshot"
	"ajar/store"
)

// announcer tells the subscribers of customers' pages what those pages have come to show.
// It belongs to one goroutine.
type announcer struct {
	*Outbox
	// seen holds, by slug, the snapshot that was last compared with what had been told.
	seen map[string]*snapshot.Page
	// heldSince is when each shard came here. An older snapshot may lack what its last holder has told.
	heldSince [store.ShardCount]fleet.Instant
}

func (o *Outbox) announceLoop(ctx context.Context) {
	a := &announcer{Outbox: o}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		a.announce(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// announce drops the store's errors, since the aggregator reports a failing database. The next call tries again.
func (a *announcer) announce(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	shards := a.Holding().Shards
	a.noteShards(shards)
	slugs, _ := a.Store.FollowedPages(ctx, shards)
	seen := map[string]*snapshot.Page{}
	for _, slug := range slugs {
		page, _ := a.Page(ctx, slug)
		if !a.isCurrent(page) || page.Private || !page.Site.ForCustomers() {
			continue
		}
		if page == a.seen[slug] || a.Store.Announce(ctx, page.Org, customer.NewPage(page)) == nil {
			seen[slug] = page
		}
	}
	a.seen = seen
}

func (a *announcer) noteShards(held store.Shards) {
	now := fleet.At(a.Now())
	for shard, since := range a.heldSince {
		switch {
		case !held.Has(store.Shard(shard)):
			a.heldSince[shard] = 0
		case since == 0 || since > now:
			a.heldSince[shard] = now
		}
	}
}

func (a *announcer) isCurrent(page *snapshot.Page) bool {
	return page != nil && !page.Stale && page.At >= a.heldSince[store.ShardOf(page.Org)]
}
