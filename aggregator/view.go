package aggregator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
)

// view is what a step leaves for requests to read. It never changes.
type view struct {
	seq     store.Seq
	orgs    map[store.OrgID]store.Org
	regions []store.Region
	// pages are by slug, and the operator's is under "" too.
	pages map[string]*page
	// overviews show each organisation all that it has.
	overviews map[store.OrgID]*page
	directory
	// replaced closes when the next view is published.
	replaced chan struct{}
}

// directory is the part of a view that changes only when somebody edits something.
type directory struct {
	assignment wire.Assignment
	fleets     map[fleet.ID]store.Fleet
	// domains holds the slug of the page at each proved domain, and pings the timer with each token.
	domains map[string]string
	pings   map[string]fleet.ID
	givenUp map[string]bool
}

func (m *mirror) directory() directory {
	d := directory{assignment: wire.Assignment{Installation: m.installation, Fleets: []fleet.Revision{}},
		fleets: map[fleet.ID]store.Fleet{}, domains: provedDomains(m.orgs), pings: map[string]fleet.ID{}, givenUp: m.givenUp}
	// Any aggregator gives the same fleets the same version.
	hash := sha256.New()
	fmt.Fprint(hash, m.installation)
	for _, id := range slices.Sorted(maps.Keys(m.fleets)) {
		switch f := m.fleets[id].Fleet; {
		case f.Removed():
		case f.Fleet.Timer != nil:
			d.fleets[id] = f
			d.pings[f.Ping] = id
		default:
			f.DoorQuota = m.orgs[f.Org].Quota.Doors
			d.fleets[id] = f
			d.assignment.Fleets = append(d.assignment.Fleets, f.Revision)
			fmt.Fprintln(hash, id, f.Number, f.Since, f.DoorQuota, f.Digest)
		}
	}
	d.assignment.Version = fmt.Sprintf(`"%x"`, hash.Sum(nil)[:12])
	return d
}

func provedDomains(orgs map[store.OrgID]store.Org) map[string]string {
	domains := map[string]string{}
	for _, org := range orgs {
		for _, p := range org.Pages {
			if p.Proved {
				domains[p.Domain] = p.Slug
			}
		}
	}
	return domains
}

// page is a status page, and the same one marked as stale.
type page struct {
	fresh *snapshot.Page
	stale func() *snapshot.Page
}

func newPage(fresh *snapshot.Page) *page {
	return &page{fresh: fresh, stale: sync.OnceValue(func() *snapshot.Page {
		stale := *fresh
		stale.Stale = true
		return &stale
	})}
}

func (a *Aggregator) current(p *page) *snapshot.Page {
	switch {
	case p == nil:
		return nil
	case a.Stale():
		return p.stale()
	}
	return p.fresh
}

// Page returns the status page with that slug, "" for the operator's, or nil.
// It is for the caller to keep a private one from the public.
func (a *Aggregator) Page(slug string) *snapshot.Page { return a.current(a.view.Load().pages[slug]) }

// PublicSite returns the settings of the page with that slug, if it exists and is public.
func (a *Aggregator) PublicSite(slug string) (fleet.Site, bool) {
	page := a.Page(slug)
	if page == nil || page.Private {
		return fleet.Site{}, false
	}
	return page.Site, true
}

// PageAt returns the slug of the page that has proved a domain to be its own.
func (a *Aggregator) PageAt(domain string) (slug string, found bool) {
	slug, found = a.view.Load().domains[domain]
	return slug, found
}

// GivenUp reports whether a domain was once a page's. Its name may still lead here.
func (a *Aggregator) GivenUp(domain string) bool {
	givenUp := a.view.Load().givenUp
	return len(givenUp) > 0 && givenUp[store.HashToken(domain)]
}

func withReservations(old map[string]bool, changed []store.Reservation) map[string]bool {
	givenUp := make(map[string]bool, len(old)+len(changed))
	maps.Copy(givenUp, old)
	for _, r := range changed {
		givenUp[r.Digest] = r.Reserved
	}
	return givenUp
}

// Overview is all that an organisation has, at one moment.
type Overview struct {
	store.Setup
	// Live has every fleet, in the order of Setup.Fleets, and every incident.
	Live    *snapshot.Page
	Regions []store.Region
}

// syncTimeout is the longest that a reader waits for this aggregator to catch up.
const syncTimeout = 2 * time.Second

// Overview shows an organisation with every edit made so far, through whichever aggregator.
// It fails with store.ErrNotFound for one that does not exist.
func (a *Aggregator) Overview(ctx context.Context, id store.OrgID) (Overview, error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	edited, err := a.Store.LastEdit(ctx)
	v := a.view.Load()
	for ; err == nil && v.seq < edited; v = a.view.Load() {
		a.nudge()
		select {
		case <-v.replaced:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return Overview{}, err
	}
	if v.overviews[id] == nil {
		return Overview{}, store.ErrNotFound
	}
	o := Overview{Setup: store.Setup{Org: v.orgs[id]}, Live: a.current(v.overviews[id]), Regions: v.regions}
	o.Fleets = make([]store.Fleet, len(o.Live.Fleets))
	for i, f := range o.Live.Fleets {
		o.Fleets[i] = v.fleets[f.ID]
	}
	return o, nil
}
