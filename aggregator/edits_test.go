package aggregator_test

import (
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	ft "ajar/test/fleettest"
)

func TestAShorterIntervalCutsTheLongRoundShort(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, ft.Fleet("slow", 10*time.Minute, "a"))
	r.upload(0, r.report(r.current(), r.sees(ft.Closed())))
	r.wait(time.Minute)
	r.edit(func() { r.config.Fleets[0].Interval = interval })
	r.rounds(3)
	r.skip(5 * time.Minute)
	r.rounds(3)
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, time.Minute)
	equal(t, "the outage is over", r.shown().Timeline.LastDown(timeline.Fleet) < r.now, true)
}

func TestAFleetBecomesATimerAndAFleetAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	underWay := r.report(r.current(), r.sees(ft.Closed()))
	r.upload(0, underWay)
	timer := everyMinute
	timer.Token = token
	r.edit(func() {
		r.config.Fleets[0] = &fleet.Fleet{
			Name:      "trio",
			Title:     "Trio",
			Timer:     &timer,
			Interval:  timer.Interval(),
			Need:      1,
			DownAfter: 1,
			UpAfter:   1,
		}
	})
	r.expect("")
	r.checkIn()
	r.checkIn()
	r.expect("")
	r.wait(70 * time.Second)
	r.expect("fleet.down")
	r.edit(func() { r.config.Fleets[0] = trio() })
	r.toNextRound()
	r.rounds(3)
	r.expect("fleet.up")
}

func TestAScheduleHoldsForWeeksAndFollowsItsEdits(t *testing.T) {
	t.Parallel()
	f := trio()
	f.Maintenance = []fleet.Maintenance{{Cron: "0 12 * * *", Duration: time.Hour}} // it is noon
	r := newRig(t, 1, f)
	for range 10 {
		r.rounds(4, ft.Closed())
		equal(t, "windows announced", len(r.shown().Maintenance), 8)
		r.skip(fleet.Day)
	}
	r.expect("")
	r.edit(func() { f.Maintenance[0].Cron = "0 4 * * *" })
	r.rounds(4, ft.Closed())
	r.expect("fleet.down")
}
