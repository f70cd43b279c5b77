package kuma

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

type maintenance struct {
	ID, IntervalDay, Duration                 number
	Title, Strategy, Cron, Timezone           string
	Active                                    flag
	StartDate, EndDate, LastStartDate         moment
	StartTime, EndTime, Weekdays, DaysOfMonth string
}

// moment is a reading of a clock, kept as if that were in UTC.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) error {
	text := textOf(data)
	if text == "" {
		return nil
	}
	// It has no error, since only what needs the date should be lost with it.
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		m.Time = at
	} else if at, err := config.ParseStart(text, time.UTC); err == nil {
		m.Time = at.Time().UTC()
	}
	return nil
}

func wallClock(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
}

func (c *converter) convertMaintenance() {
	for _, plan := range c.maintenances {
		if !plan.Active {
			continue
		}
		at := c.at(plan.Title)
		windows, err := c.windowsOf(plan)
		if err != nil {
			at.Drop("Maintenance, since %v.", err)
		}
		for _, l := range c.maintained {
			if m := c.byID[l.MonitorID]; m != nil && l.MaintenanceID == plan.ID {
				m.windows = append(m.windows, windows...)
				m.suspended = m.suspended || plan.Strategy == "manual"
			}
		}
	}
}

func (c *converter) windowsOf(plan *maintenance) ([]config.WindowSpec, error) {
	if plan.Strategy == "manual" {
		c.at(plan.Title).Remark("the fleets of a maintenance that has no end are `paused`; remove that when it is over")
		return nil, nil
	}
	zoneName := cmp.Or(plan.Timezone, "UTC")
	if zoneName == "SAME_AS_SERVER" {
		zoneName = cmp.Or(c.settings.ServerTimezone, "UTC")
	}
	zone, err := config.ParseZone(zoneName, nil)
	if err != nil {
		return nil, err
	}
	now := wallClock(c.now.In(zone))
	if !plan.EndDate.IsZero() && plan.EndDate.Before(now) {
		return nil, nil
	}
	windows, err := plan.windows(c.at(plan.Title), now, zone)
	for i := range windows {
		windows[i].Title = importer.OneLine(plan.Title, config.MaxTitle)
		windows[i].Zone = zoneName
	}
	return slices.DeleteFunc(windows, func(w config.WindowSpec) bool {
		importer.MakeLiteral(&w)
		mistake := importer.WindowMistake(w)
		if mistake != nil {
			c.at(plan.Title).Drop("Maintenance: %v", mistake)
		}
		return mistake != nil
	}), err
}

func (plan *maintenance) windows(at importer.Setting, now time.Time, zone *time.Location) ([]config.WindowSpec, error) {
	if plan.Strategy == "single" {
		return []config.WindowSpec{once(plan.StartDate.Time, plan.EndDate.Time, zone)}, nil
	}
	s, err := plan.schedule()
	if err != nil {
		return nil, err
	}
	if s.keep == nil && plan.EndDate.IsZero() && plan.StartDate.Before(now) {
		return []config.WindowSpec{{Cron: s.cron, Duration: config.Duration(config.FormatDuration(s.length))}}, nil
	}
	return plan.listWindows(at, s, now, zone)
}

func once(start, end time.Time, zone *time.Location) config.WindowSpec {
	local := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
	}
	return config.WindowSpec{
		Start:    strings.TrimSuffix(local(start).Format(time.DateTime), ":00"),
		Duration: config.Duration(config.FormatDuration(max(local(end).Sub(local(start)), 0))),
	}
}

// listWindows is for a schedule that cron alone cannot express. Recurring for ever would hide outages.
func (plan *maintenance) listWindows(at importer.Setting, s schedule, now time.Time, zone *time.Location) (
	windows []config.WindowSpec, err error,
) {
	const maxListed, maxTried = 24, 5000
	starts, err := fleet.ParseCron(s.cron)
	if err != nil {
		return nil, errors.New("its schedule is not five fields of standard cron")
	}
	start := slices.MaxFunc([]time.Time{now.Add(-s.length), plan.StartDate.Add(-time.Second)}, time.Time.Compare)
	last := cmp.Or(plan.EndDate.Time, now.AddDate(100, 0, 0))
	for tried := 0; tried < maxTried && len(windows) < maxListed; tried++ {
		start = starts.Next(start)
		if !start.Before(last) {
			return windows, nil
		}
		if s.keep == nil || s.keep(start) {
			windows = append(windows, once(start, start.Add(min(s.length, last.Sub(start))), zone))
		}
	}
	at.Remark("cron cannot express this maintenance, so only its next %d windows are listed", len(windows))
	return windows, nil
}
