package region

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

func eitherWay(t *testing.T, test func(t *testing.T, hour time.Duration)) {
	for _, hour := range []time.Duration{time.Hour, -time.Hour} {
		t.Run(hour.String(), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, hour) }) })
	}
}

func TestWrongWallClockFilesTheRightRounds(t *testing.T) {
	eitherWay(t, func(t *testing.T, hour time.Duration) {
		r := newRig(t, web)
		r.wallError.Store(int64(hour))
		sleepInto(web, 0)
		r.start()
		time.Sleep(31 * time.Second)
		r.stop()
		// With no aggregator, the saved offset does as well.
		r.setAway(errRefused)
		r.start()
		time.Sleep(time.Minute)
		r.setAway(nil)
		time.Sleep(5 * time.Second)
		r.wantRounds(4)
	})
}

func TestWallClockStepBlindsOnlyTheRoundThatSpansIt(t *testing.T) {
	eitherWay(t, func(t *testing.T, hour time.Duration) {
		r := startedRig(t)
		sleepInto(web, 20*time.Millisecond)
		r.wallError.Store(int64(hour))
		sleepInto(web, time.Second)
		r.wantRounds(3)
		for i, want := range []fleet.Blindness{"", fleet.ClockJumped, ""} {
			if got := r.reports()[i].result; got.Blindness != want || (got.State == fleet.Untested) != (want != "") {
				t.Errorf("round %d is %v (%q), want blindness %q", i, got.State, got.Blindness, want)
			}
		}
	})
}

func TestWallClockStepDuringAnOutageLosesNothing(t *testing.T) {
	eitherWay(t, func(t *testing.T, hour time.Duration) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(30 * time.Second)
		r.wallError.Store(int64(hour))
		time.Sleep(30 * time.Second)
		r.stop()
		r.start()
		time.Sleep(30 * time.Second)
		r.setAway(nil)
		time.Sleep(5 * time.Second)
		r.wantRounds(4)
	})
}

func TestReportsMadeUnderAWrongClockAreDropped(t *testing.T) {
	for name, mend := range map[string]bool{"left wrong": false, "mended while running": true} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(t *testing.T, hour time.Duration) {
				r := startedRig(t)
				r.setAway(errRefused)
				time.Sleep(30 * time.Second)
				r.stop()
				r.wallError.Store(int64(hour)) // as after a boot with no battery clock
				r.start()
				time.Sleep(time.Minute)
				if mend {
					r.wallError.Store(0)
				}
				time.Sleep(30 * time.Second)
				r.stop()
				r.start()
				time.Sleep(50 * time.Second)
				r.setAway(nil)
				sleepInto(web, time.Second)
				r.wantRounds(3)
				if !strings.Contains(r.log.String(), "while this region's clock was wrong") {
					t.Errorf("the loss was not logged:\n%s", r.log.String())
				}
			})
		})
	}
}

// In a suspend the monotonic clock stands still, so the wall clock and the aggregator both leap.
func TestSuspendDuringAnOutageKeepsOnlyTheRoundsBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(30 * time.Second)
		r.wallError.Store(int64(time.Hour))
		time.Sleep(80 * time.Second)
		r.change(func(a *aggregator) {
			a.skew = time.Hour
			a.away = nil
		})
		time.Sleep(3 * time.Second)
		r.wantRounds(2)
		sleepInto(web, time.Second)
		if got := r.reports()[2]; got.Round.Start != got.probedAt().Add(time.Hour) {
			t.Errorf("after waking, a probe at %v was filed under %v", got.probedAt().Add(time.Hour).Time(),
				got.Round.Start.Time())
		}
	})
}

// The poll that would show the suspend is slow, so a round ends while the last one still seems recent.
func TestNothingIsUploadedBetweenASuspendAndTheNextSync(t *testing.T) {
	for name, duringPoll := range map[string]bool{"between polls": false, "during a poll": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startedRig(t)
				suspend := func() {
					r.wallError.Store(int64(time.Hour))
					r.change(func(a *aggregator) {
						a.skew = time.Hour
						a.onPoll = func() { time.Sleep(maxRoundTrip * 3 / 2) }
					})
				}
				if duringPoll {
					sleepInto(web, -pollInterval-time.Second)
					r.change(func(a *aggregator) { a.onPoll = suspend })
				} else {
					sleepInto(web, -time.Second)
					suspend()
				}
				time.Sleep(15 * time.Second)
				r.wantLogged("while this region's clock was wrong", 1)
				for _, got := range r.reports()[1:] {
					if at := got.probedAt().Add(time.Hour); at >= got.Round.End {
						t.Errorf("a probe at %v was filed under %v", at.Time(), got.Round.Start.Time())
					}
				}
			})
		})
	}
}

// refuseUploads lets polls through, as while the aggregator's database takes no writes.
func (r *rig) refuseUploads() (lift func()) {
	r.change(func(a *aggregator) {
		a.intercept = func(context.Context, *wire.Upload) (wire.Receipt, error) { return wire.Receipt{}, errRefused }
	})
	return func() { r.change(func(a *aggregator) { a.intercept = nil }) }
}

func TestAClockErrorOutlastsARestart(t *testing.T) {
	eitherWay(t, func(t *testing.T, hour time.Duration) {
		r := startedRig(t)
		r.stop()
		r.setAway(errRefused)
		r.wallError.Store(int64(hour))
		r.start()
		time.Sleep(time.Minute)
		lift := r.refuseUploads()
		r.setAway(nil)
		time.Sleep(5 * time.Second)
		r.stop()
		lift()
		r.start()
		time.Sleep(5 * time.Second)
		r.wantRounds(2) // the first, and the one that was joined after the step
	})
}

// A clock that is 20 parts in a million out drifts so far in a day.
func TestDriftDuringAnOutageLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(2 * time.Minute)
		r.change(func(a *aggregator) {
			a.skew = 1700 * time.Millisecond
			a.away = nil
		})
		time.Sleep(10 * time.Second)
		r.wantLogged("stepped this region's clock", 1)
		r.wantRounds(5)
	})
}

func TestAStepDropsNoReportFromBeforeTheLastSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		lift := r.refuseUploads()
		// Too little is left of this round for it to be probed again after the step.
		time.Sleep(2*time.Minute + 20*time.Second)
		r.change(func(a *aggregator) { a.skew = time.Hour })
		time.Sleep(2 * time.Second)
		lift()
		time.Sleep(5 * time.Second)
		r.wantRounds(5)
	})
}

func TestProbingGoesOnAfterALongStepBackBetweenRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		time.Sleep(20 * time.Second)
		r.change(func(a *aggregator) { a.skew = -time.Hour })
		time.Sleep(time.Minute)
		if got := len(r.reports()); got != 3 {
			t.Errorf("got %d reports, want one from before the step and two from the minute after it", got)
		}
	})
}

func TestOnlyTheLargestClockErrorsAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewClock(time.Now)
		first := c.mark()
		c.sync(first, time.Now().Add(time.Hour))
		// Two aggregators whose clocks are a second apart answer by turns.
		for i := range 4 * maxClockErrors {
			c.sync(c.mark(), time.Now().Add(time.Hour+time.Duration(i%2)*time.Second))
		}
		if kept := c.state().Errors; len(kept) != maxClockErrors || kept[first.generation] != time.Hour {
			t.Errorf("%d errors are kept, and the first is %v", len(kept), kept[first.generation])
		}
	})
}

func TestTheReleasesClockFileIsRead(t *testing.T) {
	var got clockState
	if err := json.Unmarshal([]byte(`{"offset":5,"guess":7,"wrong":{"9":11}}`), &got); err != nil {
		t.Fatal(err)
	}
	if got.Offset != 5 || got.Unverified != 7 || got.Errors[9] != 11 {
		t.Errorf("got %+v", got)
	}
}

func TestAggregatorClockStep(t *testing.T) {
	for _, step := range []time.Duration{time.Hour, -time.Hour, 2 * time.Second, -40 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			r := startedRig(t)
			r.prober.takes.Store(int64(8 * time.Second))
			sleepInto(web, 3*time.Second)
			r.change(func(a *aggregator) { a.skew = step })
			time.Sleep(100 * time.Second)
			reports := r.reports()
			if reports[1].result.Blindness != fleet.ClockJumped {
				t.Errorf("the round that spans a step of %v is %+v", step, reports[1].result)
			}
			last := reports[len(reports)-1]
			if last.Round.Start != last.probedAt().Add(step) || last.result.State != fleet.Closed {
				t.Errorf("after a step of %v came %+v", step, last)
			}
			if step == -40*time.Second && reports[2].Round != reports[1].Round.Next() {
				t.Errorf("after a short step back came round %v", reports[2].Round)
			}
		})
	}
}

func TestClockAllowsForTheRoundTripAndDistrustsSlowSamples(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewClock(time.Now)
		sample := func(skew, there, back time.Duration) bool {
			sent := c.mark()
			time.Sleep(there)
			told := time.Now().Add(skew)
			time.Sleep(back)
			_, trusted := c.sync(sent, told)
			return trusted
		}
		want := func(what string, skew time.Duration) {
			if got := c.Now().Sub(time.Now()); got != skew { //nolint:staticcheck // both clocks are read at one instant
				t.Errorf("%s: the clock is %v ahead, want %v", what, got, skew)
			}
		}
		sample(time.Hour, 200*time.Millisecond, 200*time.Millisecond)
		want("an even trip", time.Hour)
		sample(time.Hour, time.Millisecond, 900*time.Millisecond)
		want("a lopsided trip", time.Hour)
		sample(time.Hour+30*time.Millisecond, 0, 0)
		want("drift", time.Hour+30*time.Millisecond)
		if sample(0, time.Second, time.Second) || sample(0, 2*time.Second, time.Second) {
			t.Error("a slow sample was trusted")
		}
		want("slow samples", time.Hour+30*time.Millisecond)
		sample(0, time.Second, time.Second)
		want("a link that is always slow", 0)
	})
}

func TestStallsAreJudgedAgainstTheTimeout(t *testing.T) {
	const ms = time.Millisecond
	tests := []struct {
		name          string
		stall, rest   time.Duration
		times         int
		timeout       time.Duration
		wantBlindness fleet.Blindness
	}{
		{"a busy machine is not blind", 40 * ms, 50 * ms, 300, time.Second, ""},
		{"a pause is nothing to a long timeout", 2000 * ms, 0, 1, 10 * time.Second, ""},
		{"pauses far apart do not add up", 400 * ms, 2000 * ms, 10, time.Second, ""},
		{"most of a timeout is lost", 700 * ms, 0, 1, time.Second, fleet.Overloaded},
		{"starvation adds up", 200 * ms, 0, 10, time.Second, fleet.Overloaded},
		{"a freeze outlasts the timeout", 2000 * ms, 0, 1, time.Second, fleet.ClockJumped},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var h stallLog
			h.tick(time.Hour) // a stall before the round does not count
			for range test.times {
				h.tick(h.last + tickInterval + test.stall)
				for range test.rest / tickInterval {
					h.tick(h.last + tickInterval)
				}
			}
			if got := h.blindness(time.Hour, test.timeout); got != test.wantBlindness {
				t.Errorf("got %q, want %q", got, test.wantBlindness)
			}
		})
	}
}
