package aggregator_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"ajar/aggregator/ingest"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
)

const token = "Nightly-Backup-0123"

var success = fleet.Signal{Kind: fleet.SignalSuccess}

func timerRig(t *testing.T, timer fleet.Timer) *rig {
	timer.Token = token
	return newRig(t, 1, &fleet.Fleet{
		Name:      "backup",
		Title:     "Backup",
		Timer:     &timer,
		Interval:  timer.Interval(),
		Need:      1,
		DownAfter: 1,
		UpAfter:   1,
	})
}

func (r *rig) checkIn() {
	equal(r.t, "checking in", r.a.Ingester.CheckIn(r.t.Context(), token, success), nil)
	r.wait(interval)
}

var everyMinute = fleet.Timer{Period: time.Minute, Grace: 6 * time.Second}

func TestATimerAlertsAndEarnsUptimeAsAFleetDoes(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	equal(t, "fleets for the probers", len(r.fleets), 0)
	equal(t, "state before any check-in", r.shown().State, fleet.Unknown)
	for range 3 {
		r.checkIn()
		r.wait(time.Minute)
	}
	r.expect("")
	equal(t, "state", r.shown().State, fleet.Up)
	r.wait(36 * time.Second)
	equal(t, "summary", r.expect("fleet.down")[0].Data.Summary, "Backup has missed its check-in.")
	r.checkIn()
	equal(t, "seconds down", r.expect("fleet.up")[0].Data.DownSeconds, 32)
	equal(t, "incidents and their cause", fmt.Sprint(len(r.incidents()), " ", r.incidents()[0].Cause),
		"1 A check-in was missed.")
	equal(t, "an unknown token",
		errors.Is(r.a.Ingester.CheckIn(t.Context(), "other", success), ingest.ErrNoTimer), true)
}

func TestATimerThatNeverChecksInGoesDown(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.wait(64 * time.Second)
	r.expect("")
	r.wait(6 * time.Second)
	equal(t, "the note", r.expect("fleet.down")[0].Data.Notes[0], "It has never checked in.")
}

func TestAjarsOwnDowntimeIsNotCountedAgainstATimer(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	r.skip(5 * time.Minute)
	r.wait(time.Minute)
	r.expect("")
	equal(t, "state and downtime", fmt.Sprint(r.shown().State, r.uptime(timeline.Fleet).Down), "unknown 0s")
	r.wait(10 * time.Second)
	r.expect("fleet.down")

	r.skip(5 * time.Minute)
	r.wait(interval)
	equal(t, "a timer that was down already", r.shown().State, fleet.Down)
}

func TestARestartFarFromItsTimeExcusesNothing(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	r.skip(10 * time.Second)
	r.wait(58 * time.Second)
	r.expect("fleet.down")
}

func TestACronTimerExpectsItsNextRun(t *testing.T) {
	t.Parallel()
	// it is 13:00 there
	r := timerRig(t, fleet.Timer{Cron: "*/2 13 * * *", Zone: "Europe/Berlin", Grace: 6 * time.Second})
	r.wait(118 * time.Second)
	r.checkIn() // the job's clock is two seconds fast
	equal(t, "due", r.shown().Due.Time().Format(time.TimeOnly), "12:04:00")
	r.wait(124 * time.Second)
	r.expect("")
	r.wait(6 * time.Second)
	r.expect("fleet.down")
}

func TestCheckInsOutliveTheDatabaseAndARestart(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	r.wait(50 * time.Second)
	r.db.Close()
	r.now = r.now.Add(10 * time.Second)
	checkedIn := r.now
	equal(t, "checking in with no database", r.a.Ingester.CheckIn(t.Context(), token, success), nil)

	r.open()
	r.restart()
	r.wait(30 * time.Second)
	r.expect("")
	equal(t, "state and last check-in", fmt.Sprint(r.shown().State, r.shown().CheckedIn),
		fmt.Sprint(fleet.Up, checkedIn))
}

func TestANewScheduleIsNotHeldAgainstThePast(t *testing.T) {
	t.Parallel()
	r := timerRig(t, fleet.Timer{Period: time.Hour, Grace: 6 * time.Second})
	r.checkIn()
	r.wait(2 * time.Minute)
	r.edit(func() { r.config.Fleets[0].Timer.Period = time.Minute })
	r.wait(time.Minute)
	r.expect("")
	r.wait(10 * time.Second)
	r.expect("fleet.down")
}

func TestACheckInThatWasTurnedAwayIsNotMissed(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	r.db.Close()
	r.a = r.newAggregator("first") // with no snapshot, it knows no token
	for range 40 {
		r.now = r.now.Add(interval)
		equal(t, "a step and a check-in fail", r.a.Step(t.Context()) != nil &&
			r.a.Ingester.CheckIn(t.Context(), token, success) != nil, true)
	}
	closed := r.db
	r.open()
	*closed = *r.db // the running aggregator gets its database back
	r.step()
	r.wait(30 * time.Second)
	r.expect("")
}

func TestEachOfACrowdOfCheckInsIsStoredWhenItIsAnswered(t *testing.T) {
	t.Parallel()
	var timers []*fleet.Fleet
	for i := range 50 {
		timer := everyMinute
		timer.Token = fmt.Sprint(token, i)
		timers = append(timers, &fleet.Fleet{
			Name:      fmt.Sprint("job", i),
			Timer:     &timer,
			Interval:  timer.Interval(),
			Need:      1,
			DownAfter: 1,
			UpAfter:   1,
		})
	}
	r := newRig(t, 1, timers...)
	var crowd sync.WaitGroup
	for _, f := range slices.Repeat(r.a.Publisher.Page("").Fleets, 4) {
		crowd.Go(func() {
			if err := r.a.Ingester.CheckIn(t.Context(), f.Config.Timer.Token, success); err != nil {
				t.Error(err)
			}
			// A slow database leaves it on disk, for the next step.
			_, err := os.Stat(r.a.Ingester.CheckInFile)
			if err != nil && must(r.db.CheckIns(t.Context(), f.ID))[f.ID].CheckedIn != r.now {
				t.Errorf("the check-in of %s was answered and not stored", f.Config.Name)
			}
		})
	}
	crowd.Wait()
	r.step()
	ids := xslices.Map(r.a.Publisher.Page("").Fleets, func(f *snapshot.FleetStatus) fleet.ID { return f.ID })
	equal(t, "timers that have checked in", len(must(r.db.CheckIns(t.Context(), ids...))), 50)
}

func TestATimerSaysSoWhenTheClockGoesBack(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.wait(3 * time.Minute)
	r.checkIn()
	r.expect("fleet.down fleet.up")
	down := r.uptime(timeline.Fleet).Down
	r.skip(-90 * time.Second)
	r.wait(30 * time.Second)
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, down)
	r.expect("fleet.unknown")
	r.wait(70 * time.Second)
	r.expect("fleet.seen")
}
