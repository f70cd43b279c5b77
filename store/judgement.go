package store

import (
	"context"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/fleet/wire"
)

// Judgement is all that an aggregator decided in one pass over its shards.
type Judgement struct {
	// Changes.Position is set by Commit. Its Orgs, Fleets and Registrations are not the judge's to change.
	Changes
	// Owners has the organisation of each fleet that the changes are about.
	Owners map[fleet.ID]OrgID
	// DeletedSpans are the starts of spans that the changed ones have swallowed.
	DeletedSpans []Of[fleet.Instant]
	Evidence     []Of[Evidence]
	// Arrivals are the ids of those that were dealt with.
	Arrivals []int64
	// Regions are those whose Silent changed, in the order of their ids.
	Regions []Region
	Alerts  []Alert
}

// Basis is what a judge had read when it began a pass.
type Basis struct {
	Judge  JudgeID
	Leases Leases
	Position
}

// Evidence is why a fleet's state changed. It is kept for ever, unlike the reports.
type Evidence struct {
	At      fleet.Instant `cbor:"1,keyasint"`
	State   fleet.State   `cbor:"2,keyasint"`
	Regions []string      `cbor:"3,keyasint"`
	// Doors are those that some region found closed, slow or partly dead.
	Doors []fleet.DoorVerdict `cbor:"4,keyasint"`
	// Answers are what some of those doors' servers said.
	Answers []fleet.Answer `cbor:"5,keyasint,omitempty"`
	// Run is the one that changed a timer's state, or nil.
	Run *fleet.Run `cbor:"6,keyasint,omitempty"`
}

// Witnesses names the regions that found one of the evidence's doors closed.
func (e Evidence) Witnesses(door fleet.DoorVerdict) (regions []string) {
	for i, view := range door.Views {
		if view.State == fleet.Closed {
			regions = append(regions, e.Regions[i])
		}
	}
	return regions
}

// Empty reports whether there is nothing to commit.
func (j *Judgement) Empty() bool {
	return len(j.Arrivals)+len(j.Standings)+len(j.Regions)+len(j.Alerts) == 0
}

// shards returns those whose sequence the judgement moves, and those of them in which it touches what others write too.
func (j *Judgement) shards() (moved, shared Shards) {
	for _, incident := range j.Incidents {
		shared.Add(ShardOf(incident.Org))
	}
	for _, alert := range j.Alerts {
		shared.Add(ShardOf(alert.Org))
	}
	moved = shared
	for _, org := range j.Owners {
		moved.Add(ShardOf(org))
	}
	return moved, shared
}

// Commit stores a judgement whole, so that an alert and the record that it was announced cannot come apart.
// It changes j to what was stored after any edits made since the basis. It fails with ErrFenced if one
// of the judge's shards has moved, or with ErrOvertaken if another judgement came first.
func (s *Store) Commit(ctx context.Context, basis *Basis, j *Judgement) error {
	return s.write(ctx, "storing verdicts", func(q *queries) {
		moved, shared := j.shards()
		q.beat(basis.Judge)
		j.Position = q.advance(basis, moved)
		q.lockOrgs(shared)
		q.rebase(j, basis.Edits)
		for chunk := range slices.Chunk(j.Arrivals, idsPerStatement) {
			q.run(`DELETE FROM arrivals WHERE id IN ` + numbers(chunk))
		}
		q.deleteSpans(j.DeletedSpans)
		q.saveChanges(j.Changes, func(id fleet.ID) Seq { return j.stampOf(j.Owners[id]) })
		q.saveIncidents(j.Incidents, j.stampOf)
		q.saveEvidence(j.Evidence)
		for _, region := range j.Regions {
			q.run(`UPDATE regions SET silent_at = ? WHERE id = ?`, region.Silent, region.ID)
		}
		q.announce(j.Alerts)
	})
}

// announce stores the judge's alerts, which are all of one moment, with their causes and in their groups.
func (q *queries) announce(alerts []Alert) {
	if len(alerts) == 0 {
		return
	}
	attributions, mended := q.attribute(alerts)
	q.address(alerts)
	queued := q.raise(alerts)
	q.saveAttributions(attributions, mended)
	messages := q.group(queued, mended, fleet.At(alerts[0].Event.Timestamp))
	q.inheritAcknowledgements(queued, messages)
}

// stampOf is the seq of the rows that a judgement writes for an organisation.
func (j *Judgement) stampOf(org OrgID) Seq { return stamp(ShardOf(org), j.Judged[ShardOf(org)]) }

// advance locks a judge's leases, checks that they are as it read them, and numbers a judgement in some of them.
func (q *queries) advance(basis *Basis, moved Shards) Position {
	held := basis.Leases.HeldBy(basis.Judge)
	if held == 0 || moved&^held != 0 {
		q.fail(ErrFenced)
		return Position{}
	}
	leases, judged := q.shards(held, q.dialect.forUpdate)
	for shard := range held.All() {
		if leases[shard] != basis.Leases[shard] {
			q.fail(ErrFenced)
		}
		if judged[shard] != basis.Judged[shard] {
			q.fail(ErrOvertaken)
		}
	}
	next := basis.Position
	for shard := range moved.All() {
		next.Judged[shard]++
	}
	if moved != 0 {
		q.run(`UPDATE shards SET seq = seq + 1 WHERE id IN ` + moved.list())
	}
	return next
}

func (q *queries) deleteSpans(starts []Of[fleet.Instant]) {
	const one = `fleet_id = ? AND span_start = ?`
	for chunk := range slices.Chunk(starts, q.dialect.rowsPerStatement) {
		var args []any
		for _, start := range chunk {
			args = append(args, int64(start.Fleet), int64(start.Value))
		}
		q.run(`DELETE FROM spans WHERE `+one+strings.Repeat(` OR `+one, len(chunk)-1), args...)
	}
}

// saveChanges stores the rows that belong to fleets, each under its fleet's seq.
func (q *queries) saveChanges(c Changes, seq func(fleet.ID) Seq) {
	insert(q, `spans (fleet_id, span_start, span_end, outcome, seq)`, c.Spans,
		`ON CONFLICT (fleet_id, span_start) DO UPDATE
		SET span_end = excluded.span_end, outcome = excluded.outcome, seq = excluded.seq`,
		func(s Of[timeline.Span]) []any {
			outcome := []byte(s.Value.Outcome.Encoded())
			return []any{int64(s.Fleet), int64(s.Value.Start), int64(s.Value.End), outcome, int64(seq(s.Fleet))}
		})
	replace(q, "standings", c.Standings, seq)
	replace(q, "verdicts", c.Verdicts, seq)
	replace(q, "ledgers", c.Ledgers, seq)
	replace(q, "latencies", c.Latencies, seq)
}

func replace[T any](q *queries, table string, rows []Of[*T], seq func(fleet.ID) Seq) {
	insert(q, table+` (fleet_id, body, seq)`, rows,
		`ON CONFLICT (fleet_id) DO UPDATE SET body = excluded.body, seq = excluded.seq`,
		func(row Of[*T]) []any { return []any{int64(row.Fleet), wire.Marshal(row.Value), int64(seq(row.Fleet))} })
}

func (q *queries) saveEvidence(evidence []Of[Evidence]) {
	insert(q, `evidence (fleet_id, round_start, body)`, evidence,
		`ON CONFLICT (fleet_id, round_start) DO UPDATE SET body = excluded.body`,
		func(e Of[Evidence]) []any { return []any{e.Fleet, e.Value.At, wire.Marshal(&e.Value)} })
}

// AddHistory stores a past that no report stands behind, for the demo and the benchmarks.
func (s *Store) AddHistory(ctx context.Context, history Changes) error {
	return s.write(ctx, "storing history", func(q *queries) {
		seq := q.nextSeq()
		q.shards(AllShards, q.dialect.forUpdate)
		q.run(`UPDATE shards SET seq = seq + 1`) // it overtakes any judgement that is being worked out
		q.saveChanges(history, func(fleet.ID) Seq { return seq })
		q.saveIncidents(history.Incidents, func(OrgID) Seq { return seq })
	})
}

// Evidence lists the evidence for a fleet's changes of state in [from, to), oldest first.
func (s *Store) Evidence(ctx context.Context, id fleet.ID, from, to fleet.Instant) ([]Evidence, error) {
	return s.evidence(ctx, `fleet_id = ? AND round_start >= ? AND round_start < ? ORDER BY round_start`, id, from, to)
}

// EvidenceBefore reads the evidence for a fleet's last change of state before an instant. It is empty if there is none.
func (s *Store) EvidenceBefore(ctx context.Context, id fleet.ID, before fleet.Instant) (Evidence, error) {
	last, err := s.evidence(ctx, `fleet_id = ? AND round_start < ? ORDER BY round_start DESC LIMIT 1`, id, before)
	if len(last) == 0 {
		return Evidence{}, err
	}
	return last[0], err
}

func (s *Store) evidence(ctx context.Context, where string, args ...any) (evidence []Evidence, err error) {
	err = s.readDirect(ctx, "reading evidence", func(q *queries) {
		var body []byte
		q.query(`SELECT body FROM evidence WHERE `+where, args...).
			each(func() { evidence = append(evidence, *fromCBOR[Evidence](q, body)) }, &body)
	})
	return evidence, err
}
