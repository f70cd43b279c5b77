package aggregator_test

import (
	"fmt"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func paused(f *fleet.Fleet, is bool) *fleet.Fleet {
	f = new(*f)
	f.Paused = is
	return f
}

func (r *rig) setPaused(is bool) {
	r.edit(func() { r.config.Fleets[0] = paused(r.config.Fleets[0], is) })
}

// shares lists the first fleet's time so far: up, down, unknown, and how much of that was paused.
func (r *rig) shares() string {
	u := r.shown().Timeline.Uptime(timeline.Fleet, 0, r.now)
	return fmt.Sprint(u.Up, u.Down, u.Unknown, u.Paused)
}

func TestPausedTimeIsNeitherUpNorDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(5)
	r.rounds(2, ft.Closed())
	unheard := r.fleets[0]
	r.setPaused(true)
	equal(t, "the fleets to probe", len(r.fleets), 0)
	probe := func() {
		report := fleet.Report{Fleet: unheard.ID, Revision: unheard.Number, Round: unheard.RoundAt(r.now)}
		report.Findings = r.sees(ft.Closed())
		r.upload(0, report)
		r.wait(interval)
	}
	for range 5 {
		probe()
	}
	r.restart()
	r.wait(50 * time.Second)
	r.expect("")
	equal(t, "while it is paused", r.shares(), "10s 4s 1m0s 1m0s")
	equal(t, "its state", fmt.Sprint(r.shown().State, r.shown().Paused != 0), "unknown true")

	r.setPaused(false)
	equal(t, "the state before the first round", r.shown().State, fleet.Unknown)
	r.upload(0, fleet.Report{Fleet: unheard.ID, Revision: unheard.Number, Round: unheard.RoundAt(r.now - 1),
		Findings: r.sees()})
	r.rounds(1, ft.Closed()) // with the two before the pause, it would raise an alarm
	r.rounds(4)
	r.expect("")
	equal(t, "afterwards", r.shares(), "18s 6s 1m0s 1m0s")
	r.rounds(3, ft.Closed())
	r.expect("fleet.down")
}

func TestAPauseCutsALongRoundShort(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, ft.Fleet("slow", time.Minute, "a"))
	r.upload(0, r.report(r.current(), r.sees()))
	r.wait(10 * time.Second)
	r.setPaused(true)
	r.wait(20 * time.Second)
	r.setPaused(false)
	r.wait(20 * time.Second)
	equal(t, "its time", r.shares(), "10s 0s 40s 20s")
}

func TestAPauseThatTheJudgeSleptThroughStillEndsTheAlarms(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed())
	for _, is := range []bool{true, false} {
		r.config.Fleets[0] = paused(r.config.Fleets[0], is)
		must(r.db.ApplyFile(t.Context(), store.File{Config: r.config, Deliberate: true}, r.now))
		r.now = r.now.Add(interval)
	}
	r.step()
	equal(t, "the ending", r.expect("fleet.down fleet.up")[1].Data.Ending, fleet.EndPaused)
	equal(t, "its time", r.shares(), "0s 6s 4s 2s")
}

func TestAResumedTimerGetsAWholePeriod(t *testing.T) {
	t.Parallel()
	signal := func(r *rig, kind fleet.SignalKind) {
		equal(r.t, "a signal", r.a.Ingester.CheckIn(r.t.Context(), token, fleet.Signal{Kind: kind}), nil)
		r.wait(interval)
	}
	for name, meanwhile := range map[string][]fleet.SignalKind{
		"silent":           nil,
		"failed":           {fleet.SignalFailure},
		"started":          {fleet.SignalStart},
		"failed and fixed": {fleet.SignalFailure, fleet.SignalSuccess},
	} {
		t.Run(name, func(t *testing.T) {
			r := timerRig(t, everyMinute)
			r.checkIn()
			r.wait(70 * time.Second)
			r.setPaused(true)
			r.expect("fleet.down fleet.up")
			for _, kind := range meanwhile {
				signal(r, kind)
			}
			r.wait(2 * time.Minute)
			r.setPaused(false)
			r.wait(time.Minute)
			r.expect("")
			equal(t, "it leaves the headline alone", r.shown().AwaitsFirstCheckIn(), true)
			r.wait(10 * time.Second)
			r.expect("fleet.down")
		})
	}
}

func TestTheHeartbeatGoesOnWhenEveryFleetIsPaused(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.setPaused(true)
	for range 2 {
		r.wait(12 * time.Second)
		select {
		case <-r.a.Judged:
		default:
			t.Fatal("nothing vouched for the judge")
		}
	}
}
