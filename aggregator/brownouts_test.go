package aggregator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	ft "ajar/test/fleettest"
)

// brownout is one fleet's trouble, and the truth about its first attempts.
type brownout struct {
	period
	site     *ft.Site
	weather  ft.Weather
	alarm    fleet.EventType
	attempts timeline.Attempts
}

func (b *brownout) probe(revision fleet.Revision, round fleet.Round, number int) fleet.Report {
	weather := ft.Weather{FailureRate: ft.Noise}
	if b.has(number) {
		weather = b.weather
	}
	report := b.site.Probe(weather)
	report.Fleet = revision.ID
	report.Revision = revision.Number
	report.Round = round
	for i, door := range report.Findings.Doors {
		b.attempts.Made++
		if door.State == fleet.Closed || report.Timings[i].FirstFailure != 0 {
			b.attempts.Failed++
		}
	}
	return report
}

// The rates are measured on the rules alone, in package watch. Here the same weather meets restarts,
// a region whose reports come late, uploads that are repeated, and the turn of an hour.
func TestBrownoutsAgainstGroundTruth(t *testing.T) {
	t.Parallel()
	const rounds = 70
	random := rand.New(rand.NewPCG(1, 18))
	brownouts := slices.Repeat([]brownout{
		{},
		{weather: ft.Weather{FailureRate: 0.15}, alarm: fleet.FleetFlaky},
		{weather: ft.Weather{Delay: 3 * time.Second}, alarm: fleet.FleetSlow},
		{weather: ft.Weather{Delay: 600 * time.Millisecond, Delayed: "h1"}, alarm: fleet.HostLagging},
		{weather: ft.Weather{Dead: "h4"}, alarm: fleet.AddressDead},
	}, 3)
	var configs []*fleet.Fleet
	for i := range brownouts {
		b := &brownouts[i]
		b.site = ft.NewSite(fmt.Sprint(i), interval, 10, random)
		if from := 1 + random.IntN(15); b.alarm != "" {
			b.period = period{from, from + 20}
		}
		configs = append(configs, b.site.Fleet)
	}
	r := newRig(t, 3, configs...)
	r.now = timeline.TallyStart(r.now).Add(time.Hour - 25*interval)
	r.restart()
	var spools, sent [3][]fleet.Report
	for number := range rounds {
		r.away[2] = 12 <= number && number < 40
		for region := range spools {
			for i, revision := range r.fleets {
				spools[region] = append(spools[region], brownouts[i].probe(revision, revision.RoundAt(r.now), number))
			}
			if r.away[region] {
				continue
			}
			r.upload(region, slices.Concat(spools[region], spools[region][:1])...)
			sent[region] = append(sent[region], spools[region]...)
			spools[region] = nil
			r.upload(region, sent[region][random.IntN(len(sent[region]))])
			r.step()
		}
		r.wait(interval)
		if number == 45 || number == 23 {
			r.restart()
		}
	}
	r.upload(0, sent[0]...)
	r.step()
	r.restart()
	for i, b := range brownouts {
		shown := r.a.Publisher.Page("").Fleets[i]
		equal(t, "the count of first attempts", shown.Attempts(timeline.Fleet, fleet.Day), b.attempts)
		events := fleet.Without(r.events(), func(e fleet.Event) bool { return e.Data.Fleet != b.site.Fleet.Name })
		b.checkEvents(t, events)
		degraded := shown.Uptime(timeline.Fleet, 0).Degraded
		if b.alarm == fleet.FleetFlaky && (degraded < 16*interval || degraded > 28*interval) {
			t.Errorf("20 flaky rounds are %s of degraded time", degraded)
		}
	}
}

func (b *brownout) checkEvents(t *testing.T, events []fleet.Event) {
	t.Helper()
	var got, want []fleet.EventType
	for _, event := range events {
		got = append(got, event.Type)
	}
	if recovery, raises := b.alarm.Recovery(); raises {
		want = []fleet.EventType{b.alarm, recovery}
	}
	if !slices.Equal(got, want) {
		t.Errorf("fleet %s, with %+v in rounds %v, had the events %v", b.site.Fleet.Name, b.weather, b.period, got)
	}
}

func TestAFlakyFleetIsDegradedAndKeepsItsVerdict(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(1)
	verdict := r.shown().Verdict
	for range 3 {
		report := r.report(r.current(), r.sees())
		report.Timings = ft.Timings(len(report.Findings.Doors), 0)
		for door := range 8 {
			report.Timings[door].FirstFailure = fleet.LapConnect
		}
		r.upload(0, report)
		r.step()
		r.toNextRound()
	}
	equal(t, "the event's state", r.expect("fleet.flaky")[0].Data.State, "degraded")
	equal(t, "the state", r.shown().State, fleet.Degraded)
	equal(t, "the verdict", r.shown().Verdict, verdict)
	equal(t, "the degraded time", r.uptime(timeline.Fleet).Degraded, 3*interval)
	equal(t, "the count of a prober that hides its retries", r.shown().Attempts(timeline.Fleet, 0).Made, 0)
	r.edit(func() { r.config.Fleets[0] = ft.Fleet("other", interval, "a") })
	r.step()
	equal(t, "the ending", r.expect("fleet.steady")[0].Data.Ending, fleet.EndRemoved)
}
