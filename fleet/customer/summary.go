package customer

import (
	"math"
	"slices"
	"time"

	"ajar/fleet"
)

// State is the one that heads the page: the worst of its components', though any known trouble
// goes before Unknown, since it tells a visitor more.
func (p *Page) State() State {
	for _, state := range []State{Down, Partial, Degraded, Flaky, Slow, Unknown, Maintenance} {
		if len(p.In(state)) > 0 {
			return state
		}
	}
	return Operational
}

// In lists the components that the headline names for that state.
func (p *Page) In(state State) []*Component {
	return fleet.Without(withSay(p.Components), func(c *Component) bool { return c.State != state })
}

// withSay leaves out new timers, which may not be due for a month, unless there is nothing else.
func withSay(components []*Component) []*Component {
	if others := fleet.Without(components, func(c *Component) bool { return c.isNew }); len(others) > 0 {
		return others
	}
	return components
}

// HasOpenIncident reports whether any incident is still open.
func (p *Page) HasOpenIncident() bool { return slices.ContainsFunc(p.Incidents, Incident.Ongoing) }

// Titles lists the components' titles.
func Titles(components []*Component) []string {
	titles := make([]string, len(components))
	for i, c := range components {
		titles[i] = c.Title
	}
	return titles
}

// Downtime is DowntimeIn for the whole incident.
func (i Incident) Downtime() (down, discounted time.Duration) { return i.DowntimeIn(0, math.MaxInt64) }

// Concerns reports whether the incident is about the component, or about the whole page.
func (i Incident) Concerns(c *Component) bool {
	return len(i.Affected) == 0 || slices.Contains(i.Affected, c)
}
