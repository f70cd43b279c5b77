package statuspage

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/internal/xslices"
	"ajar/web/respcache"
	"ajar/web/view"
)

// maxComponentIncidents bounds the past incidents on a component's page.
const maxComponentIncidents = 20

// componentDetail is a component's page.
type componentDetail struct {
	*customer.Component
	headline string
	days     []componentDay
	// disrupted are newest first.
	disrupted       []componentDay
	figures         []windowFigure
	incidents, past []customer.Incident
}

// windowFigure is the uptime of one length of time.
type windowFigure struct{ label, percent, caveat string }

func (r *customerRenderer) componentPage() (respcache.Content, error) {
	c := r.Component(r.params[0])
	if c == nil {
		return respcache.Content{}, errNoRoute
	}
	d := componentDetail{Component: c, headline: r.lang.ComponentsAre(c.State, []string{c.Title}), days: r.daysOf(c)}
	d.disrupted = xslices.Filter(d.days, func(day componentDay) bool { return len(day.disruptions) > 0 })
	slices.Reverse(d.disrupted)
	d.incidents = xslices.Filter(r.Incidents, func(i customer.Incident) bool { return i.Concerns(c) })
	d.past, _ = splitAt(xslices.Filter(d.incidents, hasEnded), maxComponentIncidents)
	if c.Measured {
		for _, days := range []int{1, 7, 30, historyDays} {
			d.figures = append(d.figures, r.windowFigure(c, days))
		}
	}
	return r.html(frame{title: c.Title, tone: view.ToneOfService(c.State)}, customerComponent(r, d))
}

func (r *customerRenderer) windowFigure(c *customer.Component, days int) windowFigure {
	window := time.Duration(days) * fleet.Day
	u := c.Uptime(window)
	label := r.lang.Plural("uptime.last_days", days)
	if days == 1 {
		label = r.text("uptime.last_day")
	}
	return windowFigure{label: label, percent: r.lang.Uptime(u), caveat: r.caveat(c, u, window)}
}
