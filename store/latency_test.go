package store

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/latency"
	"ajar/fleet/wire"
	ft "ajar/test/fleettest"
)

// timed is a database with two regions and a tenant's fleets, each of which has two hosts of four doors that count.
type timed struct {
	*Store
	t        testing.TB
	org      OrgID
	fleets   []FleetRecord
	findings []byte
	doors    int
}

func newTimed(t testing.TB, s *Store, fleets int, hosts ...string) *timed {
	ctx := t.Context()
	must(s.Migrate(ctx))
	must(s.AddRegion(ctx, 0, "aws", noon))
	must(s.AddRegion(ctx, 0, "gcp", noon))
	d := &timed{Store: s, t: t, org: must(s.AddOrg(ctx, "shop", "Shop"))}
	config := &fleet.Config{}
	for i := range fleets {
		config.Fleets = append(config.Fleets, ft.Fleet(fmt.Sprint("web", i), 30*time.Second, hosts...))
	}
	must(0, s.Edit(ctx, d.org, noon, func(setup *Setup) error {
		setup.Replace(config, false)
		return nil
	}))
	d.fleets = must(s.Fleets(ctx, d.org))
	doors := ft.Doors(config.Fleets[0])
	d.doors = len(doors)
	d.findings = wire.EncodeFindings(ft.Findings(doors))
	return d
}

const checksPerReport = 8

// upload stores a region's reports on every fleet, for so many rounds.
func (d *timed) upload(region int64, from fleet.Instant, rounds int) {
	var reports []Incoming
	findings := map[FindingsKey]bool{}
	for i := range fleet.Instant(rounds) {
		round := fleet.Round{Start: from + i*30_000, End: from + (i+1)*30_000}
		report := Report{Region: region, Revision: 1, Digest: wire.DigestOf(d.findings)}
		report.Timings = wire.EncodeTimings(ft.Timings(d.doors, int64(round.Start/30_000)))
		for _, f := range d.fleets {
			report.RoundKey = RoundKey{Fleet: f.ID, Round: round}
			reports = append(reports, Incoming{Report: report, Shard: ShardOf(d.org)})
		}
		findings[report.FindingsKey()] = true
	}
	var bodies []Findings
	for key := range findings {
		bodies = append(bodies, Findings{Key: key, Body: d.findings})
	}
	must(0, d.AddReports(d.t.Context(), reports, bodies))
}

func (d *timed) drain(now fleet.Instant) {
	for must(d.LatencyDue(d.t.Context(), AllShards, math.MaxInt64)) != 0 {
		_, err := d.CountLatency(d.t.Context(), ShardOf(d.org), math.MaxInt64, now)
		if err != nil && !errors.Is(err, ErrOvertaken) {
			d.t.Error(err)
			return
		}
	}
}

// expect checks how many reports each fleet has in a window.
func (d *timed) expect(reports int64, window time.Duration, now fleet.Instant) {
	d.t.Helper()
	query := latency.Query{Grid: latency.NewGrid(window, 30*time.Second, now, now)}
	for _, f := range d.fleets {
		if got := must(d.Latency(d.t.Context(), d.org, f.ID, query, now)).Checks; got != reports*checksPerReport {
			d.t.Fatalf("%s has %d checks in %v, want %d", f.Fleet.Name, got, window, reports*checksPerReport)
		}
	}
}

func (d *timed) rows(table string) int {
	return must(fetch(d.t.Context(), d.Store, "counting", func(q *queries) int { return q.count(table) }))
}

const year = 365 * fleet.Day

func testLatencyCountsOnce(t *testing.T, open open) {
	d := newTimed(t, open(), 2, "a", "b")
	now := noon.Add(10 * time.Minute)
	d.upload(1, noon, 15)
	d.upload(1, noon, 20)
	d.expect(20, time.Hour, now)
	equal(t, "a backlog", must(d.CountLatency(t.Context(), ShardOf(d.org), noon, now)), false)
	equal(t, "steps with only the first five minutes counted", d.rows("latency_steps"), 2)
	d.expect(20, time.Hour, now)

	// An export has the reports that wait, too.
	moved := *d
	moved.Store = newSQLite(t)()
	check(t, moved.Import(t.Context(), bytes.NewReader(export(t, d.Store)), quiet))
	moved.drain(now)
	moved.expect(20, time.Hour, now)

	now = noon.Add(3 * fleet.Day)
	d.upload(1, now-30_000, 1)
	d.drain(now)
	d.upload(1, noon, 20)
	d.upload(2, noon.Add(-time.Hour), 130)
	d.drain(now)
	d.expect(1, time.Hour, now)
	for _, window := range []time.Duration{7 * fleet.Day, 90 * fleet.Day, year} {
		d.expect(151, window, now)
	}
}

func testLatencyRetention(t *testing.T, open open) {
	d := newTimed(t, open(), 1, "a", "b")
	fence := lead(t, d.Store, "a").fence
	sweep := func(now fleet.Instant) {
		must(d.DeleteReports(t.Context(), fence, now.Add(-14*fleet.Day)))
		check(t, d.DeleteOldLatency(t.Context(), fence, now))
	}
	d.upload(1, noon, 250)
	d.drain(noon)
	now := noon.Add(50 * fleet.Day)
	sweep(now)
	// The last day of a fleet that has gone quiet is in no step of a day yet.
	equal(t, "steps of the quiet fleet", d.rows("latency_steps"), 12+2)
	d.expect(250, 90*fleet.Day, now)

	d.upload(1, now-30_000, 1)
	d.drain(now)
	sweep(now)
	equal(t, "steps once it has reported again", d.rows("latency_steps"), 3)
	now = noon.Add(latency.Kept)
	sweep(now)
	d.expect(251, latency.Kept, now)
	sweep(now.Add(60 * fleet.Day))
	equal(t, "steps after 13 months", d.rows("latency_steps"), 0)

	// A report that is deleted before it is counted holds nothing up.
	d.upload(2, noon, 1)
	sweep(now)
	d.drain(now)
	equal(t, "steps of deleted reports", d.rows("latency_steps"), 0)
}

func testLatencyRace(t *testing.T, open open) {
	d := newTimed(t, open(), 20, "a", "b")
	const rounds = 130 // an hour of them makes several batches
	now := noon.Add(rounds * 30 * time.Second)
	var aggregators sync.WaitGroup
	for i := range int64(3) {
		other := *d
		other.Store = open()
		aggregators.Go(func() {
			other.upload(1+i%2, noon, rounds)
			other.drain(now)
		})
	}
	aggregators.Wait()
	d.expect(2*rounds, 6*time.Hour, now)
	d.expect(2*rounds, year, now)

	// Two that took different reports of one step must not overwrite each other.
	d.upload(1, now, 1)
	stale, work := d.beginTurn(now)
	d.upload(1, now.Add(time.Hour), 1)
	equal(t, "a backlog", must(d.CountLatency(t.Context(), stale.shard, math.MaxInt64, now)), true)
	if err := d.countBatch(t.Context(), stale, work[0], now); !errors.Is(err, ErrOvertaken) {
		t.Fatalf("a turn that had lapsed gave %v", err)
	}
}

// beginTurn goes as far as CountLatency does before it counts.
func (d *timed) beginTurn(now fleet.Instant) (*latencyTurn, []latencyBatch) {
	turn := &latencyTurn{shard: ShardOf(d.org)}
	var queued []latencyBatch
	must(0, d.read(d.t.Context(), "reading", func(q *queries) {
		q.query(`SELECT version FROM latency_shards`).into(&turn.version)
		queued, _ = q.newestQueued(turn.shard, now)
	}))
	return turn, must(d.splitBatch(d.t.Context(), turn, queued))
}

func TestAnAggregatorThatOnlyBeginsToCountStopsNoOther(t *testing.T) {
	d := newTimed(t, newSQLite(t)(), 20, "a")
	d.upload(1, noon, 110)
	now := noon.Add(time.Hour)
	turn, batches := d.beginTurn(now)
	equal(t, "batches", len(batches), 2)
	d.beginTurn(now)
	check(t, d.countBatch(t.Context(), turn, batches[0], now))
}

func testLatencyDeletion(t *testing.T, open open) {
	d := newTimed(t, open(), 1, "a", "b")
	d.upload(1, noon, 20)
	d.drain(noon)
	d.upload(2, noon, 20)
	check(t, d.DeleteOrg(t.Context(), d.org, noon))
	fence := lead(t, d.Store, "a").fence
	check(t, d.DeleteOldLatency(t.Context(), fence, noon))
	equal(t, "steps after the next sweep", d.rows("latency_steps"), 0)
	d.drain(noon)
	equal(t, "steps from the reports that waited", d.rows("latency_steps"), 0)
	check(t, d.DeleteOldLatency(t.Context(), fence, noon))
	equal(t, "fleets left to erase", d.rows("latency_abandoned"), 0)
}

func testLatencyBackfill(t *testing.T, open open) {
	d := newTimed(t, open(), 1, "a", "b")
	d.upload(1, noon, 200)
	// This is how the migration leaves earlier reports.
	check(t, d.write(t.Context(), "undoing", func(q *queries) {
		q.run(`DELETE FROM latency_queue`)
		q.run(`UPDATE reports SET queued = 0`)
		q.run(`INSERT INTO latency_backfill SELECT max(round_start) FROM reports`)
	}))
	d.upload(1, noon, 210)
	d.upload(2, noon, 5)
	for range 2 {
		equal(t, "more to queue", must(d.BackfillLatency(t.Context())), false)
	}
	now := noon.Add(2 * time.Hour)
	d.drain(now)
	d.expect(215, fleet.Day, now)
}
