package aggregator

import (
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/store"
)

// publisher remembers what was last published, so that only what changed is built again.
type publisher struct {
	mirror  *mirror
	regions []string
	fleets  map[fleet.ID]shownFleet
}

func (a *Aggregator) publish(now fleet.Instant) {
	m := a.mirror
	pub := &a.pages
	last := a.view.Load()
	next := *last
	next.seq = m.seq
	next.orgs = m.orgs
	next.regions = m.regions
	next.pages = make(map[string]*page, len(last.pages))
	next.overviews = make(map[store.OrgID]*page, len(m.orgs))
	regions := m.unrevoked()
	if pub.mirror != m || !slices.Equal(regions, pub.regions) {
		*pub = publisher{mirror: m, regions: regions, fleets: map[fleet.ID]shownFleet{}}
	}
	if m.relisted {
		next.directory = m.directory()
		maps.DeleteFunc(pub.fleets, func(id fleet.ID, _ shownFleet) bool { return m.fleets[id] == nil })
		maps.DeleteFunc(a.memos, func(id fleet.ID, _ *memo) bool { return m.fleets[id] == nil })
	}
	for _, org := range m.orgs {
		a.publishOrg(org, last, &next, now)
	}
	next.pages[""] = next.pages[store.OperatorSlug]
	if next.pages[""] == nil {
		next.pages[""] = newPage(&snapshot.Page{Site: fleet.Site{Title: "Status"}, At: now})
	}
	clear(m.edited)
	m.relisted = false
	a.replaceView(&next)
}

func (a *Aggregator) replaceView(next *view) {
	next.replaced = make(chan struct{})
	close(a.view.Swap(next).replaced)
}

func (a *Aggregator) publishOrg(org store.Org, last, next *view, now fleet.Instant) {
	ids := a.mirror.listed[org.ID]
	fleets := make([]*snapshot.Fleet, len(ids))
	for i, id := range ids {
		fleets[i] = a.showFleet(a.mirror.fleets[id], now)
	}
	overview := store.Page{Slug: org.Slug, Site: org.Pages[0].Site, Private: true}
	next.overviews[org.ID] = a.publishPage(org, overview, fleets, last.overviews[org.ID], now)
	for _, p := range org.Pages {
		shown := fleets
		if len(p.Fleets) > 0 {
			shown = slices.DeleteFunc(slices.Clone(fleets), func(f *snapshot.Fleet) bool { return !p.Shows(f.Config.Name) })
		}
		next.pages[p.Slug] = a.publishPage(org, p, shown, last.pages[p.Slug], now)
	}
}

func (a *Aggregator) publishPage(org store.Org, p store.Page, fleets []*snapshot.Fleet, last *page, now fleet.Instant) *page {
	edited := last == nil || a.mirror.edited[org.ID]
	if !edited && slices.Equal(fleets, last.fresh.Fleets) && now.Sub(last.fresh.At).Abs() < refreshEvery {
		return last
	}
	fresh := &snapshot.Page{Org: org.ID, Slug: p.Slug, Site: p.Site, Private: p.Private, At: now, Notice: a.Notice, Fleets: fleets}
	fresh.Site.URL = a.PageURL(p)
	fresh.Subscriptions = a.Subscriptions && fresh.Site.URL != "" && !p.Private
	if !edited {
		fresh.Incidents = last.fresh.Incidents
		return newPage(fresh)
	}
	hidden := func(i fleet.Incident) bool {
		state := a.mirror.fleets[i.Fleet]
		return i.Fleet != 0 && (state.Removed() || !p.Shows(state.Fleet.Fleet.Name))
	}
	fresh.Incidents = a.mirror.incidents[org.ID]
	if slices.ContainsFunc(fresh.Incidents, hidden) {
		fresh.Incidents = slices.DeleteFunc(slices.Clone(fresh.Incidents), hidden)
	}
	return newPage(fresh)
}

// PageURL is a page's public address, or empty if that is not known. Links in mail go there,
// so only the operator's file is believed about it.
func (a *Aggregator) PageURL(p store.Page) string {
	switch {
	case p.FromFile && p.Site.URL != "":
		return p.Site.URL
	case p.Proved && !p.Private:
		return "https://" + p.Domain + "/"
	case a.URL == "" || p.Slug == store.OperatorSlug:
		return a.URL
	}
	return a.URL + "s/" + p.Slug + "/"
}

// alertURL is the address of the first of an organisation's pages to show the fleet, or any for "".
func (a *Aggregator) alertURL(org store.OrgID, name string) string {
	for _, p := range a.mirror.orgs[org].Pages {
		if name == "" || p.Shows(name) {
			return a.PageURL(p)
		}
	}
	return ""
}
