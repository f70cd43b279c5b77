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
		began := fleet.At(time.Now())
		r.start()
		time.Sleep(4 * time.Minute)
		r.stop()
		rounds := map[fleet.ID]int{}
		for _, report := range r.reports() {
			if report.Round.Start < began {
				continue // it was joined late, and may have had no room after the window
			}
			rounds[report.Fleet]++
			if at := report.probedAt().Time(); at.Second() < 10 {
				t.Errorf("fleet %d was probed at %s, inside its window", report.Fleet, at)
			}
		}
		for _, f := range fleets {
			if rounds[f.ID] < 3 {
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
		// These are times since the round's start.
		joined, probed, delay time.Duration
	}{
		{name: "no window"},
		{name: "a window later in the round", windows: []fleet.Maintenance{once(time.Second, time.Minute)}},
		{name: "a window that covers the round", windows: []fleet.Maintenance{once(0, 2*time.Hour)}},
		{name: "a window that leaves no room", windows: []fleet.Maintenance{once(0, time.Hour-time.Second)}},
		{
			name: "a host's window", windows: []fleet.Maintenance{once(-time.Hour, time.Hour+70*time.Second, "a")},
			probed: 80 * time.Second, delay: 70 * time.Second,
		},
		{
			name: "a gap between two windows", windows: []fleet.Maintenance{
				once(0, 30*time.Second), once(40*time.Second, time.Hour),
			},
			probed: 35 * time.Second, delay: 30 * time.Second,
		},
		{
			name:    "a round joined inside a short window",
			windows: []fleet.Maintenance{once(time.Minute, 2*time.Minute)},
			joined:  2 * time.Minute, probed: 3 * time.Minute, delay: 3 * time.Minute,
		},
		{
			name: "a round joined inside a long window", windows: []fleet.Maintenance{once(time.Minute, 2*time.Hour)},
			joined: 2 * time.Minute, probed: 2 * time.Minute, delay: time.Minute,
		},
	}
	round := fleet.Round{Start: start, End: start.Add(time.Hour)}
	for _, test := range tests {
		f := &fleet.Fleet{Interval: time.Hour, Timeout: 10 * time.Second, Maintenance: test.windows}
		windows := f.Windows(round.Start, round.End)
		at := whenToProbe(f, windows, round, start.Add(test.joined))
		if delay := delayOf(windows, round, at); at.Sub(start) != test.probed || delay != test.delay {
			t.Errorf("%s: probed after %s with a delay of %s, want %s and %s", test.name, at.Sub(start), delay,
				test.probed, test.delay)
		}
	}
}

func TestAnotherOrganisationsEditPutsOffNoRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quick := every(time.Second, 1)
		s := newScheduler(&region{Options: newRig(t).options()})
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
