package aggregator

import (
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
)

// saved is what an aggregator keeps on its own disk, so that it can serve pages and reach
// the operator after a restart with the database gone. It is only ever a cache.
type saved struct {
	Version int
	Orgs    map[store.OrgID]store.Org
	Pages   map[string]*snapshot.Page
	Pings   map[string]fleet.ID
	GivenUp map[string]bool
	// Domains holds the slug of the page at each proved domain, which Orgs leaves out.
	Domains map[string]string
}

// savedVersion changes whenever the types above do in a way that an older copy would misread.
const savedVersion = 1

// Save returns the pages as they are now, for Restore. It returns nil if there is nothing worth keeping.
func (a *Aggregator) Save() []byte {
	v := a.view.Load()
	if v.assignment.Installation == "" {
		return nil
	}
	s := saved{Version: savedVersion, Orgs: v.orgs, Pages: map[string]*snapshot.Page{}, Pings: v.pings, GivenUp: v.givenUp, Domains: v.domains}
	for slug, p := range v.pages {
		// Nobody can be let in to a private page without the database.
		s.Pages[slug] = p.fresh
		if p.fresh.Private {
			s.Pages[slug] = &snapshot.Page{Org: p.fresh.Org, Private: true}
		}
	}
	delete(s.Pages, "")
	return wire.Marshal(&s)
}

// Restore serves what Save returned, marked as stale, until the database can be read.
// Call it before the first step.
func (a *Aggregator) Restore(encoded []byte) error {
	mode, err := cbor.DecOptions{MaxArrayElements: 1 << 30}.DecMode()
	if err != nil {
		return err
	}
	var s saved
	if err := mode.Unmarshal(encoded, &s); err != nil {
		return fmt.Errorf("reading the last snapshot: %w", err)
	}
	if s.Version != savedVersion || s.Pages[store.OperatorSlug] == nil {
		return fmt.Errorf("the last snapshot has format %d, and this program reads %d", s.Version, savedVersion)
	}
	v := &view{orgs: s.Orgs, pages: map[string]*page{}, directory: directory{domains: s.Domains, pings: s.Pings, givenUp: s.GivenUp}}
	for slug, restored := range s.Pages {
		v.pages[slug] = newPage(restored)
	}
	v.pages[""] = v.pages[store.OperatorSlug]
	a.replaceView(v)
	return nil
}
