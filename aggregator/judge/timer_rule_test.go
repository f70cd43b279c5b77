package judge

import (
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
)

func TestDecideTimer(t *testing.T) {
	minute := func(n int) fleet.Instant { return fleet.Instant(1_798_891_200_000).Add(time.Duration(n) * time.Minute) }
	onTime := fleet.Signals{CheckedIn: minute(10)}
	// The timer is due every hour, with five minutes' grace. Times are minutes since it was set.
	for name, c := range map[string]struct {
		signals         fleet.Signals
		away, back, now int
		awaitPeers      bool
		state           fleet.DoorState
		stage           fleet.Stage
		excused         bool
	}{
		"a new timer has its chance": {away: 59, now: 60, state: fleet.Untested},
		"within the grace":           {signals: onTime, away: 74, now: 75, state: fleet.Open},
		"past the grace": {signals: onTime, away: 75, now: 76, state: fleet.Closed,
			stage: fleet.StageLate},
		"a peer may have the check-in": {signals: onTime, away: 75, now: 76, awaitPeers: true, state: fleet.Untested},
		"away when it was due": {signals: onTime, away: 65, back: 80, now: 80, state: fleet.Untested,
			excused: true},
		"away long before it was due": {signals: onTime, away: 20, back: 25, now: 76, state: fleet.Closed,
			stage: fleet.StageLate},
		"a failure that a success followed": {
			signals: fleet.Signals{Failed: minute(9), CheckedIn: minute(10)}, away: 8, now: 11,
			state: fleet.Closed, stage: fleet.StageFailed,
		},
		"a run that does not end": {
			signals: fleet.Signals{CheckedIn: minute(10), Started: minute(20)}, away: 25, now: 26,
			state: fleet.Closed, stage: fleet.StageUnfinished,
		},
		"a run that may have ended while Ajar was away": {
			signals: fleet.Signals{CheckedIn: minute(10), Started: minute(20)}, away: 21, back: 30, now: 30,
			state: fleet.Open,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := decideTimer(timerFacts{
				timer:         &fleet.Timer{Period: time.Hour, Grace: 5 * time.Minute},
				since:         minute(0),
				signals:       c.signals,
				standing:      &store.Standing{Round: fleet.Round{Start: minute(c.away), End: minute(c.away + 1)}},
				verdict:       &fleet.Verdict{State: fleet.Up},
				now:           minute(c.now),
				checkInsSince: minute(c.back),
				awaitPeers:    c.awaitPeers,
			})
			if got.door.State != c.state || got.door.Stage != c.stage || (got.excused != 0) != c.excused {
				t.Errorf("got %+v, want %+v", got, c)
			}
		})
	}
}
