package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"ajar/fleet"
	"ajar/fleet/latency"
	"ajar/fleet/wire"
	"ajar/internal/xslices"
)

// reportsPerBatch keeps a transaction short, so that ingest never waits long behind it.
const reportsPerBatch = 2000

// latencyBatch is reports that are counted in one transaction, and the rows of the queue that hold exactly them.
type latencyBatch struct {
	rows    []int64
	reports []reportKey
}

// latencyTurn is the right to write a shard's steps. It lapses when anybody else writes them, so it needs no lease.
type latencyTurn struct {
	shard   Shard
	version int64
}

// CountLatency moves the newest hour of a shard's queue, among the steps that start at or before upTo, into the
// history, and reports whether it left a backlog. It fails with ErrOvertaken if another aggregator is doing the same.
// What it had counted by then stays.
func (s *Store) CountLatency(ctx context.Context, shard Shard, upTo, now fleet.Instant) (more bool, err error) {
	turn := &latencyTurn{shard: shard}
	var queued []latencyBatch
	err = s.read(ctx, "reading the latency queue", func(q *queries) {
		q.query(`SELECT version FROM latency_shards WHERE shard = ?`, shard).into(&turn.version)
		queued, more = q.newestQueued(shard, upTo)
	})
	if err != nil || len(queued) == 0 {
		return false, err
	}
	batches, err := s.splitBatch(ctx, turn, queued)
	if err != nil {
		return false, err
	}
	for _, batch := range batches {
		if err := s.countBatch(ctx, turn, batch, now); err != nil {
			return false, err
		}
	}
	return more, nil
}

// newestQueued returns a batch for each row, in the order in which they were written.
func (q *queries) newestQueued(shard Shard, upTo fleet.Instant) (queued []latencyBatch, more bool) {
	const maxRows = 20_000
	var rows []int64
	var id, size, total int64
	var step, hour fleet.Instant
	q.query(`SELECT id, size, step_start FROM latency_queue WHERE shard = ? AND step_start <= ?
		ORDER BY step_start DESC LIMIT ?`, shard, upTo, maxRows+1).each(func() {
		hour = max(hour, latency.Hours.At(step).Start)
		more = more || step < hour || total >= maxReportsAtOnce || len(rows) == maxRows
		if !more {
			rows = append(rows, id)
			total += size
		}
	}, &id, &size, &step)
	reports := map[int64][]reportKey{}
	add := func(row int64, key reportKey) { reports[row] = append(reports[row], key) }
	for chunk := range slices.Chunk(rows, idsPerStatement) {
		q.eachQueued(add, `id IN `+numbers(chunk))
	}
	slices.Sort(rows)
	for _, row := range rows {
		queued = append(queued, latencyBatch{rows: []int64{row}, reports: reports[row]})
	}
	return queued, more
}

// joinBatches makes one of several, with its reports in order.
func joinBatches(batches []latencyBatch) (whole latencyBatch) {
	for _, batch := range batches {
		whole.rows = append(whole.rows, batch.rows...)
		whole.reports = append(whole.reports, batch.reports...)
	}
	slices.SortFunc(whole.reports, reportKey.compare)
	return whole
}

// runs yields the stretches of a slice whose elements have the same key.
func runs[T any, Key comparable](list []T, key func(T) Key) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for rest := list; len(rest) > 0; {
			first := key(rest[0])
			length := 1
			for length < len(rest) && key(rest[length]) == first {
				length++
			}
			if !yield(rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

func (k reportKey) fleetID() fleet.ID { return k.Fleet }

func (k reportKey) step() fleet.Instant { return latency.Minutes.At(k.Round.Start).Start }

// splitBatch rewrites rows of the queue, each of which has a little of many fleets, as rows of a few whole fleets.
func (s *Store) splitBatch(ctx context.Context, turn *latencyTurn, queued []latencyBatch) ([]latencyBatch, error) {
	whole := joinBatches(queued)
	var batches []latencyBatch
	for reports := range runs(whole.reports, reportKey.fleetID) {
		if len(batches) == 0 || len(batches[len(batches)-1].reports) >= reportsPerBatch {
			batches = append(batches, latencyBatch{})
		}
		last := &batches[len(batches)-1]
		last.reports = append(last.reports, reports...)
	}
	if len(batches) <= 1 {
		return []latencyBatch{whole}, nil
	}
	// Rewriting ends any other turn, so two aggregators that both kept doing it would never count.
	if slices.EqualFunc(batches, queued, func(a, b latencyBatch) bool { return slices.Equal(a.reports, b.reports) }) {
		return queued, nil
	}
	return batches, s.write(ctx, "sorting the latency queue", func(q *queries) {
		q.dequeue(turn, whole.rows)
		for i, batch := range batches {
			slot := queueSlot{shard: turn.shard}
			for _, key := range batch.reports {
				slot.step = max(slot.step, key.step())
			}
			var id int64
			const statement = `INSERT INTO ` + queueColumns + ` VALUES (?, ?, ?, ?) RETURNING id`
			q.query(statement, slot.row(batch.reports)...).into(&id)
			batches[i].rows = []int64{id}
		}
	})
}

// dequeue locks the shard's steps, checks that the turn still holds, and deletes rows of the queue.
func (q *queries) dequeue(turn *latencyTurn, rows []int64) {
	turn.version++
	if q.lockLatency(turn.shard) != turn.version {
		q.fail(ErrOvertaken)
	}
	for chunk := range slices.Chunk(rows, idsPerStatement) {
		deleted := q.run(`DELETE FROM latency_queue WHERE id IN ` + numbers(chunk))
		if deleted != int64(len(chunk)) {
			q.fail(ErrOvertaken)
		}
	}
}

// lockLatency ends any turn on a shard, and returns its new version.
func (q *queries) lockLatency(shard Shard) (version int64) {
	q.query(`INSERT INTO latency_shards (shard, version) VALUES (?, 1)
		ON CONFLICT (shard) DO UPDATE SET version = latency_shards.version + 1 RETURNING version`, shard).into(&version)
	return version
}

func (s *Store) countBatch(ctx context.Context, turn *latencyTurn, batch latencyBatch, now fleet.Instant) error {
	const what = "adding reports to the latency history"
	var changed []Of[latency.Step]
	// The turn shows afterwards whether the steps stayed as they were read.
	err := s.readDirect(ctx, what, func(q *queries) {
		for keys := range runs(batch.reports, reportKey.fleetID) {
			fresh, maxHosts := s.tallyReports(q, keys)
			changed = append(changed, q.addLatency(keys[0].Fleet, fresh, maxHosts, now)...)
		}
	})
	if err != nil {
		return err
	}
	return s.write(ctx, what, func(q *queries) {
		q.dequeue(turn, batch.rows)
		q.saveLatency(changed)
	})
}

// addLatency works out the steps to store for a fleet's fresh ones.
func (q *queries) addLatency(
	id fleet.ID, fresh []latency.Step, maxHosts func() int, now fleet.Instant,
) (changed []Of[latency.Step]) {
	if len(fresh) == 0 {
		return nil
	}
	record := latency.Record{Newest: q.newestLatency(id), MaxHosts: maxHosts}
	record.Each = func(source latency.Range, visit func(latency.Step)) {
		q.eachLatencyStep(id, source, everyStage, visit)
	}
	steps, err := record.Add(fresh, now)
	if err != nil {
		q.fail(fmt.Errorf("fleet %d: %w", id, err))
	}
	for _, step := range steps {
		changed = append(changed, Of[latency.Step]{Fleet: id, Value: step})
	}
	return changed
}

// tallyReports makes steps of one fleet's reports, whose keys are in order. It also
// returns a function that reads how many hosts the reports' revisions leave room for.
func (s *Store) tallyReports(q *queries, keys []reportKey) (steps []latency.Step, maxHosts func() int) {
	var revisions []int64
	maxHosts = func() int { return q.maxHosts(keys[0].Fleet, revisions) }
	for ofStep := range runs(keys, reportKey.step) {
		reports := q.queuedReports(ofStep)
		for _, report := range reports {
			if !slices.Contains(revisions, report.Revision) {
				revisions = append(revisions, report.Revision)
			}
		}
		tally := latency.NewTally(sync.OnceValue(maxHosts))
		for _, report := range reports {
			s.tallyReport(q, tally, report)
		}
		step, err := tally.Step(latency.Minutes, ofStep[0].Round.Start)
		q.fail(err)
		if len(step.Index) > 0 {
			steps = append(steps, step)
		}
	}
	return steps, maxHosts
}

// namedReport is a report and the name of its region.
type namedReport struct {
	Report
	regionName string
}

// queuedReports reads some of one fleet's, but for any that retention or a deletion has taken meanwhile.
func (q *queries) queuedReports(keys []reportKey) (reports []namedReport) {
	id := keys[0].Fleet
	starts := slices.Compact(xslices.Map(keys, func(key reportKey) fleet.Instant { return key.Round.Start }))
	var r namedReport
	var start, end int64
	var digest []byte
	q.query(`SELECT r.round_start, r.round_end, r.region_id, g.name, r.revision, r.digest, r.timings
		FROM fleets f CROSS JOIN reports r CROSS JOIN regions g
		WHERE f.id = ? AND r.fleet_id = f.id AND g.id = r.region_id AND r.round_start IN `+numbers(starts), id).
		each(func() {
			r.RoundKey = roundKey(int64(id), start, end)
			copy(r.Digest[:], digest)
			key := reportKey{RoundKey: r.RoundKey, region: r.Region}
			_, queued := slices.BinarySearchFunc(keys, key, reportKey.compare)
			if queued {
				reports = append(reports, r)
			}
		}, &start, &end, &r.Region, &r.regionName, &r.Revision, &digest, &r.Timings)
	return reports
}

// tallyReport passes over a report that cannot be read, which would otherwise hold up its shard for ever.
func (s *Store) tallyReport(q *queries, tally *latency.Tally, report namedReport) {
	findings, err := s.decodedFindings(q, report.FindingsKey())
	if err != nil {
		return
	}
	timings, err := wire.DecodeTimings(report.Timings, len(findings.Doors))
	if err == nil {
		tally.AddReport(fleet.Report{Region: report.regionName, Findings: findings, Timings: timings})
	}
}

func (q *queries) maxHosts(id fleet.ID, revisions []int64) (limit int) {
	if len(revisions) == 0 {
		return 0
	}
	var body string
	q.query(`SELECT body FROM revisions WHERE fleet_id = ? AND revision IN `+numbers(revisions), id).each(func() {
		limit = max(limit, latency.MaxHosts(new(fromJSON[fleet.Fleet](q, body))))
	}, &body)
	return limit
}
