package statuspage

import (
	"slices"
	"strconv"
	"time"

	"ajar/fleet/customer"
	"ajar/fleet/timeline"
	"ajar/web/report"
	"ajar/web/respcache"
	"ajar/web/view"
)

// monthsAcross is how many months fit side by side on paper.
const monthsAcross = 6

func customerReportRoutes() []route {
	return []route{
		{path: "reports", forCustomers: (*customerRenderer).reports},
		{path: "reports/:period", forCustomers: (*customerRenderer).report},
		{path: "reports/range", forCustomers: (*customerRenderer).report, ranged: true},
		{path: "reports/range.csv", forCustomers: (*customerRenderer).report, ranged: true},
	}
}

func (r *customerRenderer) reports() (respcache.Content, error) {
	f := frame{title: r.text("page.reports"), section: "reports"}
	return r.html(f, customerReports(r, report.CustomersCalendar(r.Page)))
}

func (r *customerRenderer) report() (respcache.Content, error) {
	calendar := report.CustomersCalendar(r.Page)
	period, asCSV, err := r.period(calendar)
	if err != nil {
		return respcache.Content{}, r.explained(refusePeriod(err))
	}
	statement := report.NewStatement(r.Page, period)
	if asCSV {
		return csvContent(period, statement.CSV(r.zone, r.lang.IncidentTitle)), nil
	}
	f := reportFrame(r.labelled(r.text("report.title"), r.periodTitle(period)), period)
	return r.html(f, customerReport(r, statement, calendar))
}

// explained tells the visitor which dates there are.
func (r *customerRenderer) explained(refused *requestError) *requestError {
	c := report.CustomersCalendar(r.Page)
	refused.translated = &Notice{
		Heading: r.text("report.none"),
		Text:    r.text("report.none_text", "start", r.lang.Date(c.FirstDay()), "end", r.lang.Date(c.Today())),
	}
	return refused
}

func (r *customerRenderer) periodTitle(p report.Period) string {
	year := strconv.Itoa(p.Date.Year())
	switch {
	case p.Kind == report.Month:
		return r.lang.Month(p.Date)
	case p.Kind == report.Quarter:
		return r.text("report.quarter", "quarter", strconv.Itoa(p.Quarter()), "year", year)
	case p.Kind == report.Year:
		return r.text("report.year", "year", year)
	case p.Last.Equal(p.Date):
		return r.lang.Date(p.Date)
	}
	return r.text("feed.from_to", "start", r.lang.Date(p.Date), "end", r.lang.Date(p.Last))
}

// timeOrDash leaves a table's eye to the cells that hold any time.
func (r *customerRenderer) timeOrDash(d time.Duration) string {
	if d == 0 {
		return "–"
	}
	return r.lang.Duration(d)
}

// gapNote is the coverage of a figure that has gaps, and otherwise empty.
func (r *customerRenderer) gapNote(u timeline.Uptime) string {
	if u.Known() == 0 || u.Coverage() >= view.FullCoverage {
		return ""
	}
	return r.text("uptime.coverage", "percent", r.lang.Percent(u.Coverage()))
}

// shareOf says how much of an incident's downtime is the period's, if not all is.
func (r *customerRenderer) shareOf(i customer.Incident, p report.Period) string {
	all, _ := i.Downtime()
	within, _ := i.DowntimeIn(p.Start, p.End)
	if within == all {
		return ""
	}
	return r.text("report.within", "duration", r.lang.Duration(within))
}

func hasDiscounts(s report.Statement) bool {
	return slices.ContainsFunc(s.Lines, func(l report.Line) bool { return l.Uptime.Discounted > 0 })
}
