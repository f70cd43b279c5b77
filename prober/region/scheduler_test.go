package region

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
)

func TestStartJoinsTheCurrentRoundOnlyIfItHasRoom(t *testing.T) {
	for into, want := range map[time.Duration]int{0: 1, 14 * time.Second: 1, 16 * time.Second: 0, 25 * time.Second: 0} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, web)
			sleepInto(web, into)
			r.start()
			time.Sleep(200 * time.Millisecond)
			r.wantRounds(want)
			sleepInto(web, time.Second)
			r.wantRounds(want + 1)
		})
	}
}

func TestRoundsThatUseAllTheirTimeNeverOverlapOrSkip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := every(10*time.Second, 1)
		slow.Fleet.Timeout = slow.Fleet.Interval
		r := newRig(t, slow)
		r.prober.takes.Store(int64(time.Hour))
		sleepInto(slow, 0)
		r.start()
		time.Sleep(time.Minute + time.Second)
		r.stop()
		r.wantRounds(6)
		if r.prober.overlap {
			t.Error("a round began before the last had ended")
		}
	})
}

func TestRestartDoesNotProbeARoundTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.stop()
		r.start()
		time.Sleep(30 * time.Second)
		r.stop()
		r.wantRounds(2)
		if len(r.prober.started) != 2 {
			t.Errorf("probed %d times, want 2", len(r.prober.started))
		}
	})
}

func TestRoundCutShortByShutdownIsDiscarded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.prober.takes.Store(int64(5 * time.Second))
		sleepInto(web, time.Second)
		r.stop()
		r.wantRounds(1)
		r.start()
		time.Sleep(6 * time.Second)
		r.wantRounds(2)
	})
}

func TestEditsAreFollowedWithinSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		edited := web
		edited.Number = 2
		r.assign(edited, fleet.Revision{ID: 9}, edited)
		time.Sleep(10 * time.Second)
		if len(r.reports()) != 1 {
			t.Error("an edit had its round probed again")
		}
		quicker := every(5*time.Second, web.ID)
		quicker.Number = 3
		r.assign(quicker)
		time.Sleep(5 * time.Second)
		if got := r.reports()[1]; got.Revision != 3 || got.Round.Length() != 5*time.Second {
			t.Errorf("after the edit came %+v", got.Report)
		}
		r.wantLogged("left out fleets", 1)
	})
}

func TestRemovedFleetStopsAtOnceAndIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.prober.takes.Store(int64(10 * time.Second))
		sleepInto(web, time.Second)
		r.assign()
		time.Sleep(time.Minute)
		r.stop()
		r.wantRounds(1)
		if len(r.prober.kept) != 0 {
			t.Errorf("the prober was told to keep %v", r.prober.kept)
		}
	})
}

func TestThousandsOfFleetsStartGentlyAndUploadInBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 3000
		var fleets []fleet.Revision
		for id := range fleet.ID(count) {
			fleets = append(fleets, every(15*time.Second, id))
		}
		r := newRig(t, fleets...)
		r.start()
		time.Sleep(15*time.Second + 200*time.Millisecond)
		r.stop()
		seen := map[fleet.ID]bool{}
		for _, report := range r.reports() {
			seen[report.Fleet] = true
			late := report.at.Sub(report.probedAt().Time())
			if late > 100*time.Millisecond+uploadSpacing+time.Millisecond {
				t.Fatalf("a report arrived %v after its round began", late)
			}
		}
		r.wantRounds(len(r.reports()))
		if len(seen) != count {
			t.Errorf("%d of %d fleets were probed in the first interval", len(seen), count)
		}
		if perUpload := len(r.reports()) / r.uploads; perUpload < 20 {
			t.Errorf("uploads held %d reports each", perUpload)
		}
		slices.SortFunc(r.prober.started, time.Time.Compare)
		if burst := r.prober.started[100].Sub(r.prober.started[0]); burst < 4*startSpacing {
			t.Errorf("the first hundred rounds began within %v", burst)
		}
	})
}

func TestOnlyTheOperatorsFileIsUnguarded(t *testing.T) {
	for _, c := range []struct {
		fromFile    bool
		quota, want int
	}{{false, 10, 500}, {false, 9000, 9000}, {true, 0, 500}} {
		synctest.Test(t, func(t *testing.T) {
			revision := every(10*time.Second, 1)
			revision.Org = 7
			revision.FromFile = c.fromFile
			revision.DoorQuota = c.quota
			r := newRig(t, revision)
			r.start()
			time.Sleep(time.Minute)
			r.stop()
			if got := r.prober.last; got.Org != 7 || got.Unguarded != c.fromFile || got.DoorQuota != c.want {
				t.Errorf("%+v became %+v", c, got)
			}
		})
	}
}
