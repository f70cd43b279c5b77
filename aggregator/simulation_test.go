package aggregator_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// The simulation runs each fault schedule as one fleet. The fleets of one world share its
// aggregators' comings and goings and its probers' troubles. The calm is long enough for fleet.flaky to end.
const fleetsPerWorld, orgsPerWorld, faultyRounds, calmRounds = 40, 8, 40, 18

var worlds = flag.Uint64("worlds", 3, "how many to simulate, of 40 fault schedules each")

// period is a run of rounds, counted from the start of the simulation.
type period struct{ from, to int }

func (p period) has(round int) bool { return p.from <= round && round < p.to }

func randomPeriod(random *rand.Rand, longest int) period {
	from := 1 + random.IntN(faultyRounds-1)
	return period{from, min(from+1+random.IntN(longest), faultyRounds)}
}

// episode is a fault that lasts a while.
type episode struct {
	period
	fault ft.Fault
}

func randomEpisodes(random *rand.Rand, count int, faults ...ft.Fault) (episodes []episode) {
	for range count {
		episodes = append(episodes, episode{randomPeriod(random, 12), faults[random.IntN(len(faults))]})
	}
	return episodes
}

func faultsAt(episodes []episode, round int) (faults []ft.Fault) {
	for _, e := range episodes {
		if e.has(round) {
			faults = append(faults, e.fault)
		}
	}
	return faults
}

// schedule is one fleet's faults: those that are real, and those that only one region meets.
type schedule struct {
	revision fleet.Revision
	first    fleet.Round
	doors    []fleet.Door
	real     []episode
	illusory []episode
}

// down is the ground truth: a client on a sound network could not have got in.
func (s *schedule) down(round int) bool {
	return !slices.ContainsFunc(ft.Findings(s.doors, faultsAt(s.real, round)...).Doors, func(d fleet.DoorResult) bool {
		return d.State == fleet.Open
	})
}

func (s *schedule) round(index int) fleet.Round {
	return s.revision.RoundAt(s.first.Start.Add(time.Duration(index) * interval))
}

func (s *schedule) index(at time.Time) int { return int(fleet.At(at).Sub(s.first.Start) / interval) }

// world keeps most regions sound. Regions 0 and 1 tell the truth, though region 1 may be partly
// blind. Region 2 may be wrong either way, blind or dead. Any may lose the aggregator for a while.
type world struct {
	*rig
	schedules []*schedule
	blindness [3][]episode
	dead      period
	cutOff    period
	stopped   []period
	spools    [3][]fleet.Report
	// absences are those of the two aggregators that come and go. Every fifth world has neither.
	absences [][]absence
	// moves counts the times that a shard with fleets changed hands.
	moves int
}

// absence is a time in which an aggregator takes no step.
type absence struct {
	period
	// It leaves in good order, or it stands still. Then it is restarted, or wakes up.
	leaves, restarts bool
}

func randomAbsences(random *rand.Rand) (absences []absence) {
	for from := 1 + random.IntN(8); from < faultyRounds; from += 1 + random.IntN(8) {
		a := absence{period: period{from, from + 1 + random.IntN(7)}, leaves: random.IntN(3) == 0}
		a.restarts = a.leaves || random.IntN(3) > 0
		absences = append(absences, a)
		from = a.to
	}
	return absences
}

func newWorld(t *testing.T, seed uint64) *world {
	random := rand.New(rand.NewPCG(seed, 2))
	var configs []*fleet.Fleet
	for i := range fleetsPerWorld {
		configs = append(configs, ft.Fleet(fmt.Sprint(i), interval, "a", "b"))
		configs[i].DownAfter = 1 + random.IntN(4)
		configs[i].UpAfter = 1 + random.IntN(3)
		configs[i].FlapWindow = 8 * interval
		configs[i].Regions = [][]string{nil, nil, nil, {"aws"}, {"aws", "gcp"}}[i%5]
	}
	ofOrgs := slices.Collect(slices.Chunk(configs, fleetsPerWorld/orgsPerWorld))
	w := &world{rig: newRig(t, 3, ofOrgs[0]...), dead: randomPeriod(random, 12), cutOff: randomPeriod(random, 10)}
	w.edit(func() {
		for i, fleets := range ofOrgs[1:] {
			w.addTenant(fmt.Sprint("tenant-", i), fleets...)
		}
	})
	if seed%5 != 4 {
		w.absences = [][]absence{randomAbsences(random), randomAbsences(random)}
	}
	for range random.IntN(4) {
		w.stopped = append(w.stopped, randomPeriod(random, 10))
	}
	// A door that one region cannot test and another wrongly finds open has no sound majority.
	illusions := []ft.Fault{ft.Closed(), ft.Closed("a"), ft.Dark("alpha")}
	if seed%2 == 0 {
		w.blindness[1] = randomEpisodes(random, 2, ft.Blind("IPv6"), ft.Blind("smtp"))
	} else {
		illusions = append(illusions, ft.Open())
	}
	w.blindness[2] = randomEpisodes(random, 2, ft.Blind("IPv6"), ft.Blind("smtp"), ft.Blind())
	w.wait(interval)
	for _, revision := range w.fleets {
		w.schedules = append(w.schedules, &schedule{
			revision: revision, first: revision.RoundAt(w.now), doors: ft.Doors(revision.Fleet),
			real: randomEpisodes(random, 1+random.IntN(7), ft.Closed(), ft.Closed("a"), ft.Closed("b"),
				ft.Closed("IPv4"), ft.Closed("IPv6"),
				ft.Dark("alpha"), ft.Dark("beta"), ft.Closed("https"), ft.Closed("a", "smtp")),
			illusory: randomEpisodes(random, random.IntN(3), illusions...),
		})
	}
	return w
}

func (w *world) probe(round int) {
	for region := range w.spools {
		if region == 2 && w.dead.has(round) {
			continue
		}
		for _, s := range w.schedules {
			faults := faultsAt(s.real, round)
			if region == 2 {
				faults = append(faults, faultsAt(s.illusory, round)...)
			}
			// A region that the fleet does not choose must have no say, whatever it sends.
			if !s.revision.Chooses(w.regions[region].Region) {
				faults = []ft.Fault{ft.Closed()}
			}
			findings := ft.Findings(s.doors, append(faults, faultsAt(w.blindness[region], round)...)...)
			w.spools[region] = append(w.spools[region], fleet.Report{
				Fleet:    s.revision.ID,
				Revision: 1,
				Round:    s.round(round),
				Findings: findings,
			})
		}
	}
}

// tendPeers stops and starts the other aggregators. All holds each one's process, whether or not it runs.
func (w *world) tendPeers(round int, all []*aggregator.Aggregator) {
	for i, absences := range w.absences {
		at := slices.IndexFunc(absences, func(a absence) bool { return a.has(round) })
		switch {
		case at >= 0 && w.peers[i] != nil:
			if absences[at].leaves {
				all[i].Judge.Release()
			}
			if absences[at].restarts {
				all[i] = nil
			}
			w.peers[i] = nil
		case at < 0:
			if all[i] == nil {
				all[i] = w.newAggregator(fmt.Sprint("peer-", i))
			}
			w.peers[i] = all[i]
		}
	}
}

func (w *world) run() {
	running := true
	processes := make([]*aggregator.Aggregator, len(w.absences))
	w.peers = slices.Clone(processes)
	for round := range faultyRounds + calmRounds {
		w.probe(round)
		if slices.ContainsFunc(w.stopped, func(p period) bool { return p.has(round) }) {
			running = false
			clear(processes)
			clear(w.peers)
			w.now = w.now.Add(interval)
			continue
		}
		w.tendPeers(round, processes)
		if !running {
			running = true
			w.restart()
		}
		// The unsound region goes first, to tempt the aggregator into a hasty verdict.
		for region := 2; region >= 0; region-- {
			w.away[region] = region == 2 && (w.dead.has(round) || w.cutOff.has(round))
			if !w.away[region] {
				slices.Reverse(w.spools[region])
				w.upload(region, w.spools[region]...)
				w.spools[region] = nil
				w.step()
			}
		}
		w.wait(interval)
	}
	leases := must(w.db.Head(w.t.Context())).Leases
	for _, lease := range leases[:orgsPerWorld] {
		w.moves += int(lease.Fence) - 1
	}
}

func (w *world) allEvents() (events []fleet.Event) {
	for org := range store.OrgID(orgsPerWorld) {
		events = append(events, w.eventsOf(store.Operator+org)...)
	}
	return events
}

func TestFaultSchedulesAgainstGroundTruth(t *testing.T) {
	t.Parallel()
	seen := map[fleet.EventType]int{}
	moves := 0
	count := *worlds
	if testing.Short() {
		count = 2
	}
	for seed := range count {
		w := newWorld(t, seed)
		w.run()
		moves += w.moves
		byFleet := map[string][]fleet.Event{}
		for _, event := range w.allEvents() {
			byFleet[event.Data.Fleet] = append(byFleet[event.Data.Fleet], event)
			seen[event.Type]++
		}
		for name, events := range byFleet {
			if err := checkNothingTwice(events); err != nil {
				t.Fatalf("seed %d, fleet %q: %v", seed, name, err)
			}
		}
		for _, s := range w.schedules {
			if err := s.checkOutages(byFleet[s.revision.Fleet.Name]); err != nil {
				t.Fatalf("seed %d, fleet %s: %v", seed, s.revision.Fleet.Name, err)
			}
		}
	}
	for _, kind := range []fleet.EventType{
		fleet.FleetDown, fleet.FleetWasDown, fleet.FleetPartial, fleet.FleetAtRisk, fleet.PathDown, fleet.HostDown,
		fleet.DoorClosed,
	} {
		if seen[kind] == 0 {
			t.Errorf("no schedule led to %s", kind)
		}
	}
	if moves < 10*int(count) {
		t.Errorf("shards changed hands only %d times", moves)
	}
	t.Log(seen, moves)
}

// checkNothingTwice wants each subject's alarms and recoveries to alternate, and all to have ended.
func checkNothingTwice(events []fleet.Event) error {
	standing := map[string]bool{}
	for _, event := range events {
		alarm, ends := event.Type.Ends()
		if _, begins := event.Type.Recovery(); begins {
			alarm = event.Type
		} else if !ends {
			continue
		}
		for _, subject := range event.Data.Subjects {
			key := string(alarm) + " " + subject
			if standing[key] != (ends || event.Data.Lasting) {
				return fmt.Errorf("%s of %s came out of turn", event.Type, subject)
			}
			standing[key] = true
			if ends {
				delete(standing, key)
			}
		}
	}
	if len(standing) > 0 {
		return fmt.Errorf("these never ended: %v", standing)
	}
	return nil
}

// checkOutages wants every announced outage to be real, and every real one announced exactly once.
func (s *schedule) checkOutages(events []fleet.Event) error {
	var announced []period
	for _, event := range events {
		if event.Type == fleet.FleetDown && !s.down(s.index(event.Data.Since)) {
			return fmt.Errorf("a false alarm for round %d", s.index(event.Data.Since))
		}
		if event.Type == fleet.FleetUp || event.Type == fleet.FleetWasDown {
			announced = append(announced, period{s.index(event.Data.Since), s.index(event.Data.Until)})
		}
	}
	for _, p := range announced {
		bad := 0
		for round := p.from; round < p.to; round++ {
			if s.down(round) {
				bad++
			}
		}
		if bad < s.revision.Fleet.DownAfter {
			return fmt.Errorf("rounds %v were announced, with only %d down", p, bad)
		}
	}
	return s.checkNoneMissed(announced)
}

func (s *schedule) checkNoneMissed(announced []period) error {
	for from := 0; from < faultyRounds; from++ {
		outage := period{from, from}
		for s.down(outage.to) {
			outage.to++
		}
		times := 0
		for _, p := range announced {
			if p.from < outage.to && outage.from < p.to {
				times++
			}
		}
		if outage.to-from >= s.revision.Fleet.DownAfter && times != 1 {
			return fmt.Errorf("the outage in rounds %v was announced %d times: %v", outage, times, announced)
		}
		from = outage.to
	}
	return nil
}
