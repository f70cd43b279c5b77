package aggregator

import (
	"fmt"

	"ajar/aggregator/ingest"
	"ajar/aggregator/publish"
	"ajar/fleet/wire"
	"ajar/store"
)

// saved is what an aggregator keeps on its own disk, so that it can serve pages, take check-ins
// and reach the operator after a restart with the database gone. It is only ever a cache.
type saved struct {
	Version int
	publish.Saved
	Pings ingest.Timers
}

// savedVersion changes whenever the types above do in a way that an older copy would misread.
const savedVersion = 1

// Save returns the pages as they are now, for Restore. It returns nil if there is nothing worth keeping.
func (a *Aggregator) Save() []byte {
	pages, read := a.Publisher.Save()
	if !read {
		return nil
	}
	return wire.Marshal(&saved{Version: savedVersion, Saved: pages, Pings: a.Ingester.Timers()})
}

// Restore serves what Save returned, marked as stale, until the database can be read.
// Call it before the first step.
func (a *Aggregator) Restore(encoded []byte) error {
	s, err := wire.UnmarshalLarge[saved](encoded)
	if err != nil {
		return fmt.Errorf("reading the last snapshot: %w", err)
	}
	if s.Version != savedVersion || s.Pages[store.OperatorSlug] == nil {
		return fmt.Errorf("the last snapshot has format %d, and this program reads %d", s.Version, savedVersion)
	}
	a.Ingester.RestoreTimers(s.Pings)
	a.Publisher.Restore(s.Saved)
	return nil
}
