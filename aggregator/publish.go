package aggregator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"ajar/aggregator/snapshot"
	"ajar/aggregator/watch"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
)

// view is what a step leaves for requests to read. It never changes.
type view struct {
	orgs       map[store.OrgID]store.Org
	regions    []store.Region
	assignment wire.Assignment
	// pages are by slug, and the operator's is under "" too.
	pages map[string]*page
}

// page is a status page, and the same one marked as stale.
type page struct {
	fresh *snapshot.Page
	stale func() *snapshot.Page
}

// Page returns the status page with that slug, "" for the operator's, or nil.
func (a *Aggregator) Page(slug string) *snapshot.Page {
	switch p := a.view.Load().pages[slug]; {
	case p == nil:
		return nil
	case a.Stale():
		return p.stale()
	default:
		return p.fresh
	}
}

// publisher remembers what was last published, so that only what changed is built again.
type publisher struct {
	mirror  *mirror
	edits   int
	regions []string
	fleets  map[fleet.ID]shownFleet
}

type shownFleet struct {
	from  *fleetState
	shown *snapshot.Fleet
	// expires is when time alone may have changed it.
	expires fleet.Instant
}

// refreshEvery is how often figures move on when no round does it for them.
const refreshEvery = 10 * time.Second

func (a *Aggregator) publish(now fleet.Instant) {
	m, pub := a.mirror, &a.pages
	last := cmp.Or(a.view.Load(), &view{})
	next := &view{orgs: m.orgs, regions: m.regions, assignment: last.assignment, pages: map[string]*page{}}
	var regions []string
	for _, region := range m.regions {
		if region.Revoked == 0 {
			regions = append(regions, region.Name)
		}
	}
	edited := pub.mirror != m || pub.edits != m.edits
	if pub.mirror != m || !slices.Equal(regions, pub.regions) {
		pub.fleets = map[fleet.ID]shownFleet{}
	}
	pub.mirror, pub.edits, pub.regions = m, m.edits, regions
	if edited {
		next.assignment = m.assignment()
	}
	for _, org := range m.orgs {
		next.pages[org.Slug] = a.publishPage(org, last.pages[org.Slug], edited, now)
	}
	if operator, read := m.orgs[store.Operator]; read {
		next.pages[""] = next.pages[operator.Slug]
	} else {
		next.pages[""] = newPage(&snapshot.Page{Site: fleet.Site{Title: "Status"}, At: now})
	}
	a.view.Store(next)
}

func (a *Aggregator) publishPage(org store.Org, last *page, edited bool, now fleet.Instant) *page {
	ids := a.mirror.listed[org.ID]
	fleets := make([]*snapshot.Fleet, len(ids))
	for i, id := range ids {
		fleets[i] = a.showFleet(a.mirror.fleets[id], now)
	}
	fresh := &snapshot.Page{Org: int64(org.ID), Slug: org.Slug, Site: org.Site, At: now, Notice: a.Notice, Fleets: fleets,
		Subscriptions: a.Subscriptions && org.Site.URL != ""}
	switch {
	case edited || last == nil:
		fresh.Incidents = slices.DeleteFunc(slices.Clone(a.mirror.incidents[org.ID]), func(i fleet.Incident) bool {
			return i.Fleet != 0 && a.mirror.fleets[i.Fleet].Removed()
		})
	case slices.Equal(fleets, last.fresh.Fleets) && now.Sub(last.fresh.At).Abs() < refreshEvery:
		return last
	default:
		fresh.Incidents = last.fresh.Incidents
	}
	return newPage(fresh)
}

func newPage(fresh *snapshot.Page) *page {
	return &page{fresh: fresh, stale: sync.OnceValue(func() *snapshot.Page {
		stale := *fresh
		stale.Stale = true
		return &stale
	})}
}

// announcedAhead is how far ahead pages show maintenance, and mostWindows how much of it.
const announcedAhead, mostWindows = 7 * fleet.Day, 20

func (a *Aggregator) showFleet(state *fleetState, now fleet.Instant) *snapshot.Fleet {
	last := a.pages.fleets[state.ID]
	if last.from == state && now < last.expires && now >= last.expires.Add(-refreshEvery) {
		return last.shown
	}
	config, standing, expires := state.Fleet.Fleet, state.standing, now.Add(refreshEvery)
	// current reports whether the round after the one with that end is still within its deadline.
	current := func(end fleet.Instant) bool {
		lapses := end.Add(2 * config.Interval)
		if a.Fence() == 0 {
			lapses = lapses.Add(3 * tick) // the leaseholder's verdict takes a moment to get here
		}
		if now <= lapses {
			expires = min(expires, lapses+1)
		}
		return now <= lapses
	}
	shown := &snapshot.Fleet{ID: state.ID, Config: config, Verdict: state.verdict, Timeline: state.timeline, Until: now, Latency: state.latencySeries(now)}
	if round := standing.Round; round.End != 0 {
		shown.Checked = max(round.Start, min(state.Since, round.End))
		shown.Lapsed = !current(round.End) || round.Start > now.Add(2*watch.ClockSkew)
		if !shown.Lapsed {
			shown.State, shown.Until = state.verdict.State, min(now, state.timeline.End())
		}
	}
	for _, name := range a.pages.regions {
		shown.Regions = append(shown.Regions, snapshot.Region{Name: name, Reporting: current(standing.Reported[name])})
	}
	windows := state.windows(config, now, now.Add(announcedAhead))
	shown.Maintenance = windows[:min(len(windows), mostWindows)]
	for _, window := range shown.Maintenance {
		if expires = min(expires, window.End); window.Start > now {
			expires = min(expires, window.Start)
		}
	}
	a.pages.fleets[state.ID] = shownFleet{from: state, shown: shown, expires: expires}
	return shown
}

// assignment lists every current fleet, under a version that any aggregator would give it.
func (m *mirror) assignment() wire.Assignment {
	assignment := wire.Assignment{Installation: m.installation, Fleets: []fleet.Revision{}}
	hash := sha256.New()
	fmt.Fprint(hash, m.installation)
	for _, id := range slices.Sorted(maps.Keys(m.fleets)) {
		if state := m.fleets[id]; !state.Removed() {
			assignment.Fleets = append(assignment.Fleets, state.Revision)
			fmt.Fprintln(hash, id, state.Number, state.Since)
		}
	}
	assignment.Version = fmt.Sprintf(`"%x"`, hash.Sum(nil)[:12])
	return assignment
}
