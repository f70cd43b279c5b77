package manage

import (
	"context"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// Every aggregator holds every incident in memory for good, so an organisation's writing is bounded.
// Past maxLongBytes it can still post brief updates, and past maxWrittenBytes only resolve.
const (
	maxLongBytes, maxWrittenBytes = 8 << 20, 16 << 20
	// updateBytes is what an update takes besides its text.
	updateBytes   = 256
	maxOpenByHand = 100
)

// checkRoom refuses an update, to an incident that is new if it has no id, that the organisation has no room for.
func (c Caller) checkRoom(ctx context.Context, id string, update fleet.Update) error {
	if c.Org == store.Operator {
		return nil
	}
	incidents, err := c.Store.Incidents(ctx, c.Org)
	if err != nil {
		return err
	}
	written := len(update.Body)
	open := 0
	resolves := false
	for _, i := range incidents {
		written += i.TextBytes() + updateBytes*len(i.Updates)
		if i.Manual && i.Ongoing() {
			open++
			resolves = resolves || i.ID == id && update.Status == fleet.Resolved
		}
	}
	switch {
	case id == "" && open >= maxOpenByHand:
		return refusal.Conflict("%d incidents that were opened by hand are still open, which is the most. Resolve one first.", maxOpenByHand)
	case written > maxLongBytes && len(update.Body) > briefBytes:
		return refusal.Conflict("The organisation's incidents would hold over %d MiB. Keep the update to %d bytes.", maxLongBytes>>20, briefBytes)
	case written > maxWrittenBytes && !resolves:
		return refusal.Conflict("The organisation's incidents hold %d MiB, which is the most.", maxWrittenBytes>>20)
	}
	return nil
}
