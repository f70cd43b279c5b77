// Package report sums up one calendar month of a page.
package report

import (
	"math"
	"slices"

	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
	"ajar/web/view"
)

// NameLayout writes a month as its address has it.
const NameLayout = "2006-01"

// Report is a month's uptime, budgets and incidents.
type Report struct {
	view.Period
	// Running means that the month is not over, and the figures stop at the page's moment.
	Running bool
	// Fleets are those that were monitored in the month.
	Fleets []FleetMonth
	// Incidents are oldest first. One that spans two months is in both.
	Incidents []view.Incident
}

// FleetMonth is one fleet's month.
type FleetMonth struct {
	Of     *snapshot.FleetStatus
	Uptime timeline.Uptime
	// Budget is that of the whole month, and nil without an SLO.
	Budget *timeline.Budget
	Parts  []Part
}

// Part is one host's or protocol's month.
type Part struct {
	view.Part
	Uptime timeline.Uptime
}

// Months lists the months since the page's first round or incident, newest first.
func Months(page *snapshot.Page) []view.Period {
	began := page.At
	zone := page.Site.Location()
	for _, f := range page.Fleets {
		if len(f.Timeline) > 0 {
			began = min(began, f.Timeline.Start())
		}
	}
	for _, incident := range page.Incidents {
		began = min(began, incident.Start)
	}
	var months []view.Period
	month := view.Month(view.DateOf(page.At, zone), zone)
	for month.End > began {
		months = append(months, month)
		month = view.Month(month.Date.AddDate(0, -1, 0), zone)
	}
	return months
}

// New makes the report for one of Months.
func New(page *snapshot.Page, month view.Period) Report {
	r := Report{Period: month, Running: page.At < month.End}
	r.Incidents = view.Incidents(page, math.MaxInt, month.Overlaps)
	slices.Reverse(r.Incidents)
	for _, f := range page.Fleets {
		if len(f.Timeline) > 0 && f.Timeline.Start() < month.End {
			r.Fleets = append(r.Fleets, newFleetMonth(f, month))
		}
	}
	return r
}

func newFleetMonth(f *snapshot.FleetStatus, month view.Period) FleetMonth {
	m := FleetMonth{Of: f, Uptime: month.Uptime(f, timeline.Fleet)}
	if f.Config.SLO > 0 {
		m.Budget = new(timeline.NewBudget(f.Config.SLO, month.End.Sub(month.Start), m.Uptime))
	}
	for _, part := range month.Parts(f) {
		m.Parts = append(m.Parts, Part{Part: part, Uptime: month.Uptime(f, part.Subject)})
	}
	return m
}

// SpentPercent is the share of the budget that is gone, rounded up to a tenth.
// There is none if the SLO allows no downtime.
func (f FleetMonth) SpentPercent() (percent float64, ok bool) {
	if f.Budget == nil || f.Budget.Allowed <= 0 {
		return 0, false
	}
	allowed := f.Budget.Allowed.Milliseconds()
	return float64((f.Budget.Spent.Milliseconds()*1000+allowed-1)/allowed) / 10, true
}

// CountIncidents counts the incidents that a month's report would list.
func CountIncidents(page *snapshot.Page, month view.Period) int {
	return len(xslices.Filter(page.Incidents, month.Overlaps))
}
