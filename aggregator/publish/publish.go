// Package publish is the stage that turns the database's state into snapshots of pages, for
// visitors and members to read. Visitors cost the database nothing, so pages outlive it.
package publish

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/store"
	"ajar/store/mirror"
)

// Options are a Publisher's settings.
type Options struct {
	Store *store.Store
	// URL is where the public reaches this installation, with a final slash. It may be empty.
	URL string
	// Notice is a line for every status page to show.
	Notice string
	// Subscriptions lets visitors subscribe to the pages whose address is known.
	Subscriptions bool
	// Stale reports whether the database has been failing for long enough for pages to say so.
	Stale func() bool
	// OnBehind is called when a reader waits for a newer State. It must not block.
	OnBehind func()
}

// Publisher is the publish stage. Publish and Restore belong to one goroutine; the rest is safe for any.
type Publisher struct {
	Options
	view atomic.Pointer[view]

	// fleets holds what was last shown of each fleet, so that only what changed is built again.
	fleets map[fleet.ID]*shownFleet
}

// refreshInterval is how often figures move on when no round does it for them.
const refreshInterval = 10 * time.Second

// New returns a Publisher that has only an empty page for the operator.
func New(o Options, now fleet.Instant) *Publisher {
	p := &Publisher{Options: o, fleets: map[fleet.ID]*shownFleet{}}
	p.view.Store(&view{state: mirror.Empty(), replaced: make(chan struct{})})
	p.Publish(mirror.Empty(), now, 0)
	return p
}

// build is one call of Publish.
type build struct {
	last, next *view
	now        fleet.Instant
	delay      time.Duration
}

// Publish replaces the pages with those of a State. Delay is how long a verdict may take to
// get into the State once it has been reached, so that no round is taken for missed too soon.
func (p *Publisher) Publish(state *mirror.State, now fleet.Instant, delay time.Duration) {
	last := p.view.Load()
	next := &view{
		state:     state,
		pages:     make(map[string]*page, len(last.pages)),
		overviews: make(map[store.OrgID]*page, len(state.Orgs)),
		domains:   last.domains,
	}
	if state.Edition != last.state.Edition {
		next.domains = provedDomains(state)
		maps.DeleteFunc(p.fleets, func(id fleet.ID, _ *shownFleet) bool { return state.Fleets[id] == nil })
	}
	b := build{last: last, next: next, now: now, delay: delay}
	for _, org := range state.Orgs {
		p.publishOrg(b, org)
	}
	next.pages[""] = next.pages[store.OperatorSlug]
	if next.pages[""] == nil {
		next.pages[""] = newPage(&snapshot.Page{Site: fleet.Site{Title: "Status"}, At: now})
	}
	p.replaceView(next)
}

func (p *Publisher) replaceView(next *view) {
	next.replaced = make(chan struct{})
	close(p.view.Swap(next).replaced)
}

func provedDomains(state *mirror.State) map[string]string {
	domains := map[string]string{}
	for _, org := range state.Orgs {
		for _, page := range org.Pages {
			if page.Proved {
				domains[page.Domain] = page.Slug
			}
		}
	}
	return domains
}

func (p *Publisher) publishOrg(b build, org *mirror.Org) {
	fleets := make([]*snapshot.FleetStatus, len(org.Fleets))
	for i, id := range org.Fleets {
		fleets[i] = p.showFleet(b, b.next.state.Fleets[id])
	}
	overview := store.Page{Slug: org.Slug, Site: org.Pages[0].Site, Private: true}
	b.next.overviews[org.ID] = p.buildPage(b, org, overview, fleets, b.last.overviews[org.ID])
	for _, settings := range org.Pages {
		shown := fleets
		if len(settings.Fleets) > 0 {
			hidden := func(f *snapshot.FleetStatus) bool { return !settings.Shows(f.Config.Name) }
			shown = slices.DeleteFunc(slices.Clone(fleets), hidden)
		}
		b.next.pages[settings.Slug] = p.buildPage(b, org, settings, shown, b.last.pages[settings.Slug])
	}
}

// buildPage returns the last page, which may be nil, only if it still holds.
func (p *Publisher) buildPage(
	b build, org *mirror.Org, settings store.Page, fleets []*snapshot.FleetStatus, last *page,
) *page {
	edited := last == nil || org != b.last.state.Orgs[org.ID]
	if !edited && slices.Equal(fleets, last.fresh.Fleets) && b.now.Sub(last.fresh.At).Abs() < refreshInterval {
		return last
	}
	fresh := &snapshot.Page{
		Org:     org.ID,
		Slug:    settings.Slug,
		Site:    settings.Site,
		Private: settings.Private,
		At:      b.now,
		Notice:  p.Notice,
		Fleets:  fleets,
	}
	fresh.Site.URL = settings.Address(p.URL)
	fresh.Subscriptions = p.Subscriptions && fresh.Site.URL != "" && !settings.Private
	if edited {
		fresh.Incidents = shownIncidents(b.next.state, org, settings)
	} else {
		fresh.Incidents = last.fresh.Incidents
	}
	return newPage(fresh)
}

// shownIncidents leaves out those of the fleets that a page does not show.
func shownIncidents(state *mirror.State, org *mirror.Org, settings store.Page) []fleet.Incident {
	hidden := func(i fleet.Incident) bool {
		f := state.Fleets[i.Fleet]
		return i.Fleet != 0 && (f.Removed() || !settings.Shows(f.Fleet.Name))
	}
	if !slices.ContainsFunc(org.Incidents, hidden) {
		return org.Incidents
	}
	return slices.DeleteFunc(slices.Clone(org.Incidents), hidden)
}
