package aggregator_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"
	"weak"

	"ajar/aggregator/ingest"
	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/fleet/wire"
	ft "ajar/test/fleettest"
)

func TestARoundWaitsForEveryLiveRegion(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	round := r.current()
	r.upload(0, r.report(round, r.sees(ft.Closed())))
	r.wait(interval)
	equal(t, "state after one refusal", fmt.Sprint(r.shown().State, r.shown().Timeline.End()),
		fmt.Sprint(fleet.Up, round.Start))
	r.upload(1, r.report(round, r.sees()))
	r.upload(2, r.report(round, r.sees()))
	r.step()
	equal(t, "state after two successes", fmt.Sprint(r.shown().State, r.uptime(timeline.Fleet)), "degraded 100%")
}

func TestARegionGoesSilentAndComesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	r.away[2] = true
	r.rounds(4, ft.Closed())
	r.expect("fleet.down") // each round is judged at its deadline
	equal(t, "state", r.shown().State, fleet.Down)
	r.rounds(4, ft.Closed())
	equal(t, "region", r.expect("region.silent")[0].Data.Region, "hetzner")
	equal(t, "regions", fmt.Sprint(r.shown().Regions), "[{aws true false} {gcp true false} {hetzner false false}]")
	equal(t, "rounds no longer wait for it", r.shown().Timeline.End(), r.now)
	r.restart()
	r.away[2] = false
	r.rounds(2, ft.Closed())
	r.expect("region.back")
}

func TestEveryProberStops(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(5)
	r.away[0] = true
	r.wait(2*interval + time.Millisecond)
	equal(t, "state within three rounds of the last report", fmt.Sprint(r.shown().State, r.shown().Lapsed),
		"unknown true")
	r.wait(10 * interval)
	r.expect("fleet.unknown region.silent")
	r.away[0] = false
	r.toNextRound()
	r.rounds(1)
	r.expect("region.back fleet.seen")
	equal(t, "uptime", r.uptime(timeline.Fleet).String(), "100%")
}

func TestLosingSightNeverEndsAnIncident(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed())
	r.rounds(10, ft.Blind())
	equal(t, "the reason", r.expect("fleet.down fleet.unknown")[1].Data.Notes[1], "Region aws has no working IPv6.")
	equal(t, "the incident is open", r.incidents()[0].Ongoing(), true)
}

func TestAGapInServingOnlyLowersCoverage(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(5)
	r.skip(25 * interval)
	r.rounds(5)
	r.expect("")
	equal(t, "uptime and coverage", fmt.Sprint(r.uptime(timeline.Fleet), r.uptime(timeline.Fleet).Coverage()),
		"100% 28.5")
}

// gap plays rounds with no aggregator, and returns what each prober spooled, newest first.
func (r *rig) gap(findings ...*fleet.Findings) (spool []fleet.Report) {
	for _, f := range findings {
		spool = append([]fleet.Report{r.report(r.current(), f)}, spool...)
		r.now = r.now.Add(interval)
	}
	r.restart()
	return spool
}

func TestProbersGetTimeToLearnOfAFleetWithShortRounds(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, ft.Fleet("quick", time.Second, "a"))
	r.wait(4 * time.Second)
	r.expect("")
	r.wait(4 * time.Second)
	r.expect("fleet.unknown")
}

// A migration, or the first read of a large database, can outlast many rounds.
func TestASlowStartIsNobodysSilence(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, trio())
	r.rounds(2)
	r.a = r.newAggregator("first")
	r.clock = func() time.Time {
		began := r.now
		r.now = r.now.Add(5 * time.Minute)
		r.clock = func() time.Time { return r.now.Time() }
		return began.Time()
	}
	r.step()
	r.step()
	r.toNextRound()
	r.rounds(2)
	r.expect("")
}

func TestAnOutageInsideAGapIsAnnouncedOnceAsPast(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	up := r.sees()
	down := r.sees(ft.Closed())
	began := r.now.Add(interval)
	spool := r.gap(up, down, down, down, down, up, up, up, up)
	for range 2 { // the second time, every receipt was lost
		for region := range r.regions {
			r.upload(region, spool...)
			r.step()
		}
		r.rounds(3)
	}
	data := r.expect("fleet.was_down")[0].Data
	equal(t, "since and seconds down", fmt.Sprint(fleet.At(data.Since), data.DownSeconds), fmt.Sprint(began, 8))
	equal(t, "incidents", fmt.Sprint(len(r.incidents()), r.incidents()[0].End.Sub(r.incidents()[0].Start)), "1 8s")
	equal(t, "coverage", r.uptime(timeline.Fleet).Coverage(), 100)
}

func TestAnOutageThatOutlastsAGapIsDatedBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	down := r.sees(ft.Closed())
	began := r.now
	spool := r.gap(down, down, down, down, down, down)
	r.rounds(3, ft.Closed())
	r.expect("fleet.down") // without waiting for the backlog
	r.upload(0, spool...)
	r.rounds(1, ft.Closed())
	r.rounds(3)
	equal(t, "seconds down", r.expect("fleet.up")[0].Data.DownSeconds, 20)
	equal(t, "incidents", fmt.Sprint(len(r.incidents()), r.incidents()[0].Start), fmt.Sprint(1, began))
}

func TestTheFirstRegionBackDoesNotDecideAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	up := r.sees()
	down := r.sees(ft.Closed())
	lockedOut := r.gap(down, down, down, down, down, down, down, down)
	r.away = map[int]bool{1: true, 2: true}
	r.upload(0, lockedOut...)
	missed := lockedOut
	for range 3 {
		missed = append(missed, r.report(r.current(), down))
		r.rounds(1, ft.Closed())
	}
	equal(t, "downtime while the others are on their way", r.uptime(timeline.Fleet).Down, 0)
	for i := range missed {
		missed[i].Findings = up
	}
	clear(r.away)
	r.upload(1, missed...)
	r.upload(2, missed...)
	r.roundsOf(2, down, up)
	r.expect("fleet.partial")
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 0)
}

func TestEachRoundWeighsTheIntervalItHad(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, ft.Fleet("trio", time.Minute, "a"))
	r.rounds(1, ft.Closed())
	r.edit(func() { r.config.Fleets = []*fleet.Fleet{ft.Fleet("trio", 10*time.Second, "a")} })
	r.toNextRound()
	r.rounds(6)
	equal(t, "uptime", r.uptime(timeline.Fleet).String(), "50%")

	// The new round began long before the edit, and must not speak for that time.
	r.edit(func() { r.config.Fleets = []*fleet.Fleet{ft.Fleet("trio", fleet.Day, "a")} })
	r.upload(0, r.report(r.current(), r.sees()))
	r.step()
	equal(t, "downtime after a longer interval", r.uptime(timeline.Fleet).Down, time.Minute)
}

func TestUnfitReportsHarmNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	good := wire.Report{Fleet: 1, Revision: 1, Round: r.current(), Timings: wire.EncodeTimings(ft.Timings(24, 0))}
	upload := &wire.Upload{
		Installation: r.installation,
		Findings:     [][]byte{wire.EncodeFindings(r.sees()), []byte("junk"), wire.EncodeFindings(&fleet.Findings{})},
	}
	spoil := []func(*wire.Report){
		func(w *wire.Report) { w.Round = r.fleets[0].RoundAt(r.now.Add(-15 * fleet.Day)) },
		func(w *wire.Report) { w.Round = r.fleets[0].RoundAt(r.now.Add(time.Hour)) },
		func(w *wire.Report) { w.Round.Start++ },
		func(w *wire.Report) { w.Round.End += 1_000_000 },
		func(w *wire.Report) { w.Fleet = 7 },
		func(w *wire.Report) { w.Revision = 1 << 50 },
		func(w *wire.Report) { w.Findings = -1 },
		func(w *wire.Report) { w.Findings = 1 },
		func(w *wire.Report) { w.Findings = 2 },
		func(w *wire.Report) { w.Timings = w.Timings[1:] },
	}
	for _, change := range spoil {
		bad := good
		change(&bad)
		upload.Reports = append(upload.Reports, bad)
	}
	upload.Reports = append(upload.Reports, good)
	receipt := must(r.a.Ingester.Upload(t.Context(), r.regions[0], upload, 0))
	equal(t, "reports refused", len(receipt.Refused), len(spoil))
	for i, refusal := range receipt.Refused {
		equal(t, "refusal", fmt.Sprint(refusal.Report, refusal.Expired, refusal.Reason != ""),
			fmt.Sprint(i, i == 0, true))
	}
	r.step()
	equal(t, "state", r.shown().State, fleet.Up)

	upload.Installation = "another"
	_, err := r.a.Ingester.Upload(t.Context(), r.regions[0], upload, 0)
	equal(t, "another installation's upload is refused", errors.Is(err, ingest.ErrOtherInstallation), true)
}

func TestAnAggregatorsClockGoesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3)
	r.skip(-time.Hour)
	r.rounds(3)
	equal(t, "state", r.shown().State, fleet.Unknown)
	r.expect("fleet.unknown")
}

func TestLatencyKeepsADayOfSteps(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, trio())
	for range 30 {
		r.rounds(1)
		r.skip(time.Hour)
	}
	r.rounds(1)
	series := r.shown().DayOfLatency()
	equal(t, "regions and points", fmt.Sprint(len(series), series[1].Region, len(series[1].Points)), "2gcp24")
	equal(t, "the newest point is the step under way",
		r.now.Sub(series[0].Points[23].Start) < 15*time.Minute && series[0].Points[23].Mean > 0, true)
}

func TestOldRoundsAreNotKeptInMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(1, ft.Closed("a"))
	old := weak.Make(r.shown().Verdict)
	r.rounds(3)
	runtime.GC()
	equal(t, "a replaced verdict has been collected", old.Value() == nil, true)
	runtime.KeepAlive(r)
}

func TestARoundThatWaitsForARegionIsNoLossOfSight(t *testing.T) {
	t.Parallel()
	f := trio()
	f.DownAfter = 2
	r := newRig(t, 2, f)
	r.rounds(3)
	// Both regions miss a round, as when the fleet is new, and one misses the next too.
	r.toNextRound()
	r.upload(0, r.report(r.current(), r.sees()))
	r.toNextRound()
	r.wait(time.Second)
	r.rounds(3)
	r.expect("")
}
