package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/latency"
)

// recentQueue is how far back a reader looks in the queue. What is older there is about to be counted.
const recentQueue = 15 * time.Minute

// Latency answers a query about one of an organisation's fleets. It has the reports that
// are still waiting for their five minutes to end, so it is as current as the verdicts.
func (s *Store) Latency(
	ctx context.Context, org OrgID, id fleet.ID, query latency.Query, now fleet.Instant,
) (latency.History, error) {
	reader := latency.NewReader(query)
	err := s.read(ctx, "reading the latency history", func(q *queries) {
		recent := fleet.Period{Start: max(query.Start, now.Add(-recentQueue)), End: query.End}
		waiting := s.waitingLatency(q, ShardOf(org), id, recent)
		addWaiting := func(before fleet.Instant) {
			for len(waiting) > 0 && waiting[0].Start < before {
				q.fail(reader.Add(waiting[0]))
				waiting = waiting[1:]
			}
		}
		for _, source := range query.Sources(q.newestLatency(id)) {
			q.eachLatencyStep(id, source, query.Reads, func(step latency.Step) {
				addWaiting(step.Start)
				q.fail(reader.Add(step))
			})
		}
		addWaiting(query.End)
	})
	return reader.History(), err
}

func (s *Store) waitingLatency(q *queries, shard Shard, id fleet.ID, during fleet.Period) []latency.Step {
	from := latency.Minutes.At(during.Start).Start
	var keys []reportKey
	q.eachQueued(func(_ int64, key reportKey) {
		if key.Fleet == id && from <= key.Round.Start && key.Round.Start < during.End {
			keys = append(keys, key)
		}
	}, `shard = ? AND step_start >= ?`, shard, from)
	slices.SortFunc(keys, reportKey.compare)
	steps, _ := s.tallyReports(q, keys)
	return steps
}

// newestLatency is the start of a fleet's newest step of five minutes, or zero.
func (q *queries) newestLatency(id fleet.ID) (newest fleet.Instant) {
	q.keptQuery(`SELECT step_start FROM latency_steps WHERE fleet_id = ? AND tier = ? ORDER BY step_start DESC LIMIT 1`,
		id, latency.Minutes).into(&newest)
	return newest
}

func everyStage(latency.Stage) bool { return true }

// eachLatencyStep visits a fleet's stored steps in order, with the sketches of some stages.
// A step's bytes last only for its visit.
func (q *queries) eachLatencyStep(
	id fleet.ID, steps latency.Range, reads func(latency.Stage) bool, visit func(latency.Step),
) {
	step := latency.Step{Tier: steps.Tier}
	names := []string{"step_start", "series"}
	columns := []any{&step.Start, (*sql.RawBytes)(&step.Index)}
	for stage := range latency.Stage(latency.StageCount) {
		if reads(stage) {
			names = append(names, stage.String())
			columns = append(columns, (*sql.RawBytes)(&step.Sketches[stage]))
		}
	}
	q.keptQuery(`SELECT `+strings.Join(names, ", ")+` FROM latency_steps
		WHERE fleet_id = ? AND tier = ? AND step_start >= ? AND step_start < ? ORDER BY step_start`,
		id, steps.Tier, steps.Start, steps.End).each(func() { visit(step) }, columns...)
}

func (q *queries) saveLatency(steps []Of[latency.Step]) {
	insert(q, `latency_steps (fleet_id, tier, step_start, series, total, dns, connect, tls, reply)`, steps,
		`ON CONFLICT (fleet_id, tier, step_start) DO UPDATE SET series = excluded.series, total = excluded.total,
		dns = excluded.dns, connect = excluded.connect, tls = excluded.tls, reply = excluded.reply`,
		func(s Of[latency.Step]) []any {
			row := []any{int64(s.Fleet), int64(s.Value.Tier), int64(s.Value.Start), s.Value.Index}
			for _, sketches := range s.Value.Sketches {
				row = append(row, sketches)
			}
			return row
		})
}

// AddLatency stores steps of five minutes that no report stands behind, for the demo and the benchmarks.
func (s *Store) AddLatency(ctx context.Context, f fleet.Revision, steps []latency.Step, now fleet.Instant) error {
	slices.SortFunc(steps, func(a, b latency.Step) int { return cmp.Compare(a.Start, b.Start) })
	return s.write(ctx, "storing latency history", func(q *queries) {
		q.run(s.dialect.allowIdling)
		q.lockLatency(ShardOf(f.Org))
		q.saveLatency(q.addLatency(f.ID, steps, func() int { return latency.MaxHosts(f.Fleet) }, now))
	})
}
