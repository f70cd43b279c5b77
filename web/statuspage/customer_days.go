package statuspage

import (
	"fmt"
	"html"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/timeline"
	"ajar/web/view"
)

// minShownGap keeps a restart of the monitor from marking a day. The coverage still counts it.
const minShownGap = 15 * time.Minute

// componentDay is one of a component's bars.
type componentDay struct {
	day
	// disruptions put each state but Operational into words, with its length.
	disruptions []string
}

func (d componentDay) worst() view.Tone { return d.portions()[0].tone }

func (r *customerRenderer) daysOf(c *customer.Component) []componentDay {
	periods := r.days()
	days := make([]componentDay, len(periods))
	for i, p := range periods {
		d := day{date: p.Date, Uptime: c.UptimeIn(p.Start, p.End)}
		if d.Unknown < minShownGap && d.Discounted == 0 && d.Known() > d.Unknown {
			d.Unknown = 0
		}
		days[i].day = d
		if d.length() > d.Up {
			days[i].disruptions = r.disruptions(c, p, d.Unknown)
		}
	}
	return days
}

func (r *customerRenderer) disruptions(c *customer.Component, p view.Period, unknown time.Duration) (lines []string) {
	spent := map[customer.State]time.Duration{}
	end := min(p.End, c.Until)
	for _, span := range c.History.Within(p.Start, end) {
		spent[span.State()] += min(span.End, end).Sub(max(span.Start, p.Start))
	}
	spent[customer.Unknown] = unknown
	for _, state := range customer.States {
		if state != customer.Operational && spent[state] > 0 {
			lines = append(lines, r.spent(r.lang.State(state), spent[state]))
		}
	}
	return lines
}

func (r *customerRenderer) spent(state string, length time.Duration) string {
	return r.text("uptime.spent", "state", state, "duration", r.lang.Duration(length))
}

// flagHeight is how far a day with downtime rises over the others, so that it does not rest on colour.
const flagHeight = 25

// bars draws the days as SVG. A run of quiet days is one rectangle, which the style cuts into bars.
func (r *customerRenderer) bars(days []componentDay) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg viewBox="0 %d %d %d" preserveAspectRatio="none" aria-hidden="true">`,
		-flagHeight, len(days), 100+flagHeight)
	for x := 0; x < len(days); {
		d := days[x]
		if len(d.disruptions) > 0 {
			r.drawDisruptedDay(&svg, x, d)
			x++
			continue
		}
		start := x
		for x < len(days) && len(days[x].disruptions) == 0 && days[x].monitored() == d.monitored() {
			x++
		}
		class := "before"
		if d.monitored() {
			class = string(view.Up)
		}
		fmt.Fprintf(&svg, `<rect class="%s" x="%d" width="%d" height="100"/>`, class, start, x-start)
	}
	return svg.String() + "</svg>"
}

// drawDisruptedDay gives the day's worst tone at least half of the bar, and the rest by time.
func (r *customerRenderer) drawDisruptedDay(svg *strings.Builder, x int, d componentDay) {
	top := 0
	if d.Down > 0 {
		top = -flagHeight
	}
	bottom := 100 - int(50*d.Up/d.length())
	fmt.Fprintf(svg, `<g><title>%s</title><rect class="%s" x="%d" y="%d" width="1" height="%d"/>`+
		`<rect class="up" x="%[3]d" y="%[6]d" width="1" height="%d"/></g>`,
		html.EscapeString(r.lang.Date(d.date)+"\n"+strings.Join(d.disruptions, "\n")),
		d.worst(), x, top, bottom-top, bottom, 100-bottom)
}

// figure is a component's uptime over its bars, and what it rests on if that is less than it seems.
// A component that is set by hand has no percentage.
func (r *customerRenderer) figure(c *customer.Component) (uptime, caveat string) {
	const window = historyDays * fleet.Day
	u := c.Uptime(window)
	switch {
	case !c.Measured:
		return "", r.text("uptime.by_hand")
	case u.Known() == 0:
		return "", ""
	}
	return r.text("uptime.figure", "percent", r.lang.Uptime(u)), r.caveat(c, u, window)
}

func (r *customerRenderer) caveat(c *customer.Component, u timeline.Uptime, window time.Duration) string {
	if u.Known() == 0 {
		return ""
	}
	var caveats []string
	if began := c.History[0].Start; began > c.Until.Add(-window) {
		caveats = append(caveats, r.text("uptime.since", "date", r.lang.Date(r.local(began))))
	}
	if gaps := r.gapNote(u); gaps != "" {
		caveats = append(caveats, gaps)
	}
	if u.Discounted > 0 {
		caveats = append(caveats, r.spent(r.text("status.discounted"), u.Discounted))
	}
	if u.Imported > 0 {
		caveats = append(caveats, r.importedNote(u))
	}
	return strings.Join(caveats, " · ")
}

func (r *customerRenderer) importedNote(u timeline.Uptime) string {
	return r.text("uptime.imported", "duration", r.lang.Duration(u.Imported))
}

// quietDay is what the script says of a day with no disruption.
func (r *customerRenderer) quietDay(c *customer.Component) string {
	if c.Measured {
		return r.text("uptime.no_downtime")
	}
	return r.text("uptime.no_incidents")
}
