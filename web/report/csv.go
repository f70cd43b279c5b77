package report

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/web/view"
)

// row is one line of the single table, which holds fleets, their parts and incidents.
type row struct {
	kind, fleet, name                            string
	uptime, coverage, down, unknown, maintenance string
	slo, allowed, spent                          string
	start, end, cause, id                        string
}

// header is in the order of row.cells.
var header = []string{
	"kind", "fleet", "name",
	"uptime_percent", "coverage_percent", "down_seconds", "unknown_seconds", "maintenance_seconds",
	"slo_percent", "budget_seconds", "budget_spent_percent",
	"start", "end", "cause", "incident",
}

func (r row) cells() []string {
	cells := []string{
		r.kind, r.fleet, r.name,
		r.uptime, r.coverage, r.down, r.unknown, r.maintenance,
		r.slo, r.allowed, r.spent,
		r.start, r.end, r.cause, r.id,
	}
	for i, cell := range cells {
		// A spreadsheet runs a cell that starts like a formula, even after white space.
		if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
			cells[i] = "'" + cell
		}
	}
	return cells
}

// CSV writes the report, with its times in the page's zone.
func (r Report) CSV(zone *time.Location) []byte {
	stamp := func(at fleet.Instant) string { return at.Time().In(zone).Format(time.RFC3339) }
	rows := [][]string{header}
	for _, f := range r.Fleets {
		start := max(r.Start, f.Of.Timeline.Start())
		for _, line := range fleetRows(f) {
			line.fleet = f.Of.Config.Name
			line.start = stamp(start)
			line.end = stamp(max(start, min(r.End, f.Of.Until)))
			rows = append(rows, line.cells())
		}
	}
	for _, i := range r.Incidents {
		line := row{kind: "incident", name: i.Title, start: stamp(i.Start), cause: i.Cause, id: i.ID}
		if i.Of != nil {
			line.fleet = i.Of.Config.Name
			line.down = seconds(i.MeasuredIn(r.Period).Down)
		}
		if !i.Ongoing() {
			line.end = stamp(i.End)
		}
		if i.Withdrawn() {
			line.cause = i.Summary()
		}
		rows = append(rows, line.cells())
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer cannot fail
	return out.Bytes()
}

func fleetRows(f FleetMonth) []row {
	whole := uptimeRow("fleet", view.Title(f.Of), f.Uptime)
	if f.Budget != nil {
		whole.slo = number(f.Of.Config.SLO)
		whole.allowed = number(f.Budget.Allowed.Seconds())
	}
	if spent, ok := f.SpentPercent(); ok {
		whole.spent = number(spent)
	}
	rows := []row{whole}
	for _, part := range f.Parts {
		rows = append(rows, uptimeRow(part.Kind, part.Name, part.Uptime))
	}
	return rows
}

func uptimeRow(kind, name string, u timeline.Uptime) row {
	r := row{
		kind: kind, name: name, coverage: number(u.Coverage()),
		down: seconds(u.Down), unknown: seconds(u.Unknown), maintenance: seconds(u.Maintenance),
	}
	if percent, known := u.Percent(); known {
		r.uptime = number(percent)
	}
	return r
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// seconds rounds up, so that it is zero only for no time at all.
func seconds(d time.Duration) string {
	return strconv.FormatInt(int64((d+time.Second-1)/time.Second), 10)
}
