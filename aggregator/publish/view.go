package publish

import (
	"cmp"
	"context"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/idmap"
	"ajar/store"
	"ajar/store/mirror"
)

// view is what Publish leaves for requests to read. It never changes.
type view struct {
	state *mirror.State
	orgs  idmap.Map[store.OrgID, orgPages]
	addresses
	// replaced closes when there is a newer view.
	replaced chan struct{}
}

// addresses find the pages.
type addresses struct {
	slugs map[string]store.OrgID
	// domains holds the slug of the page at each proved domain.
	domains map[string]string
	// moved holds the present slug of the page at each former one.
	moved map[string]string
}

// orgPages are one organisation's.
type orgPages struct {
	// pages are by slug.
	pages map[string]*page
	// overview shows the organisation all that it has. It is nil in a view that was restored.
	overview *page
}

// page is a status page, and the same one marked as stale.
type page struct {
	// fresh is nil in a view that was restored.
	fresh *snapshot.Page
	stale func() *snapshot.Page
}

func newPage(fresh *snapshot.Page) *page {
	return &page{fresh: fresh, stale: sync.OnceValue(fresh.AsStale)}
}

func (p *Publisher) snapshotOf(page *page) *snapshot.Page {
	switch {
	case page == nil:
		return nil
	case p.Stale() || page.fresh == nil:
		return page.stale()
	}
	return page.fresh
}

// Page returns the status page with that slug, "" for the operator's, or nil.
// It is for the caller to keep a private one from the public.
func (p *Publisher) Page(slug string) *snapshot.Page {
	v := p.view.Load()
	named := cmp.Or(slug, store.OperatorSlug)
	if org := v.orgs.Get(v.slugs[named]); org != nil {
		return p.snapshotOf(org.pages[named])
	}
	if slug == "" {
		return p.snapshotOf(p.blank)
	}
	return nil
}

// FindPage is Page for a slug that the database gave. It waits for the edit that made or moved the page, if need be.
func (p *Publisher) FindPage(ctx context.Context, slug string) (*snapshot.Page, error) {
	if page := p.Page(slug); page != nil {
		return page, nil
	}
	v, err := p.awaitEdits(ctx)
	if err != nil {
		return nil, err
	}
	return p.Page(cmp.Or(v.moved[slug], slug)), nil
}

// PageAt returns the slug of the page that has proved a domain to be its own.
func (p *Publisher) PageAt(domain string) (slug string, found bool) {
	slug, found = p.view.Load().domains[domain]
	return slug, found
}

// MovedTo returns the present slug of the page that has left one.
func (p *Publisher) MovedTo(former string) (slug string, found bool) {
	slug, found = p.view.Load().moved[former]
	return slug, found
}

// GivenUp reports whether a domain was once a page's. Its name may still lead here.
func (p *Publisher) GivenUp(domain string) bool {
	givenUp := p.view.Load().state.GivenUp
	return len(givenUp) > 0 && givenUp[store.HashToken(domain)]
}

// Destinations lists where an organisation's alerts go, and reports whether the organisation is known.
func (p *Publisher) Destinations(id store.OrgID) ([]fleet.Destination, bool) {
	org := p.view.Load().state.Orgs.Get(id)
	if org == nil {
		return nil, false
	}
	return org.Destinations, true
}

// BaseURL is Ajar's own address, for links in alerts, or empty if that is not known.
func (p *Publisher) BaseURL() string { return p.view.Load().state.BaseURL(p.URL) }

// Regions lists every region, revoked ones too, by name.
func (p *Publisher) Regions() []store.Region { return p.view.Load().state.Regions }

// Overview is all that an organisation has, at one moment.
type Overview struct {
	store.Setup
	// Live has every fleet, in the order of Setup.Fleets, and every incident.
	Live *snapshot.Page
	// Regions are those that its fleets can use.
	Regions []store.Region
	// Advice has an entry, often empty, for each of Fleets.
	Advice []string
}

// catchUpTimeout is the longest that a reader waits for this aggregator to catch up.
const catchUpTimeout = 2 * time.Second

// Overview shows an organisation with every edit made so far, through whichever aggregator.
// It fails with store.ErrNotFound for one that does not exist.
func (p *Publisher) Overview(ctx context.Context, id store.OrgID) (Overview, error) {
	v, err := p.awaitOrg(ctx, id)
	if err != nil {
		return Overview{}, err
	}
	org := v.state.Orgs.Get(id)
	setup := store.Setup{Org: org.Org, Fleets: make([]store.FleetRecord, len(org.Fleets))}
	advice := make([]string, len(org.Fleets))
	for i, fleetID := range org.Fleets {
		f := v.state.Fleets.Get(fleetID)
		setup.Fleets[i] = f.FleetRecord
		if len(f.Standing.Watch.ReachedPrivate) > 0 {
			advice[i] = f.Standing.Watch.RegionsAdvice(f.Verdict)
		}
	}
	live := p.snapshotOf(v.orgs.Get(id).overview)
	return Overview{Setup: setup, Live: live, Regions: v.state.RegionsOf(id), Advice: advice}, nil
}

// awaitOrg is awaitEdits for a view that has the organisation.
func (p *Publisher) awaitOrg(ctx context.Context, id store.OrgID) (*view, error) {
	v, err := p.awaitEdits(ctx)
	if err == nil && v.orgs.Get(id) == nil {
		return nil, store.ErrNotFound
	}
	return v, err
}

// awaitEdits returns a view that has every edit made before the call.
func (p *Publisher) awaitEdits(ctx context.Context) (*view, error) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	lastEdit, err := p.Store.LastEdit(ctx)
	if err != nil {
		return nil, err
	}
	for {
		v := p.view.Load()
		if v.state.Edits >= lastEdit {
			return v, nil
		}
		p.OnBehind()
		select {
		case <-v.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
