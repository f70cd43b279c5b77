// Package customer makes the customers' view of a page: components, and what customers would feel of them.
// A Page holds no fleet, host, provider, region, certificate or budget, so nothing made from one can show any.
package customer

import (
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
)

// Page is the customers' view of a snapshot. It never changes.
type Page struct {
	Slug string
	// Site lacks its components, which name fleets.
	Site fleet.Site
	// These are the snapshot's.
	At                                fleet.Instant
	Stale, Subscriptions, WithoutMail bool
	Notice                            string
	// Groups are in the order in which the page first names them, and Components in the order of Groups.
	Groups     []*Group
	Components []*Component
	// Incidents are newest first.
	Incidents []Incident
	// Windows are under way or to come, by start.
	Windows []Window
}

// Group is the components under one heading. Those with none are in groups with no title.
type Group struct {
	Title      string
	Components []*Component
}

// EmptyPage has only the page's look and settings, and so costs nothing to make.
func EmptyPage(from *snapshot.Page) *Page {
	p := &Page{
		Slug: from.Slug, Site: from.Site, At: from.At,
		Stale: from.Stale, Subscriptions: from.Subscriptions, WithoutMail: from.WithoutMail, Notice: from.Notice,
	}
	p.Site.Components = nil
	return p
}

// NewPage makes the view. The snapshot must have the fleets that its components name.
func NewPage(from *snapshot.Page) *Page {
	p := EmptyPage(from)
	sources := p.addComponents(from)
	manual := fleet.Without(from.Incidents, func(i fleet.Incident) bool { return !i.Manual })
	began := beginning(sources, manual, p.At)
	for _, s := range sources {
		s.measure(manual, began, p.At)
	}
	p.Incidents = published(incidentsOf(sources, from.Incidents), from)
	p.Windows = windowsOf(sources, p.At)
	return p
}

// addComponents fills in Groups and Components, and returns the components' sources in the same order.
func (p *Page) addComponents(from *snapshot.Page) (sources []*source) {
	byName := map[string]*snapshot.FleetStatus{}
	for _, f := range from.Fleets {
		byName[f.Config.Name] = f
	}
	sourceOf := map[*Component]*source{}
	for _, spec := range from.Site.Components {
		c := &Component{Name: spec.Name, Title: spec.Label(), Description: spec.Description}
		c.Measured = len(spec.Fleets) > 0
		s := &source{Component: c, needAny: spec.NeedAny, imported: from.Imported[spec.Name]}
		for _, name := range spec.Fleets {
			if f := byName[name]; f != nil {
				s.fleets = append(s.fleets, f)
			}
		}
		s.addPast(spec, from.Removed)
		sourceOf[c] = s
		group := p.groupFor(spec.Group)
		group.Components = append(group.Components, c)
	}
	for _, group := range p.Groups {
		for _, c := range group.Components {
			p.Components = append(p.Components, c)
			sources = append(sources, sourceOf[c])
		}
	}
	return sources
}

// groupFor finds or adds the group of the next component. One with no title stays in its place among the groups.
func (p *Page) groupFor(title string) *Group {
	for i, group := range p.Groups {
		if group.Title == title && (title != "" || i == len(p.Groups)-1) {
			return group
		}
	}
	p.Groups = append(p.Groups, &Group{Title: title})
	return p.Groups[len(p.Groups)-1]
}

// beginning is the page's first round, or its first incident by hand.
func beginning(sources []*source, manual []fleet.Incident, now fleet.Instant) fleet.Instant {
	began := now
	for _, s := range sources {
		if len(s.imported) > 0 {
			began = min(began, s.imported.End())
		}
		for _, f := range s.fleets {
			if len(f.Timeline) > 0 {
				began = min(began, f.Timeline.Start())
			}
		}
		for _, incident := range manual {
			if s.isNamedBy(incident) {
				began = min(began, incident.Start)
			}
		}
	}
	return began
}

// Component returns the one with that name, or nil.
func (p *Page) Component(name string) *Component {
	if i := slices.IndexFunc(p.Components, func(c *Component) bool { return c.Name == name }); i >= 0 {
		return p.Components[i]
	}
	return nil
}

// Whole sums up the group as one component, with the worst state of its own at each time.
// If some are measured, the others add only their incidents to its history.
func (g *Group) Whole() *Component {
	whole := &Component{Title: g.Title, State: Operational, Until: g.Components[0].Until}
	whole.Measured = slices.ContainsFunc(g.Components, func(c *Component) bool { return c.Measured })
	for _, c := range withSay(g.Components) {
		if c.State.WorseThan(whole.State) {
			whole.State = c.State
		}
	}
	var histories []History
	for _, c := range g.Components {
		whole.Until = min(whole.Until, c.Until)
		unmeasured := func(s Span) bool { return whole.Measured && !c.Measured && s.State() == Operational }
		histories = append(histories, fleet.Without(c.History, unmeasured))
	}
	whole.History = combine(histories, worst)
	return whole
}
