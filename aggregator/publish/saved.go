package publish

import (
	"iter"
	"sync"

	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
	"ajar/store/mirror"
)

// Saved is what a Publisher needs, besides its pages, to serve them and to reach the operator without
// the database. It is kept on disk under the names of its fields.
type Saved struct {
	Orgs    map[store.OrgID]store.Org
	GivenUp map[string]bool
	// Domains holds the slug of the page at each proved domain, which Orgs leaves out.
	Domains map[string]string
	// Moved holds the present slug of the page at each former one.
	Moved map[string]string
}

// Save returns how things are now, with the pages by slug. Those are nil if none came from the database.
func (p *Publisher) Save() (Saved, iter.Seq2[string, *snapshot.Page]) {
	v := p.view.Load()
	if v.state.Installation == "" {
		return Saved{}, nil
	}
	saved := Saved{Orgs: map[store.OrgID]store.Org{}, GivenUp: v.state.GivenUp, Domains: v.domains, Moved: v.moved}
	for id, org := range v.state.Orgs.All() {
		saved.Orgs[id] = org.Org
	}
	return saved, v.savedPages
}

func (v *view) savedPages(yield func(string, *snapshot.Page) bool) {
	for id, org := range v.orgs.All() {
		for slug, page := range org.pages {
			saved := page.fresh
			if saved.Private {
				// Nobody can be let in to a private page without the database.
				saved = &snapshot.Page{Org: id, Private: true}
			}
			if !yield(slug, saved) {
				return
			}
		}
	}
}

// Restore serves saved pages, which are in CBOR, until the next call of Publish.
func (p *Publisher) Restore(saved Saved, encoded map[string][]byte) {
	v := &view{state: mirror.Empty()}
	v.addresses = addresses{slugs: map[string]store.OrgID{}, domains: saved.Domains, moved: saved.Moved}
	orgs := map[store.OrgID]*mirror.Org{}
	pages := map[store.OrgID]*orgPages{}
	for id, org := range saved.Orgs {
		orgs[id] = &mirror.Org{Org: org}
		pages[id] = &orgPages{pages: map[string]*page{}}
	}
	for slug, body := range encoded {
		owner, err := wire.UnmarshalLarge[struct{ Org store.OrgID }](body)
		if err == nil && pages[owner.Org] != nil {
			v.slugs[slug] = owner.Org
			pages[owner.Org].pages[slug] = restoredPage(body)
		}
	}
	v.state.GivenUp = saved.GivenUp
	v.state.Orgs = v.state.Orgs.With(orgs)
	v.orgs = v.orgs.With(pages)
	p.replaceView(v)
}

// restoredPage is decoded for its first visitor. Most get none before the database has been read.
func restoredPage(encoded []byte) *page {
	return &page{stale: sync.OnceValue(func() *snapshot.Page {
		saved, err := wire.UnmarshalLarge[snapshot.Page](encoded)
		if err != nil {
			return nil
		}
		return saved.AsStale()
	})}
}
