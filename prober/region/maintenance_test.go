package region

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

func TestAWindowInStepWithTheRoundsIsNeverAllThatTheySee(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fleets []fleet.Revision
		for id := range fleet.ID(40) {
			f := every(time.Minute, id+1)
			f.Fleet.Maintenance = []fleet.Maintenance{{Cron: "* * * * *", Duration: 10 * time.Second}}
			fleets = append(fleets, f)
		}
		r := newRig(t, fleets...)
		r.start()
		time.Sleep(4 * time.Minute)
		r.stop()
		rounds := map[fleet.ID]int{}
		for _, report := range r.reports() {
			if report.Round.Start < fleet.At(time.Now().Add(-3*time.Minute)) {
				continue // joined late
			}
			rounds[report.Fleet]++
			if at := report.probedAt().Time(); at.Second() < 10 {
				t.Errorf("fleet %d was probed at %s, inside its window", report.Fleet, at)
			}
		}
		for _, f := range fleets {
			if rounds[f.ID] < 2 {
				t.Errorf("fleet %d had %d rounds", f.ID, rounds[f.ID])
			}
		}
	})
}

func TestARoundIsPutOffOnlyIfItOutlastsItsWindow(t *testing.T) {
	const start = fleet.Instant(1_800_000_000_000)
	once := func(from, length time.Duration, hosts ...string) fleet.Maintenance {
		return fleet.Maintenance{Start: start.Add(from), Duration: length, Hosts: hosts}
	}
	tests := []struct {
		name    string
		windows []fleet.Maintenance
		want    time.Duration
	}{
		{"no window", nil, 0},
		{"a window later in the round", []fleet.Maintenance{once(time.Second, time.Minute)}, 0},
		{"a window that covers the round", []fleet.Maintenance{once(0, 2*time.Hour)}, 0},
		{"a window that leaves no room", []fleet.Maintenance{once(0, time.Hour-time.Second)}, 0},
		{"a host's window", []fleet.Maintenance{once(-time.Hour, time.Hour+70*time.Second, "a")}, 80 * time.Second},
		{"a gap between two windows", []fleet.Maintenance{once(0, 30*time.Second), once(40*time.Second, time.Hour)}, 35 * time.Second},
	}
	for _, test := range tests {
		f := &fleet.Fleet{Interval: time.Hour, Timeout: 10 * time.Second, Maintenance: test.windows}
		if got := delayFor(f, fleet.Round{Start: start, End: start.Add(time.Hour)}); got != test.want {
			t.Errorf("%s: put off by %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAnotherOrganisationsEditPutsOffNoRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quick := every(time.Second, 1)
		s := newScheduler(&region{Options: newRig(t).options(), dir: &directory{path: t.TempDir()}})
		assignment := &wire.Assignment{Installation: "a", Fleets: []fleet.Revision{quick}}
		sleepInto(quick, 900*time.Millisecond)
		s.adopt(assignment)
		due := s.plans[0].due

		sleepInto(quick, time.Millisecond)
		for id := range fleet.ID(500) {
			added := every(time.Hour, id+2)
			added.Org = 2
			assignment.Fleets = append(assignment.Fleets, added)
		}
		s.adopt(assignment)
		if i := slices.IndexFunc(s.plans, func(p *plan) bool { return p.revision.ID == 1 }); s.plans[i].due != due {
			t.Errorf("the round was put off by %s", s.plans[i].due.Sub(due))
		}
	})
}
