package watch_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/fleet/watch"
	"ajar/fleet/wire"
	"ajar/test/fleettest"
)

var (
	schedules = flag.Int("schedules", 40, "how many TestBrownoutRates simulates of each brownout")
	years     = flag.Float64("years", 0.005, "how long TestAHealthyFleetIsQuiet simulates each fleet")
)

const simulatedInterval = 30 * time.Second

var allRegions = []string{"aws", "gcp", "ovh"}

// simulation runs the rules on a fleet with random failures and times, whose ground truth is known.
type simulation struct {
	site   *fleettest.Site
	watch  watch.Watch
	round  fleet.Round
	number int
	// heard holds the number of each round that announced something, by the event's type.
	heard map[fleet.EventType][]int

	reports []fleet.Report
	verdict *fleet.Verdict
	outcome *timeline.Outcome
}

func newSimulation(seed uint64, doors, regions int) *simulation {
	site := fleettest.NewSite("shop", simulatedInterval, doors, rand.New(rand.NewPCG(seed, 18)))
	revision := fleet.Revision{ID: 1, Number: 1, Fleet: site.Fleet}
	return &simulation{
		site: site, watch: watch.Watch{Revision: revision, Regions: allRegions[:regions]},
		round: revision.RoundAt(1_800_000_000_000), heard: map[fleet.EventType][]int{},
		reports: make([]fleet.Report, regions),
	}
}

var calm = fleettest.Weather{FailureRate: fleettest.Noise}

// run plays rounds with that weather in each region. The last serves for any left over.
func (s *simulation) run(rounds int, weather ...fleettest.Weather) *simulation {
	w := &s.watch
	for range rounds {
		changed := false
		for i, region := range w.Regions {
			report := s.site.Probe(weather[min(i, len(weather)-1)])
			report.Region = region
			report.Revision = 1
			changed = changed || report.Findings != s.reports[i].Findings
			s.reports[i] = report
		}
		if changed {
			s.verdict = fleet.Judge(s.site.Fleet, s.reports)
			s.outcome = timeline.NewOutcome(s.verdict)
		}
		maint := fleet.RoundWindows{Period: s.round}
		w.Now = s.round.End
		w.Timeline = w.Timeline.Record(s.round, s.outcome.WithFlaky(w.State.FlakySince() != 0))
		w.CountBrownouts(s.verdict, s.reports, maint)
		w.Count(s.round, s.verdict, maint)
		for _, event := range w.Events {
			s.heard[event.Type] = append(s.heard[event.Type], s.number)
		}
		w.Events = nil
		s.round = s.round.Next()
		s.number++
	}
	return s
}

const brownoutRounds = 20

// roundsToCatch is how far into one brownout its alarm came, or zero if it did not.
// The alarm must then have come once, alone, and have ended.
func roundsToCatch(t *testing.T, seed uint64, regions int, weather fleettest.Weather, alarm fleet.EventType) int {
	start := 5 + int(seed%10)
	s := newSimulation(seed, 10, regions).run(start, calm).run(brownoutRounds, weather)
	if len(s.heard[alarm]) == 0 {
		return 0
	}
	recovery, _ := alarm.Recovery()
	for len(s.heard[recovery]) == 0 && s.number < 200 {
		s.run(1, calm)
	}
	raised := s.heard[alarm]
	isOther := func(other fleet.EventType) bool { return other != alarm && len(s.heard[other]) > 0 }
	once := len(raised) == 1 && len(s.heard[recovery]) == 1
	if raised[0] < start || !once || slices.ContainsFunc(brownoutAlarms, isOther) {
		t.Fatalf("seed %d: for a brownout from round %d, got %v", seed, start, s.heard)
	}
	return raised[0] - start + 1
}

func TestBrownoutRates(t *testing.T) {
	for _, c := range []struct {
		name    string
		weather fleettest.Weather
		alarm   fleet.EventType
		// maxMissed is of a thousand. Ten doors that fail 10% of the time have a lucky run in some of them.
		maxMissed int
	}{
		{"10% fail", fleettest.Weather{FailureRate: 0.1}, fleet.FleetFlaky, 2},
		{"10% fail twice", fleettest.Weather{FailureRate: 0.1, FailsTwice: true}, fleet.FleetFlaky, 2},
		{"30% fail", fleettest.Weather{FailureRate: 0.3}, fleet.FleetFlaky, 0},
		{"all are slow", fleettest.Weather{Delay: 2200 * time.Millisecond}, fleet.FleetSlow, 0},
		{"one lags", fleettest.Weather{Delay: 600 * time.Millisecond, Delayed: "h1"}, fleet.HostLagging, 0},
		{"an address is dead", fleettest.Weather{Dead: "h4"}, fleet.AddressDead, 0},
	} {
		for _, regions := range []int{1, 3} {
			t.Run(fmt.Sprintf("%s, from %d", c.name, regions), func(t *testing.T) {
				c.weather.FailureRate = max(c.weather.FailureRate, fleettest.Noise)
				var delays []int
				for seed := range uint64(*schedules) {
					if rounds := roundsToCatch(t, seed, regions, c.weather, c.alarm); rounds > 0 {
						delays = append(delays, rounds)
					}
				}
				slices.Sort(delays)
				t.Logf("caught %d of %d: half by round %d, 99%% by %d", len(delays), *schedules,
					delays[len(delays)/2], delays[len(delays)*99/100])
				if missed := *schedules - len(delays); missed > c.maxMissed**schedules/1000 {
					t.Errorf("%d were not caught within %d rounds", missed, brownoutRounds)
				}
			})
		}
	}
}

var brownoutAlarms = []fleet.EventType{fleet.FleetFlaky, fleet.FleetSlow, fleet.HostLagging, fleet.AddressDead}

func TestAHealthyFleetIsQuiet(t *testing.T) {
	rounds := int(*years * float64(365*fleet.Day/simulatedInterval))
	for _, c := range []struct{ doors, regions int }{{10, 1}, {10, 3}, {1, 1}, {40, 2}} {
		t.Run(fmt.Sprintf("%d doors from %d", c.doors, c.regions), func(t *testing.T) {
			s := newSimulation(1, c.doors, c.regions).run(rounds, calm)
			alarms := 0
			for kind, heard := range s.heard {
				if _, raises := kind.Recovery(); raises {
					alarms += len(heard)
				}
			}
			t.Logf("%g years: %d false alarms %v, and %d spans", *years, alarms, s.heard, len(s.watch.Timeline))
			if alarms > int(*years) {
				t.Error("that is more than one a year")
			}
		})
	}
}

func TestOneRegionsBadNetworkIsNoBrownout(t *testing.T) {
	bad := fleettest.Weather{FailureRate: 0.3, Delay: 3 * time.Second, Delayed: "h1", Dead: "h4"}
	for _, regions := range []int{2, 3} {
		if s := newSimulation(1, 10, regions).run(5000, bad, calm); len(s.heard) > 0 {
			t.Errorf("with %d regions, got %v", regions, s.heard)
		}
	}
}

func TestASteadyShareOfFailuresIsOneAlarm(t *testing.T) {
	for _, rate := range []float64{0.05, 0.1, 0.3} {
		s := newSimulation(1, 10, 3).run(3000, fleettest.Weather{FailureRate: rate})
		if len(s.heard[fleet.FleetFlaky]) != 1 || len(s.heard[fleet.FleetSteady]) != 0 {
			t.Errorf("at %g, got %v", rate, s.heard)
		}
	}
}

// BenchmarkHealthyRound is what brownouts and the tally add to the judging of three reports of ten doors.
func BenchmarkHealthyRound(b *testing.B) {
	s := newSimulation(1, 10, 3).run(1, fleettest.Weather{})
	b.Run("on two continents", s.benchmark)
	for _, report := range s.reports {
		copy(report.Timings, fleettest.Timings(len(report.Timings), 0))
	}
	b.Run("on one", s.benchmark)
}

func (s *simulation) benchmark(b *testing.B) {
	var tally timeline.Tally
	for b.Loop() {
		tally = tally.Clone()
		for _, report := range s.reports {
			tally.Add(s.site.Fleet, report, s.round, fleet.WindowScope{})
		}
		s.watch.CountBrownouts(s.verdict, s.reports, fleet.RoundWindows{Period: s.round})
		s.watch.State = watch.State{}
	}
	b.ReportMetric(float64(len(wire.Marshal(&tally))), "stored-B")
}
