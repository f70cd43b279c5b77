package store

import (
	"context"
	"database/sql"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/fleet/watch"
)

// How long an aggregator waits for the database.
const (
	// PollTimeout is for a small query, and so gives up only on a database that has gone silent.
	PollTimeout = 5 * time.Second
	// WorkTimeout leaves room for a pass of the judge, or a large edit.
	WorkTimeout = 15 * time.Second
	// LoadTimeout is for reading or migrating everything.
	LoadTimeout = 2 * time.Minute
)

// Head is the little that an aggregator polls.
type Head struct {
	Installation string
	Position
	Leases  Leases
	Judges  []Judge
	Regions []Region
	// LastArrival is the id of the newest arrival, or zero. Every edit made before its
	// round was probed is within Position.
	LastArrival int64
}

// Head reads how far the database has got. Polling needs no session, unlike LISTEN.
func (s *Store) Head(ctx context.Context) (h Head, err error) {
	err = s.readDirect(ctx, "reading the database", func(q *queries) {
		q.query(`SELECT id, seq, (SELECT coalesce(max(id), 0) FROM arrivals) FROM installation`).
			into(&h.Installation, &h.Edits, &h.LastArrival)
		h.Leases, h.Judged = q.shards(AllShards, "")
		h.Judges = q.judges()
		// They come after the leases, and so have all that a shard's former holder said of them.
		h.Regions = q.regions()
	})
	return h, err
}

// LastEdit is how far an aggregator must have read to show every edit made so far.
func (s *Store) LastEdit(ctx context.Context) (Seq, error) {
	return fetch(ctx, s, "reading the database", (*queries).lastEdit)
}

// Changes are the mirrored rows that changed, up to and including Position.
type Changes struct {
	Position
	// Regions are all of them, if there has been an edit.
	Regions       []Region
	Orgs          []Org
	Fleets        []FleetRecord
	Spans         []Of[timeline.Span]
	Standings     []Of[*Standing]
	Verdicts      []Of[*fleet.Verdict]
	Latencies     []Of[*snapshot.Latencies]
	Ledgers       []Of[*timeline.Ledger]
	Incidents     []Incident
	Registrations []fleet.Registration
	Reservations  []Reservation
	Imported      []ImportedHistory
}

// Of is a value that belongs to a fleet.
type Of[T any] struct {
	Fleet fleet.ID
	Value T
}

// Standing is what is known of a fleet that changes with every round.
type Standing struct {
	// Round is the newest judged, and Revision the one that it was judged under.
	Round    fleet.Round `cbor:"1,keyasint"`
	Revision int64       `cbor:"2,keyasint"`
	// Reported holds the end of each region's newest round, by the region's name.
	Reported map[string]fleet.Instant `cbor:"3,keyasint"`
	// Latency is the step that is still being added to.
	Latency snapshot.LatencySums `cbor:"4,keyasint"`
	Watch   watch.State          `cbor:"5,keyasint"`
	// CheckedIn is the check-in that a timer was last judged by. Excused is the end of
	// a time when Ajar was away, in which a later one may have been missed.
	CheckedIn fleet.Instant `cbor:"6,keyasint,omitempty"`
	Excused   fleet.Instant `cbor:"7,keyasint,omitempty"`
	// These are the timer's other signals. ExcusedStart is a start whose end may have been missed.
	Started      fleet.Instant `cbor:"8,keyasint,omitempty"`
	Failed       fleet.Instant `cbor:"9,keyasint,omitempty"`
	Reason       string        `cbor:"10,keyasint,omitempty"`
	ExcusedStart fleet.Instant `cbor:"11,keyasint,omitempty"`
	Overtaken    fleet.Instant `cbor:"19,keyasint,omitempty"`
	// From is the first instant that Round speaks of, and Probed what was under maintenance when it was probed.
	From   fleet.Instant     `cbor:"12,keyasint,omitempty"`
	Probed fleet.WindowScope `cbor:"13,keyasint,omitzero"`
	Edit   Edit              `cbor:"14,keyasint,omitzero"`
	// Attempts is the tally that is still being added to.
	Attempts timeline.Tally `cbor:"20,keyasint,omitzero"`
	// PauseFollowed is the last start or end of a pause that the judge has acted on.
	PauseFollowed fleet.Instant `cbor:"30,keyasint,omitempty"`
	// Inherited is the predecessor whose timeline has been copied.
	Inherited fleet.ID `cbor:"31,keyasint,omitempty"`
}

// Edit is a fleet's newest revision, and when the judge took it up. Its planned windows hold from then.
type Edit struct {
	Revision int64         `cbor:"1,keyasint"`
	At       fleet.Instant `cbor:"2,keyasint"`
}

// ChangesSince reads what changed after a position. Painting its spans over the old ones covers any that were deleted.
func (s *Store) ChangesSince(ctx context.Context, since Position) (c Changes, err error) {
	err = s.read(ctx, "reading what changed", func(q *queries) {
		c.Edits = q.lastEdit()
		_, c.Judged = q.shards(AllShards, "")
		if c.Edits > since.Edits {
			c.Reservations = q.domainReservations(since.Edits)
			c.Regions = q.regions()
			c.Orgs = q.orgs(`o.seq > ?`, since.Edits)
			c.Fleets = q.fleets(`f.seq > ?`, since.Edits)
			c.Registrations = q.registrations(since.Edits)
			c.Imported = q.importedHistory(`seq > ?`, since.Edits)
		}
		written := between(&since, &c.Position)
		c.Incidents = q.incidents(written)
		c.Spans = q.spans(written)
		c.Standings = bodies[Standing](q, "standings", written)
		c.Verdicts = bodies[fleet.Verdict](q, "verdicts", written)
		c.Ledgers = bodies[timeline.Ledger](q, "ledgers", written)
		c.Latencies = bodies[snapshot.Latencies](q, "latencies", written)
	})
	return c, err
}

func bodies[T any](q *queries, table, where string) (rows []Of[*T]) {
	var id fleet.ID
	var body sql.RawBytes
	q.query(`SELECT fleet_id, body FROM `+table+` WHERE `+where).each(func() {
		value := fromCBOR[T](q, body)
		if verdict, ok := any(value).(*fleet.Verdict); ok {
			verdict.Compact() // now, so that a large first read never holds them all in full
		}
		rows = append(rows, Of[*T]{Fleet: id, Value: value})
	}, &id, &body)
	return rows
}

// Spans reads one fleet's timeline, in order.
func (s *Store) Spans(ctx context.Context, id fleet.ID) (spans []Of[timeline.Span], err error) {
	err = s.readDirect(ctx, "reading the timeline", func(q *queries) {
		spans = q.spans(`fleet_id = ? ORDER BY span_start`, id)
	})
	return spans, err
}

func (q *queries) spans(where string, args ...any) (spans []Of[timeline.Span]) {
	outcomes := map[string]*timeline.Outcome{} // a year of history has few distinct ones
	var id, start, end int64
	var encoded []byte
	q.query(`SELECT fleet_id, span_start, span_end, outcome FROM spans WHERE `+where, args...).each(func() {
		outcome := outcomes[string(encoded)]
		if outcome == nil {
			var err error
			outcome, err = timeline.DecodeOutcome(string(encoded))
			if err != nil {
				q.fail(err)
				return
			}
			outcomes[outcome.Encoded()] = outcome
		}
		span := timeline.Span{Start: fleet.Instant(start), End: fleet.Instant(end), Outcome: outcome}
		spans = append(spans, Of[timeline.Span]{Fleet: fleet.ID(id), Value: span})
	}, &id, &start, &end, &encoded)
	return spans
}
