package statusjson

import (
	"math"
	"time"

	"ajar/client"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
)

// Window is a stretch of time, ending now, over which uptime is given.
type Window struct {
	Name string
	// Length is zero for all time, as snapshot.FleetStatus.Uptime takes it.
	Length time.Duration
}

// Windows are the keys of `uptime` and the values of a badge's ?window=, shortest first.
var Windows = []Window{
	{Name: "24h", Length: fleet.Day},
	{Name: "7d", Length: 7 * fleet.Day},
	{Name: "30d", Length: 30 * fleet.Day},
	{Name: "90d", Length: 90 * fleet.Day},
	{Name: "365d", Length: 365 * fleet.Day},
	{Name: "all"},
}

// budget is the downtime that the SLO allows over timeline.BudgetWindow.
type budget struct {
	SLO            float64 `json:"slo"`
	WindowDays     int     `json:"window_days"`
	AllowedSeconds int64   `json:"allowed_seconds"`
	SpentSeconds   int64   `json:"spent_seconds"`
	// LeftSeconds is negative once the budget is overspent.
	LeftSeconds int64 `json:"left_seconds"`
}

// Uptimes gives the figure for each of the Windows, by its name.
func Uptimes(f *snapshot.FleetStatus, subject timeline.Subject) map[string]client.Uptime {
	figures := make(map[string]client.Uptime, len(Windows))
	for _, window := range Windows {
		u := f.Uptime(subject, window.Length)
		figure := client.Uptime{Coverage: u.Coverage(), DownSeconds: u.DownSeconds()}
		if percent, known := u.Percent(); known {
			figure.Percent = &percent
		}
		figures[window.Name] = figure
	}
	return figures
}

// newBudget rounds against the fleet, as every figure does. It is nil without an SLO.
func newBudget(f *snapshot.FleetStatus) *budget {
	if f.Config.SLO == 0 {
		return nil
	}
	b := f.Timeline.Budget(f.Config.SLO, f.Until)
	return &budget{
		SLO:            f.Config.SLO,
		WindowDays:     int(timeline.BudgetWindow / fleet.Day),
		AllowedSeconds: int64(b.Allowed.Seconds()),
		SpentSeconds:   int64(math.Ceil(b.Spent.Seconds())),
		LeftSeconds:    int64(math.Floor(b.Left().Seconds())),
	}
}
