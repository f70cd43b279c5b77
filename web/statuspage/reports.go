package statuspage

import (
	"slices"
	"strings"

	"ajar/fleet/timeline"
	"ajar/web/report"
	"ajar/web/respcache"
	"ajar/web/view"
)

func (r *rendering) reports() (respcache.Content, error) {
	return r.html(frame{title: "Monthly reports", section: "reports", live: true}, reportsPage(r, report.Months(r.Page)))
}

// report serves both 2027-01 and 2027-01.csv, which the router cannot tell apart.
func (r *rendering) report() (respcache.Content, error) {
	name, asCSV := strings.CutSuffix(r.params[0], ".csv")
	months := report.Months(r.Page)
	i := slices.IndexFunc(months, func(month view.Period) bool { return monthName(month) == name })
	if i < 0 {
		return respcache.Content{}, notFound("This page has no report for that month. Months are written like 2027-01.")
	}
	account := report.New(r.Page, months[i])
	if asCSV {
		content := openContent("text/csv; charset=utf-8", account.CSV(r.zone))
		content.Header.Set("Content-Disposition", `attachment; filename="uptime-`+name+`.csv"`)
		return content, nil
	}
	f := frame{title: "Report for " + months[i].Date.Format(monthLayout), section: "reports", live: true}
	return r.html(f, reportPage(r, account, months[:i], months[i+1:]))
}

func monthName(month view.Period) string { return month.Date.Format(report.NameLayout) }

func reportPath(month view.Period) string { return "reports/" + monthName(month) }

func budgetSpent(f report.Fleet) fact {
	spent := fact{value: view.Capital(lasting(f.Budget.Spent)), note: "of " + lasting(f.Budget.Allowed) + " allowed"}
	if percent, ok := f.SpentPercent(); ok {
		spent.value = timeline.FormatPercent(percent)
	}
	return spent
}

// objective gives no verdict of "met" on a month that is still running or has no data.
func objective(account report.Report, f report.Fleet) fact {
	promise := fact{value: timeline.FormatPercent(f.Of.Config.SLO)}
	percent, known := f.Uptime.Percent()
	switch {
	case f.Budget.Left() < 0 || !account.Running && known && percent < f.Of.Config.SLO:
		promise.note = "missed"
	case !account.Running && known:
		promise.note = "met"
	}
	return promise
}
