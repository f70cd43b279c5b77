package aggregator_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/manage"
	ft "ajar/test/fleettest"
)

func (r *rig) startWindow(length time.Duration, hosts ...string) {
	must(r.caller().StartMaintenance(r.t.Context(), manage.MaintenanceScope{Hosts: hosts}, "", length))
}

func (r *rig) endWindow(hosts ...string) {
	must(r.caller().EndMaintenance(r.t.Context(), manage.MaintenanceScope{Hosts: hosts}))
}

// leap lets time pass in one step, as a long round needs.
func (r *rig) leap(length time.Duration) {
	r.now = r.now.Add(length)
	r.poll()
	r.step()
}

// longRig starts at the beginning of a long round.
func longRig(t *testing.T, f *fleet.Fleet) *rig {
	length := f.Interval
	f.Interval = interval
	r := newRig(t, 1, f)
	r.edit(func() { f.Interval = length })
	r.leap(r.current().End.Sub(r.now))
	return r
}

// probe reports on the current round, and stays at its start.
func (r *rig) probe(faults ...ft.Fault) {
	r.upload(0, r.report(r.current(), r.sees(faults...)))
	r.step()
}

func (r *rig) longRounds(count int, faults ...ft.Fault) {
	for range count {
		r.probe(faults...)
		r.leap(r.current().End.Sub(r.now))
	}
}

func tenSecondsAMinute(hosts ...string) []fleet.Maintenance {
	return []fleet.Maintenance{{Cron: "* * * * *", Duration: 10 * time.Second, Hosts: hosts}}
}

func TestAWindowEachMinuteHidesNoOutageWhateverThePhase(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		hosts   []string
		subject timeline.Subject
		alarm   fleet.EventType
	}{
		{nil, timeline.Fleet, fleet.FleetDown},
		{[]string{"a"}, timeline.Host("a"), fleet.HostDown},
	} {
		t.Run(string(test.alarm), func(t *testing.T) {
			var configs []*fleet.Fleet
			for i := range 40 {
				configs = append(configs, ft.Fleet(fmt.Sprint(i), time.Minute, "a", "b", "c"))
				configs[i].Maintenance = tenSecondsAMinute(test.hosts...)
			}
			r := newRig(t, 1, configs...)
			r.leap(time.Minute)
			for range 3 {
				var reports []fleet.Report
				for _, f := range r.fleets {
					reports = append(reports, fleet.Report{Fleet: f.ID, Revision: 1, Round: f.RoundAt(r.now),
						Findings: r.sees(ft.Closed(test.hosts...))})
				}
				r.upload(0, reports...)
				r.leap(time.Minute)
			}
			others := func(e fleet.Event) bool { return e.Type != test.alarm }
			equal(t, "fleets that alerted after three rounds", len(slices.DeleteFunc(r.events(), others)), 40)
			for _, f := range r.a.Publisher.Page("").Fleets {
				u := f.Timeline.Uptime(test.subject, 0, f.Timeline.End())
				equal(t, "time down and set apart", fmt.Sprint(u.Down, u.Maintenance, u.Unknown), "2m30s 30s 0s")
			}
		})
	}
}

func TestADeployThatEndsBetweenProbesIsNoDowntime(t *testing.T) {
	t.Parallel()
	for name, hosts := range map[string][]string{"the fleet": nil, "a host": {"a"}} {
		t.Run(name, func(t *testing.T) {
			f := ft.Fleet("pair", time.Minute, "a", "b")
			f.DownAfter = 1
			r := longRig(t, f)
			r.longRounds(1)
			r.startWindow(time.Hour, hosts...)
			r.longRounds(1, ft.Closed(hosts...))
			r.probe(ft.Closed(hosts...))
			r.leap(15 * time.Second)
			r.endWindow(hosts...)
			r.leap(45 * time.Second)
			r.longRounds(2)
			r.expect("")
			u := r.uptime(timeline.Host("a"))
			equal(t, "time down, set apart and unknown", fmt.Sprint(u.Down, u.Maintenance, u.Unknown), "0s 1m15s 45s")
		})
	}
}

func TestAnOutageThatOutlastsItsWindowBeginsAtTheWindowsEnd(t *testing.T) {
	t.Parallel()
	r := longRig(t, ft.Fleet("web", time.Minute, "a"))
	r.startWindow(80 * time.Second)
	ends := r.now.Add(80 * time.Second)
	r.longRounds(3, ft.Closed())
	r.expect("")
	r.longRounds(1, ft.Closed())
	equal(t, "since", fleet.At(r.expect("fleet.down")[0].Data.Since), ends)
	r.longRounds(2)
	equal(t, "seconds down", r.expect("fleet.up")[0].Data.DownSeconds, 160)
	_, evidence, err := r.caller().Evidence(t.Context(), r.incidents()[0].ID)
	equal(t, "the evidence begins with the incident", err == nil && evidence[0].At == ends, true)
}

func TestWindowsThatEndEarlyAroundEveryProbeHideNoOutage(t *testing.T) {
	t.Parallel()
	r := longRig(t, ft.Fleet("web", time.Minute, "a"))
	for range 4 {
		r.startWindow(time.Hour)
		r.probe(ft.Closed())
		r.leap(10 * time.Second)
		r.endWindow()
		r.leap(50 * time.Second)
	}
	r.expect("fleet.down")
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 200*time.Second)
}

func TestWindowsThatEndEarlyHideNoLockedOutRegion(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, trio())
	for range 4 {
		r.startWindow(time.Hour)
		r.upload(0, r.report(r.current(), r.sees(ft.Closed())))
		r.upload(1, r.report(r.current(), r.sees()))
		r.wait(time.Second)
		r.endWindow()
		r.toNextRound()
	}
	r.expect("fleet.partial")
}

func TestPlanningAWindowInThePastExcusesNoLateReport(t *testing.T) {
	t.Parallel()
	for name, judged := range map[string]int{"in a new fleet": 0, "in an older one": 2} {
		t.Run(name, func(t *testing.T) {
			f := trio()
			r := newRig(t, 1, f)
			r.rounds(judged)
			began := r.now
			spool := r.gap(r.sees(ft.Closed()), r.sees(ft.Closed()), r.sees(), r.sees(), r.sees())
			r.edit(func() { f.Maintenance = []fleet.Maintenance{{Start: began, Duration: time.Hour}} })
			r.upload(0, spool...)
			r.wait(10 * time.Second)
			equal(t, "downtime", r.uptime(timeline.Fleet).Down, 2*interval)
		})
	}
}

func TestWindowsInsideAVeryLongRound(t *testing.T) {
	t.Parallel()
	f := ft.Fleet("daily", fleet.Day, "a")
	r := longRig(t, f)
	round := r.current()
	r.probe(ft.Closed())
	excused := func() time.Duration { return r.uptime(timeline.Fleet).Maintenance }

	r.leap(time.Hour)
	r.startWindow(3 * time.Hour)
	r.leap(time.Hour)
	equal(t, "set apart by hand", excused(), 3*time.Hour)
	r.endWindow()
	r.leap(time.Hour)
	equal(t, "after ending it early", excused(), time.Hour)

	// It began an hour ago, but a plan holds only from when it is saved.
	r.edit(func() { f.Maintenance = []fleet.Maintenance{{Start: r.now.Add(-time.Hour), Duration: 5 * time.Hour}} })
	equal(t, "with a planned window", excused(), 5*time.Hour)
	r.upload(0, fleet.Report{
		Fleet:    r.fleets[0].ID,
		Revision: r.fleets[0].Number - 1,
		Round:    round,
		Findings: r.sees(ft.Closed()),
	})
	r.restart()
	equal(t, "after a restart and a repeated report", excused(), 5*time.Hour)

	r.leap(2 * time.Hour)
	r.edit(func() { f.Maintenance = nil })
	equal(t, "after removing it halfway", excused(), 3*time.Hour)
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 21*time.Hour)
	r.expect("")
}

func TestAProbeThatWaitedForTheWindowsEndCountsAtOnce(t *testing.T) {
	t.Parallel()
	f := ft.Fleet("hourly", time.Hour, "a")
	f.DownAfter = 1
	r := longRig(t, f)
	r.startWindow(time.Minute)
	r.leap(2 * time.Minute)
	findings := r.sees(ft.Closed())
	findings.Delay = 2 * time.Minute
	r.upload(0, r.report(r.current(), findings))
	r.step()
	r.expect("fleet.down")
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 59*time.Minute)
}

func TestLateReportsCountEachRoundOnceUnderWindows(t *testing.T) {
	t.Parallel()
	for badRounds, want := range map[int]string{2: "", 3: "fleet.was_down"} {
		t.Run(fleet.Count(badRounds, "bad round"), func(t *testing.T) {
			f := ft.Fleet("web", time.Minute, "a")
			f.Maintenance = tenSecondsAMinute()
			r := longRig(t, f)
			r.longRounds(2)
			var spool []fleet.Report
			for i := range 7 {
				findings := r.sees()
				if i < badRounds {
					findings = r.sees(ft.Closed())
				}
				spool = append(spool, r.report(r.current(), findings))
				r.now = r.now.Add(time.Minute)
			}
			r.restart()
			r.upload(0, spool...)
			r.wait(10 * time.Second)
			r.expect(want)
			equal(t, "downtime", r.uptime(timeline.Fleet).Down, time.Duration(badRounds)*50*time.Second)
		})
	}
}

func TestATimerIsExcusedForExactlyItsWindow(t *testing.T) {
	t.Parallel()
	r := timerRig(t, fleet.Timer{Period: time.Minute, Grace: 30 * time.Second}) // rounds of 10 s
	r.checkIn()
	r.wait(61 * time.Second)
	r.startWindow(47 * time.Second)
	ends := r.now.Add(47 * time.Second)
	r.wait(46 * time.Second)
	r.expect("")
	r.wait(20 * time.Second)
	equal(t, "since", fleet.At(r.expect("fleet.down")[0].Data.Since), ends)
	equal(t, "time set apart", r.uptime(timeline.Fleet).Maintenance, 47*time.Second)
}

func TestAWindowsTimeDoesNotCountTowardsLosingSight(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	r.startWindow(10 * interval)
	r.rounds(12, ft.Blind())
	r.expect("")
	r.rounds(2, ft.Blind())
	r.expect("fleet.unknown")
}

func TestAHostsWindowDoesNotExcuseLosingSight(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	r.startWindow(time.Hour, "a")
	r.rounds(5, ft.Blind())
	r.expect("fleet.unknown")
}

func TestARecoveryInsideAWindowEndsTheIncident(t *testing.T) {
	t.Parallel()
	for kind, hosts := range map[string][]string{"fleet": nil, "host": {"a"}} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, 1, trio())
			r.rounds(3, ft.Closed(hosts...))
			r.expect(kind + ".down")
			r.startWindow(time.Hour, hosts...)
			r.rounds(2, ft.Closed(hosts...))
			recovered := r.now
			r.rounds(2)
			r.expect(kind + ".up")
			equal(t, "the incident's end", r.incidents()[0].End, recovered)
			r.rounds(5, ft.Closed(hosts...))
			r.expect("")
		})
	}
}

func TestEndingAFleetsWindowLeavesItsHostsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.startWindow(time.Hour, "a")
	r.startWindow(time.Hour)
	r.rounds(1)
	r.endWindow()
	r.rounds(5, ft.Closed("a"))
	r.expect("")
	equal(t, "the hosts of the window that is left",
		fmt.Sprint(len(r.shown().Maintenance), r.shown().Maintenance[0].Hosts), "1 [a]")
}

func TestOneOfSeveralWindowsEndsAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.startWindow(time.Hour, "a")
	r.startWindow(time.Hour, "a", "b")
	r.rounds(1)
	r.startWindow(time.Hour, "a", "b")
	must(r.caller().CancelMaintenance(t.Context(), r.shown().Maintenance[1].ID))
	r.step()
	left := r.shown().Maintenance
	equal(t, "the windows that are left", fmt.Sprint(len(left), left[0].Hosts, left[1].Start),
		fmt.Sprint(2, []string{"a"}, r.now))
}
