package demo

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/prober"
	"ajar/simnet"
	"ajar/store"
)

// The check-in service went unwatched for a while, to show that unknown time is not uptime.
const (
	gapAgo    = 45 * fleet.Day
	gapLength = 30 * time.Hour
)

// historian makes one fleet's history. Each state in it is a real verdict on the simulated network.
type historian struct {
	world  *simnet.World
	prober *prober.Prober
	fleet  *fleet.Fleet
	// reports are by closedDoors.
	reports map[string]fleet.Report
}

func (h *historian) judge(ctx context.Context, s scene) *fleet.Verdict {
	// A busy machine must not spoil 90 days.
	patient := *h.fleet
	patient.Timeout = 10 * time.Second
	patient.SlowAfter = 0
	// Any answer can stand for a late one, which saves the wait.
	if s.lag > 0 {
		patient.SlowAfter = time.Nanosecond
		s.lag = 0
	}
	end := s.begin(h.world, simnet.Refuse)
	defer end()
	round, cancel := context.WithTimeout(ctx, 3*patient.Timeout)
	defer cancel()
	report := fleet.Report{Revision: 1, Region: regions[0]}
	report.Findings, report.Timings = h.prober.Probe(round, prober.Job{Fleet: &patient, Unguarded: true})
	verdict := fleet.Judge(h.fleet, []fleet.Report{report})
	h.reports[closedDoors(timeline.NewOutcome(verdict))] = report
	return verdict
}

// addPast adds 90 days of a fleet to the history, and returns their timeline.
func addPast(
	ctx context.Context, history *store.Changes, world *simnet.World, f fleet.Revision, now fleet.Instant,
) (timeline.Timeline, error) {
	p, err := prober.New(prober.Options{Network: world.Network("history")})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	h := &historian{world: world, prober: p, fleet: f.Fleet, reports: map[string]fleet.Report{}}
	healthy := timeline.NewOutcome(h.judge(ctx, scene{}))
	spans := timeline.Timeline{{Start: now.Add(-90 * fleet.Day), End: now, Outcome: healthy}}
	if f.Fleet.Name == world.Fleet.Name {
		spans[0].End = now.Add(-gapAgo)
		spans = append(spans, timeline.Span{Start: now.Add(-gapAgo + gapLength), End: now, Outcome: healthy})
	}
	spans = withMaintenance(spans, f.Fleet)
	for _, e := range past[f.Fleet.Name] {
		verdict := h.judge(ctx, e.scene)
		incident, opened := e.incident(f.ID, timeline.Cause(verdict, e.host), now)
		outcome := timeline.NewOutcome(verdict)
		spans = spans.Overwrite(timeline.Span{Start: incident.Start, End: incident.End, Outcome: outcome})
		if opened {
			history.Incidents = append(history.Incidents, store.Incident{Org: store.Operator, Incident: incident})
		}
	}
	for _, span := range spans {
		history.Spans = append(history.Spans, store.Of[timeline.Span]{Fleet: f.ID, Value: span})
	}
	ledger := simulateAttempts(f.Fleet, spans, h.reports)
	history.Ledgers = append(history.Ledgers, store.Of[*timeline.Ledger]{Fleet: f.ID, Value: ledger})
	history.Latencies = append(history.Latencies, simulateLatency(f.ID, now))
	return spans, nil
}

// withMaintenance marks the fleet's planned windows in healthy time.
func withMaintenance(healthy timeline.Timeline, f *fleet.Fleet) timeline.Timeline {
	spans := slices.Clone(healthy)
	for _, span := range healthy {
		period := fleet.Period{Start: span.Start, End: span.End}
		windows := fleet.RoundWindows{Period: period, Windows: f.Windows(span.Start, span.End)}
		for _, marked := range span.Outcome.Under(windows) {
			spans = spans.Overwrite(marked)
		}
	}
	return spans
}

func simulateLatency(id fleet.ID, now fleet.Instant) store.Of[*snapshot.Latencies] {
	var steps []snapshot.LatencySums
	random := rand.New(rand.NewPCG(uint64(id), 1))
	for ago := fleet.Day - snapshot.LatencyStep; ago > 0; ago -= snapshot.LatencyStep {
		step := snapshot.NewLatencySums(now.Add(-ago))
		for i, region := range regions {
			usual := usualLatency(i)
			noise := time.Duration(random.Int64N(int64(usual / 4)))
			step.Regions = append(step.Regions, snapshot.LatencySum{Region: region, Sum: usual + noise, Rounds: 1})
		}
		steps = append(steps, step)
	}
	return store.Of[*snapshot.Latencies]{Fleet: id, Value: new(snapshot.Latencies{}.With(steps...))}
}
