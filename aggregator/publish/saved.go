package publish

import (
	"ajar/fleet/snapshot"
	"ajar/store"
	"ajar/store/mirror"
)

// Saved is what a Publisher needs to serve pages, and to reach the operator, without the database.
// It is kept on disk under the names of its fields.
type Saved struct {
	Orgs    map[store.OrgID]store.Org
	Pages   map[string]*snapshot.Page
	GivenUp map[string]bool
	// Domains holds the slug of the page at each proved domain, which Orgs leaves out.
	Domains map[string]string
}

// Save returns the pages as they are now. It reports false if none came from the database.
func (p *Publisher) Save() (Saved, bool) {
	v := p.view.Load()
	saved := Saved{
		Orgs:    map[store.OrgID]store.Org{},
		Pages:   map[string]*snapshot.Page{},
		GivenUp: v.state.GivenUp,
		Domains: v.domains,
	}
	for id, org := range v.state.Orgs {
		saved.Orgs[id] = org.Org
	}
	for slug, page := range v.pages {
		saved.Pages[slug] = page.fresh
		if page.fresh.Private {
			// Nobody can be let in to a private page without the database.
			saved.Pages[slug] = &snapshot.Page{Org: page.fresh.Org, Private: true}
		}
	}
	delete(saved.Pages, "")
	return saved, v.state.Installation != ""
}

// Restore serves saved pages until the next call of Publish.
func (p *Publisher) Restore(saved Saved) {
	v := &view{state: mirror.Empty(), pages: map[string]*page{}, domains: saved.Domains}
	v.state.GivenUp = saved.GivenUp
	for id, org := range saved.Orgs {
		v.state.Orgs[id] = &mirror.Org{Org: org}
	}
	for slug, page := range saved.Pages {
		v.pages[slug] = newPage(page)
	}
	v.pages[""] = v.pages[store.OperatorSlug]
	p.replaceView(v)
}
