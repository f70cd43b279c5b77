package aggregator_test

import (
	"strings"
	"testing"
	"time"

	"ajar/fleet"
)

var hourly = fleet.Timer{Period: time.Hour, Grace: 30 * time.Second}

func (r *rig) signal(kind fleet.SignalKind, reason string) {
	r.t.Helper()
	equal(r.t, "signalling", r.a.Ingester.CheckIn(r.t.Context(), token, fleet.Signal{Kind: kind, Reason: reason}), nil)
}

func healthyTimer(t *testing.T) *rig {
	r := timerRig(t, hourly)
	r.checkIn()
	r.wait(20 * time.Second)
	return r
}

func TestAFailureIsDownUntilASuccess(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalFailure, "disk\nfull")
	r.wait(10 * time.Second)
	alarm := r.expect("fleet.down")[0].Data
	equal(t, "summary", alarm.Summary, "Backup has reported a failure.")
	equal(t, "the note has the reason", strings.HasSuffix(alarm.Notes[0], "(disk full)."), true)
	equal(t, "the public cause", r.incidents()[0].Cause, "The job reported a failure.")

	r.signal(fleet.SignalStart, "")
	r.skip(time.Minute)
	r.wait(time.Minute)
	r.expect("")
	r.checkIn()
	r.wait(10 * time.Second)
	r.expect("fleet.up")
}

func TestAFailureIsToldThoughASuccessFollowsAtOnce(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalFailure, "")
	r.signal(fleet.SignalSuccess, "")
	r.wait(30 * time.Second)
	r.expect("fleet.down fleet.up")
}

func TestAStartMustEndWithinTheGrace(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalStart, "")
	r.wait(28 * time.Second)
	r.checkIn()
	r.wait(time.Minute)
	r.expect("")

	r.signal(fleet.SignalStart, "")
	r.wait(42 * time.Second)
	equal(t, "summary", r.expect("fleet.down")[0].Data.Summary, "Backup has not finished in time.")
	r.signal(fleet.SignalStart, "")
	r.wait(20 * time.Second)
	r.expect("")
	r.checkIn()
	r.wait(10 * time.Second)
	r.expect("fleet.up")
}

func TestStartsAloneKeepNoTimerAlive(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	for range 20 {
		r.signal(fleet.SignalStart, "")
		r.wait(4 * time.Second)
	}
	r.expect("fleet.down")
}

func TestAJobThatMayHaveEndedWhileAjarWasAwayIsNotBlamed(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalStart, "")
	r.wait(10 * time.Second)
	r.skip(15 * time.Second)
	r.wait(2 * time.Minute)
	r.expect("")
	r.signal(fleet.SignalStart, "")
	r.wait(time.Minute)
	r.expect("fleet.down")
}

func TestAShortJobMayEndAtAnAggregatorWhoseClockIsBehind(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalStart, "")
	r.now = r.now.Add(-300 * time.Millisecond)
	r.signal(fleet.SignalSuccess, "")
	r.wait(2 * time.Minute)
	r.expect("")
}

func TestAFailureOutlivesTheDatabaseAndARestart(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.db.Close()
	r.signal(fleet.SignalFailure, "exit code 2")
	r.open()
	r.restart()
	r.wait(20 * time.Second)
	r.expect("fleet.down")
	equal(t, "reason", r.shown().Reason, "exit code 2")
}

func TestOnlyAnAggregatorWithPeersWaitsForTheirCheckIns(t *testing.T) {
	t.Parallel()
	for alone, want := range map[bool]fleet.State{true: fleet.Down, false: fleet.Unknown} {
		r := timerRig(t, fleet.Timer{Period: 2 * time.Second, Grace: time.Second})
		r.a.Judge.Alone = alone
		r.checkIn()
		r.wait(4 * time.Second)
		equal(t, "the state soon after a start", r.shown().State, want)
	}
}
