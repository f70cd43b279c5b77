package fleet_test

import (
	"slices"
	"testing"
	"time"

	"ajar/fleet"
)

func TestRecurringWindows(t *testing.T) {
	tests := []struct {
		name, cron, zone, from string
		days                   int
		want                   []string
	}{
		{"local time holds across a clock change", "0 4 * * *", "Europe/Berlin", "2027-03-27", 2,
			[]string{"03-27 04:00 +0100", "03-28 04:00 +0200"}},
		{"a skipped time happens once, after the change", "30 2 * * *", "Europe/Berlin", "2027-03-28", 1,
			[]string{"03-28 03:30 +0200"}},
		{"also west of Greenwich", "30 2 * * *", "America/New_York", "2027-03-14", 1, []string{"03-14 03:30 -0400"}},
		{"a repeated time happens once", "30 1 * * *", "America/New_York", "2027-11-07", 1,
			[]string{"11-07 01:30 -0400"}},
		{"a missing midnight", "0 0 * * *", "America/Santiago", "2027-09-05", 1, []string{"09-05 01:00 -0300"}},
		{"a half-hour change", "0 9 * * *", "Australia/Lord_Howe", "2027-10-02", 1, []string{"10-03 09:00 +1100"}},
		{"Sunday may be 7", "0 4 * * 6-7", "UTC", "2027-01-01", 5, []string{"01-02 04:00 +0000", "01-03 04:00 +0000"}},
		{"a day and a weekday are either", "0 4 5 * MON", "", "2027-01-01", 6,
			[]string{"01-04 04:00 +0000", "01-05 04:00 +0000"}},
		{"a window that began before is found", "50 23 * * FRI", "UTC", "2027-01-02", 1, []string{"01-01 23:50 +0000"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := &fleet.Fleet{
				Maintenance: []fleet.Maintenance{{Cron: test.cron, Zone: test.zone, Duration: 20 * time.Minute}},
			}
			from, _ := time.Parse(time.DateOnly, test.from)
			var got []string
			for _, window := range f.Windows(fleet.At(from), fleet.At(from.AddDate(0, 0, test.days))) {
				start := window.Start.Time().In(fleet.Site{Zone: test.zone}.Location())
				got = append(got, start.Format("01-02 15:04 -0700"))
				if again := f.Windows(window.End-1, window.End); len(again) != 1 || again[0].Start != window.Start {
					t.Errorf("from inside, the window at %s is %v", got[len(got)-1], again)
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestSchedulesThatCannotWorkAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "TZ=", "TZ=UTC", "CRON_TZ=UTC 0 4 * * *", "0 0 30 2 *", ", * * * *", "@every -5s", "0 4 * *", "0 0 4 * * *",
	} {
		if _, err := fleet.ParseCron(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestAHostsWindowNeverCoversTheFleet(t *testing.T) {
	windows := fleet.Windows{{Hosts: []string{"a"}}}
	if !windows.Covers("a") || windows.Covers("b") || windows.Covers("") {
		t.Error("a window for host a must cover that host alone")
	}
	if whole := (fleet.Windows{{}}); !whole.Covers("") || !whole.Covers("b") {
		t.Error("a window for the fleet must cover it and its hosts")
	}
}

func TestATimerIsDueAtItsSchedulesNextTime(t *testing.T) {
	last := fleet.At(time.Date(2027, 2, 10, 12, 0, 0, 0, time.UTC))
	for cron, want := range map[string]string{
		"* * * * *": "2027-02-10 12:01", "0 3 * * *": "2027-02-11 02:00", "* * * 1 *": "2027-12-31 23:00",
		"30 2 28 3 *": "2027-03-28 01:30", "0 0 29 2 *": "2028-02-28 23:00",
	} {
		timer := fleet.Timer{Cron: cron, Zone: "Europe/Berlin", Grace: time.Minute}
		if got := timer.Due(last).Time().Format("2006-01-02 15:04"); got != want {
			t.Errorf("%q is due at %s UTC, want %s", cron, got, want)
		}
	}
}
