package aggregator_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	ft "ajar/test/fleettest"
)

// naiveState applies the judging rules in the plainest way, to regions that list the same doors.
func naiveState(need int, regions []*fleet.Findings) fleet.State {
	if len(regions) == 0 {
		return fleet.Unknown
	}
	joint := map[int]fleet.DoorState{}
	testable := map[string]bool{}
	anyClosed := false
	for i, result := range regions[0].Doors {
		votes := map[fleet.DoorState]int{}
		for _, region := range regions {
			votes[region.Doors[i].State]++
		}
		if votes[fleet.Closed] > votes[fleet.Open] {
			joint[i] = fleet.Closed
			anyClosed = true
			testable[result.Door.Host] = true
		} else if votes[fleet.Open] > 0 {
			joint[i] = fleet.Open
			testable[result.Door.Host] = true
		}
	}
	voters := 0
	lockedOut := 0
	for _, region := range regions {
		open := map[string]bool{}
		tested := false
		for i, result := range region.Doors {
			tested = tested || result.State != fleet.Untested
			if cmp.Or(result.State, joint[i]) == fleet.Open {
				open[result.Door.Host] = true
			}
		}
		if tested {
			voters++
			if len(open) < min(need, len(testable)) {
				lockedOut++
			}
		}
	}
	switch {
	case voters == 0:
		return fleet.Unknown
	case 2*lockedOut > voters:
		return fleet.Down
	case anyClosed || lockedOut > 0:
		return fleet.Degraded
	}
	return fleet.Up
}

// delivery is a report and when it reaches the aggregator.
type delivery struct {
	at     fleet.Instant
	region int
	report fleet.Report
}

// randomReports makes a fleet's reports, delayed and repeated, and the naive verdict on each round.
func randomReports(random *rand.Rand, revision fleet.Revision, first fleet.Round,
	rounds int) (deliveries []delivery, want map[fleet.Round]fleet.State) {
	faults := []ft.Fault{
		ft.Open(), ft.Open(), ft.Open(), ft.Closed(), ft.Closed("a"), ft.Closed("b"), ft.Closed("https"), ft.Blind(),
		ft.Blind("a"), ft.Blind("IPv6"),
	}
	pick := func() ft.Fault { return faults[random.IntN(len(faults))] }
	want = map[fleet.Round]fleet.State{}
	for round := first; len(want) < rounds; round = round.Next() {
		var voters []*fleet.Findings
		shared := pick()
		for region := range 3 {
			if random.IntN(8) == 0 {
				continue
			}
			findings := ft.Findings(ft.Doors(revision.Fleet), shared, pick())
			voters = append(voters, findings)
			for range 1 + random.IntN(2) {
				delay := []time.Duration{interval, 3 * interval, 20 * interval}[random.IntN(3)]
				deliveries = append(deliveries,
					delivery{round.Start.Add(time.Duration(random.Int64N(int64(delay)))), region,
						fleet.Report{Fleet: revision.ID, Revision: revision.Number, Round: round, Findings: findings}})
			}
		}
		want[round] = naiveState(revision.Fleet.Need, voters)
	}
	return deliveries, want
}

func TestShuffledRepeatedAndDelayedReportsGiveTheNaiveTimeline(t *testing.T) {
	t.Parallel()
	const fleets, rounds = 12, 25
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			var configs []*fleet.Fleet
			for i := range fleets {
				configs = append(configs, ft.Fleet(fmt.Sprint(i), interval, "a", "b"))
				configs[i].Need = 1 + i%2
			}
			r := newRig(t, 3, configs...)
			var deliveries []delivery
			wants := make([]map[fleet.Round]fleet.State, fleets)
			for i, revision := range r.fleets {
				var more []delivery
				more, wants[i] = randomReports(random, revision, revision.RoundAt(r.now).Next(), rounds)
				deliveries = append(deliveries, more...)
			}
			r.deliver(random, deliveries)
			r.wait(20 * time.Second)
			r.restart() // so that what is compared is what was stored
			for i, want := range wants {
				compareEachSecond(t, r.a.Publisher.Page("").Fleets[i].Timeline, want)
			}
		})
	}
}

func (r *rig) deliver(random *rand.Rand, deliveries []delivery) {
	slices.SortStableFunc(deliveries, func(a, b delivery) int { return cmp.Compare(a.at, b.at) })
	for len(deliveries) > 0 {
		var batches [3][]fleet.Report
		for ; len(deliveries) > 0 && deliveries[0].at <= r.now; deliveries = deliveries[1:] {
			batches[deliveries[0].region] = append(batches[deliveries[0].region], deliveries[0].report)
		}
		for region, batch := range batches {
			random.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
			equal(r.t, "reports refused", len(r.upload(region, batch...).Refused), 0)
		}
		r.wait(time.Second)
		if random.IntN(20) == 0 {
			r.restart()
		}
	}
}

func compareEachSecond(t *testing.T, line timeline.Timeline, want map[fleet.Round]fleet.State) {
	var known time.Duration
	for round, state := range want {
		if state != fleet.Unknown {
			known += round.Length()
		}
		for at := round.Start; at < round.End; at = at.Add(time.Second) {
			got := fleet.Unknown
			if spans := line.Within(at, at.Add(time.Second)); len(spans) == 1 {
				got = spans[0].Outcome.Fleet.State
			}
			equal(t, fmt.Sprint("the state at ", at), got, state)
		}
	}
	equal(t, "all known time", line.Uptime(timeline.Fleet, 0, line.End()).Known(), known)
}
