package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/latency"
)

// reportKey names one report.
type reportKey struct {
	RoundKey
	region int64
}

func (k reportKey) compare(other reportKey) int {
	return cmp.Or(
		cmp.Compare(k.Fleet, other.Fleet),
		cmp.Compare(k.Round.Start, other.Round.Start),
		cmp.Compare(k.Round.End, other.Round.End),
		cmp.Compare(k.region, other.region),
	)
}

// queueSlot is where in latency_queue a report waits.
type queueSlot struct {
	shard Shard
	step  fleet.Instant
}

// unqueued gathers reports for latency_queue, so that an upload adds a few rows and not one for each report.
type unqueued map[queueSlot][]reportKey

func (u unqueued) add(shard Shard, key reportKey) {
	slot := queueSlot{shard: shard, step: latency.Minutes.At(key.Round.Start).Start}
	u[slot] = append(u[slot], key)
}

const queueColumns = `latency_queue (shard, step_start, size, body)`

func (s queueSlot) row(keys []reportKey) []any {
	body := make([]byte, 0, 10*len(keys))
	for _, key := range keys {
		body = binary.AppendVarint(body, int64(key.Fleet))
		body = binary.AppendVarint(body, int64(key.Round.Start-s.step))
		body = binary.AppendVarint(body, int64(key.Round.End-key.Round.Start))
		body = binary.AppendVarint(body, key.region)
	}
	return []any{int64(s.shard), int64(s.step), int64(len(keys)), body}
}

func (q *queries) queueLatency(reports unqueued) {
	slots := slices.SortedFunc(maps.Keys(reports), func(a, b queueSlot) int {
		return cmp.Or(cmp.Compare(a.shard, b.shard), cmp.Compare(a.step, b.step))
	})
	insert(q, queueColumns, slots, ``, func(slot queueSlot) []any { return slot.row(reports[slot]) })
}

// eachQueued visits the reports in those rows of the queue.
func (q *queries) eachQueued(visit func(row int64, key reportKey), where string, args ...any) {
	var row, step int64
	var body []byte
	next := func() int64 {
		number, size := binary.Varint(body)
		if size <= 0 {
			q.fail(errors.New("a row of latency_queue is damaged"))
			size = len(body)
		}
		body = body[size:]
		return number
	}
	q.query(`SELECT id, step_start, body FROM latency_queue WHERE `+where, args...).each(func() {
		for len(body) > 0 {
			id := next()
			start := step + next()
			end := start + next()
			visit(row, reportKey{RoundKey: roundKey(id, start, end), region: next()})
		}
	}, &row, &step, &body)
}

// LatencyDue returns those of some shards that have reports to count, in steps that start at or before an instant.
func (s *Store) LatencyDue(ctx context.Context, shards Shards, upTo fleet.Instant) (due Shards, err error) {
	if shards == 0 {
		return 0, nil
	}
	err = s.readDirect(ctx, "looking for latencies to count", func(q *queries) {
		var shard Shard
		q.query(`SELECT id FROM shards WHERE id IN `+shards.list()+`
			AND EXISTS (SELECT 1 FROM latency_queue WHERE shard = shards.id AND step_start <= ?)`, upTo).
			each(func() { due.Add(shard) }, &shard)
	})
	return due, err
}

// maxReportsAtOnce bounds the keys in memory, at 32 bytes each.
const maxReportsAtOnce = 300_000

// BackfillLatency queues the newest of the reports that were stored before there was a history.
// It reports whether any are left.
func (s *Store) BackfillLatency(ctx context.Context) (more bool, err error) {
	const what = "queueing old reports for the latency history"
	var newest, oldest fleet.Instant
	var pending bool
	reports := unqueued{}
	err = s.readDirect(ctx, what, func(q *queries) {
		pending = q.query(`SELECT next_start FROM latency_backfill`).into(&newest)
		if !pending {
			return
		}
		more = q.query(`SELECT round_start FROM reports WHERE round_start <= ?
			ORDER BY round_start DESC LIMIT 1 OFFSET ?`, newest, maxReportsAtOnce).into(&oldest)
		var org, id, start, end, region int64
		q.query(`SELECT f.org_id, r.fleet_id, r.round_start, r.round_end, r.region_id FROM reports r CROSS JOIN fleets f
			WHERE f.id = r.fleet_id AND r.round_start BETWEEN ? AND ? AND r.queued = 0`, oldest, newest).each(func() {
			reports.add(ShardOf(OrgID(org)), reportKey{RoundKey: roundKey(id, start, end), region: region})
		}, &org, &id, &start, &end, &region)
	})
	if err != nil || !pending {
		return false, err
	}
	return more, s.write(ctx, what, func(q *queries) {
		moved := q.run(`UPDATE latency_backfill SET next_start = ? WHERE next_start = ?`, oldest-1, newest)
		if moved == 0 {
			q.fail(ErrOvertaken)
		}
		q.queueLatency(reports)
		if !more {
			q.run(`DELETE FROM latency_backfill`)
		}
	})
}
