package aggregator_test

import (
	"strings"
	"testing"
	"time"

	"ajar/fleet"
)

func (r *rig) send(signal fleet.Signal) {
	r.t.Helper()
	equal(r.t, "signalling", r.a.Ingester.CheckIn(r.t.Context(), token, signal), nil)
}

func TestAFailedRunIsEvidence(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalStart, "")
	r.wait(12 * time.Second)
	output := strings.Repeat("copying\n", 1000) + "\x1b[31m" + token + "\nno room\n"
	r.send(fleet.Signal{Kind: fleet.SignalFailure, Reason: "exit code 2", Output: output})
	r.signal(fleet.SignalStart, "") // a retry, before the failure is judged
	r.wait(10 * time.Second)
	alarm := r.expect("fleet.down")[0].Data
	equal(t, "the length", alarm.Notes[1], "The run took 12 s.")
	equal(t, "the note's end", strings.HasSuffix(alarm.Notes[2], "copying | (hidden) | no room"), true)
	equal(t, "the output kept", len(alarm.Run.Output), fleet.MaxOutputBytes)

	_, evidence, err := r.caller().Evidence(t.Context(), r.incidents()[0].ID)
	equal(t, "reading the evidence", err, nil)
	equal(t, "the evidence", *evidence[0].Run.Describe(), *alarm.Run)
	r.checkIn()
	r.wait(10 * time.Second)
	equal(t, "the recovery's run", r.expect("fleet.up")[0].Data.Run.Outcome, fleet.RunSucceeded)
}

func TestARunIsWholeThoughItEndsWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.signal(fleet.SignalStart, "")
	r.wait(4 * time.Second)
	r.db.Close()
	r.send(fleet.Signal{Kind: fleet.SignalFailure, Output: "no room"})
	r.signal(fleet.SignalStart, "")
	r.now = r.now.Add(time.Second)
	r.send(fleet.Signal{Kind: fleet.SignalSuccess, Output: "done"})
	r.open()
	r.restart()
	r.wait(30 * time.Second)
	events := r.expect("fleet.down fleet.up")
	equal(t, "the failure's output", events[0].Data.Run.Output, "no room")
	equal(t, "its length", events[0].Data.Run.Seconds, 4)
	equal(t, "the success's output", events[1].Data.Run.Output, "done")
}

func TestAHungRunIsNoticedThoughAnEarlierOneSucceeds(t *testing.T) {
	t.Parallel()
	r := healthyTimer(t)
	r.send(fleet.Signal{Kind: fleet.SignalStart, Run: "a"})
	r.wait(2 * time.Second)
	r.send(fleet.Signal{Kind: fleet.SignalStart, Run: "b"})
	r.send(fleet.Signal{Kind: fleet.SignalOutput, Run: "b", Output: "waiting for a lock"})
	r.send(fleet.Signal{Kind: fleet.SignalSuccess, Run: "a"})
	r.wait(42 * time.Second)
	equal(t, "what it last said", r.expect("fleet.down")[0].Data.Run.Output, "waiting for a lock")
	r.send(fleet.Signal{Kind: fleet.SignalSuccess, Run: "b"})
	r.wait(12 * time.Second)
	r.expect("fleet.up")
}

func TestARestartAtEachDueTimeDoesNotHideADeadJob(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.wait(58 * time.Second)
	r.skip(4 * time.Second)
	r.wait(58 * time.Second)
	r.expect("")
	equal(t, "it still waits", r.shown().AwaitsFirstCheckIn(), true)
	r.skip(4 * time.Second)
	r.wait(10 * time.Second)
	r.expect("fleet.down")
}
