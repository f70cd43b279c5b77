package locale

import (
	"cmp"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/timeline"
)

// maxNamed is how many components a headline or a title names.
const maxNamed = 3

// Names lists components for a headline or a title, and counts those that it has no room for.
func (l *Language) Names(titles []string) string { return l.ShortList(titles, maxNamed) }

// State is like "Operational".
func (l *Language) State(s customer.State) string { return l.Text("state." + string(s)) }

// Status is like "Investigating".
func (l *Language) Status(s fleet.UpdateStatus) string { return l.Text("status." + string(s)) }

// Uptime is the percentage, or the words for having none.
func (l *Language) Uptime(u timeline.Uptime) string {
	if percent, known := u.Percent(); known {
		return l.Percent(percent)
	}
	return l.State(customer.Unknown)
}

// SiteTitle is the page's name.
func (l *Language) SiteTitle(site fleet.Site) string {
	return cmp.Or(site.Title, l.Text("page.status"))
}

// Headline is like "All systems operational" or "Signing in is unavailable". It speaks of the worst state.
func (l *Language) Headline(p *customer.Page) string { return l.Condition(p, p.State()) }

// Condition is a sentence that names the page's components in that state.
func (l *Language) Condition(p *customer.Page, state customer.State) string {
	in := p.In(state)
	switch {
	case state == customer.Operational && p.HasOpenIncident():
		return l.Text("headline.incident")
	case state == customer.Operational, len(in) == len(p.Components) && len(in) > 1:
		return l.Text("headline.all." + string(state))
	case len(in) > maxNamed:
		return l.Plural("headline.counted."+string(state), len(in))
	}
	return l.ComponentsAre(state, customer.Titles(in))
}

// ComponentsAre is like "API and Search are slow".
func (l *Language) ComponentsAre(state customer.State, titles []string) string {
	return l.Plural("headline.named."+string(state), len(titles), "names", l.Names(titles))
}

// IncidentTitle is what a person wrote, or else a title with no tense, which holds from start to end.
func (l *Language) IncidentTitle(i customer.Incident) string {
	switch {
	case i.Title != "":
		return i.Title
	case len(i.Affected) == 0:
		return l.Text("incident.untitled")
	}
	return l.Text("incident.outage", "names", l.Names(customer.Titles(i.Affected)))
}

// IncidentOutcome is the incident's downtime, with its remarks. It may be empty.
func (l *Language) IncidentOutcome(i customer.Incident) string {
	down, _ := i.Downtime()
	var downtime string
	switch {
	case i.Withdrawn():
		downtime = l.Text("incident.withdrawn")
	case down == 0:
	case i.Ending.Unwatched():
		downtime = l.Text("incident.unwatched", "duration", l.Duration(down))
	case i.Ongoing():
		downtime = l.Text("incident.down_so_far", "duration", l.Duration(down))
	default:
		downtime = l.Text("incident.was_down", "duration", l.Duration(down))
	}
	return l.Sentences(downtime, l.IncidentRemarks(i))
}

// IncidentRemarks says that an incident came back, or is discounted. It may be empty.
func (l *Language) IncidentRemarks(i customer.Incident) string {
	var flapping, discount, imported string
	if i.Flaps > 0 {
		flapping = l.Plural("incident.flapping", i.Flaps+1)
	}
	if i.Discount != nil {
		if _, discounted := i.Downtime(); discounted > 0 {
			discount = l.Text("incident.discounted", "duration", l.Duration(discounted))
		}
		discount = l.Sentences(discount, l.Text("incident.discount_reason", "reason", i.Discount.Reason))
	}
	if i.Imported != nil {
		imported = l.Text("incident.imported", "source", i.Imported.From)
	}
	return l.Sentences(flapping, discount, imported)
}

// WindowTitle is what a person wrote, or else "Scheduled maintenance".
func (l *Language) WindowTitle(w customer.Window) string {
	return cmp.Or(w.Title, l.Text("maintenance.untitled"))
}
