package store

import (
	"errors"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/fleet/wire"
)

func addReport(t *testing.T, s *Store, start fleet.Instant, region int64, body string, late bool) Report {
	report := Report{RoundKey: RoundKey{Fleet: 1, Round: fleet.Round{Start: start, End: start + 30_000}},
		Region: region, Revision: 1, Digest: wire.DigestOf([]byte(body)), Timings: []byte{0, 0xff, '\\', byte(region)}}
	check(t, s.AddReports(t.Context(), []Incoming{{Report: report, Late: late}}, []Findings{
		{Key: report.FindingsKey(), Body: []byte(body)},
	}))
	return report
}

func testFirstReportStands(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	first := addReport(t, s, noon, 1, "first", false)
	addReport(t, s, noon, 1, "second thoughts", true)
	other := addReport(t, s, noon, 2, "first", true)
	addReport(t, s, noon+30_000, 2, "first", true)

	equal(t, "arrivals with room for one late one", len(must(s.Arrivals(ctx, AllShards, ArrivalKey{}, 1))), 2)
	arrivals := must(s.Arrivals(ctx, AllShards, ArrivalKey{}, 10))
	equal(t, "arrivals, of which the repeat has none", len(arrivals), 3)
	equal(t, "arrivals past the first late one", must(s.Arrivals(ctx, AllShards, arrivals[1].ArrivalKey, 10)),
		[]Arrival{arrivals[0], arrivals[2]})
	equal(t, "the last arrival", must(s.Head(ctx)).LastArrival, arrivals[2].ID)
	equal(t, "reports", must(s.ReportsOf(ctx, []int64{arrivals[0].ID})),
		map[RoundKey][]Report{first.RoundKey: {first, other}})
	equal(t, "findings", storedFindings(t, s, first), "first")

	check(t, commit(t, s, lead(t, s, "a"), Judgement{Arrivals: []int64{arrivals[0].ID, arrivals[1].ID}}))
	equal(t, "arrivals left", must(s.Arrivals(ctx, AllShards, ArrivalKey{}, 10)), arrivals[2:])
}

func storedFindings(t *testing.T, s *Store, of Report) string {
	return must(fetch(t.Context(), s, "reading findings", func(q *queries) string {
		body, _ := q.findings(of.FindingsKey())
		return string(body)
	}))
}

func testRetention(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	judge := lead(t, s, "a")
	ancient := addReport(t, s, noon.Add(-2*fleet.Day), 1, "same", true)
	addReport(t, s, noon-30_000, 1, "same", true)
	kept := addReport(t, s, noon, 1, "same", true)

	equal(t, "deleted", must(s.DeleteReports(ctx, judge.fence, noon)), 2)
	equal(t, "the kept report's findings", storedFindings(t, s, kept), "same")
	if _, err := s.DecodedFindings(ctx, ancient.FindingsKey()); !errors.Is(err, ErrNotFound) {
		t.Errorf("old findings gave %v", err)
	}

	apply(t, s, configOf("web"), noon)
	check(t, commit(t, s, judge, Judgement{
		Alerts: []Alert{alertFor("sent", 1, "hook"), alertFor("waiting", 2, "hook")},
	}))
	sent := judge.claim(must(s.Due(ctx, AllShards, AlertClass, noon))[Recipient{Operator, "hook"}][0].ID)
	sent.State = Delivered
	check(t, s.RecordAttempts(ctx, judge.id, Attempt{Delivery: sent}))
	check(t, s.DeleteAlerts(ctx, judge.fence, noon+1))
	left := must(s.Deliveries(ctx, Operator, 0, 10))
	equal(t, "deliveries left", []any{len(left), left[0].Event.ID}, []any{1, "waiting"})
}

func testFencing(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	old := lead(t, s, "frozen")
	check(t, commit(t, s, old, Judgement{Alerts: []Alert{alertFor("first", 1, "hook")}}))
	addReport(t, s, noon, 1, "findings", false)

	seen := must(s.Head(ctx)).Judges
	check(t, s.Beat(ctx, old.id))
	equal(t, "put out after it had moved", must(s.ChangeJudges(ctx, JudgeChange{PutOut: seen})), nil)
	first := must(s.Due(ctx, AllShards, AlertClass, noon))[Recipient{Operator, "hook"}][0].ID
	old.claim(first)
	basis := basisOf(t, s, old)
	current := lead(t, s, "rival")
	delivery := current.claim(first)
	delivery.State = Delivered
	before := export(t, s)

	_, readErr := s.ClaimedDelivery(ctx, old.id, delivery.ID)
	_, claimErr := s.ClaimQueues(ctx, old.id, AlertClass, map[Recipient]bool{{Operator, "other"}: true})
	_, sweepErr := s.DeleteReports(ctx, old.fence, noon+1)
	for what, err := range map[string]error{
		"commit":        s.Commit(ctx, basis, &Judgement{Alerts: []Alert{alertFor("second", 1, "hook")}}),
		"renew":         s.Beat(ctx, old.id),
		"check":         s.CheckFence(ctx, old.fence),
		"claim":         claimErr,
		"read":          readErr,
		"settle":        s.RecordAttempts(ctx, old.id, Attempt{Delivery: delivery}),
		"sweep reports": sweepErr,
		"sweep alerts":  s.DeleteAlerts(ctx, old.fence, noon+1),
	} {
		if !errors.Is(err, ErrFenced) {
			t.Errorf("%s under an old fence gave %v", what, err)
		}
	}
	must(s.ChangeJudges(ctx, JudgeChange{Leave: old.id}))
	leases := must(s.Head(ctx)).Leases
	equal(t, "the rival's shards", leases.HeldBy(current.id), AllShards)
	equal(t, "data", export(t, s), before)
}

func testFrozenHolder(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	judge := lead(t, s, "frozen")
	seen := must(s.Head(ctx)).Judges
	var taken error
	err := s.write(ctx, "freezing", func(q *queries) {
		q.beat(judge.id)
		_, taken = s.ChangeJudges(ctx, JudgeChange{PutOut: seen}) // waits on this very transaction's lock
	})
	if err == nil || taken != nil {
		t.Fatalf("the frozen transaction gave %v, and the rival got %v", err, taken)
	}
}

func testOvertaken(t *testing.T, open open) {
	s := migrated(t, open)
	judge := lead(t, s, "a")
	basis := basisOf(t, s, judge)
	check(t, commit(t, s, judge, sampleJudgement()))
	apply(t, s, configOf("web"), noon)
	j := Judgement{Alerts: []Alert{alertFor("stale", 1, "hook")}}
	if err := s.Commit(t.Context(), basis, &j); !errors.Is(err, ErrOvertaken) {
		t.Fatalf("got %v", err)
	}
	equal(t, "deliveries", len(must(s.Deliveries(t.Context(), Operator, 0, 10))), 2)
}

func sampleJudgement() Judgement {
	verdict := &fleet.Verdict{
		State:    fleet.Down,
		Revision: 1,
		Interval: 30 * time.Second,
		Hosts:    []fleet.HostVerdict{{Name: "a", State: fleet.Down}},
	}
	return Judgement{
		Changes: Changes{
			Spans: []Of[timeline.Span]{
				{1, timeline.Span{Start: noon, End: noon + 30_000, Outcome: timeline.NewOutcome(verdict)}},
			},
			Standings: []Of[*Standing]{{1, &Standing{Revision: 1, Reported: map[string]fleet.Instant{"aws": noon}}}},
			Verdicts:  []Of[*fleet.Verdict]{{1, verdict}},
			Ledgers: []Of[*timeline.Ledger]{{1, &timeline.Ledger{
				Periods: []fleet.Period{{Start: noon, End: noon + 30_000}},
				Columns: []timeline.Column{{Attempts: []timeline.Attempts{{Made: 3, Failed: 1}}}},
			}}},
			Latencies: []Of[*snapshot.Latencies]{
				{1, &snapshot.Latencies{
					{Region: "aws", Points: snapshot.LatencyPoints{{Start: noon, Mean: time.Second / 2}}},
				}},
			},
			Incidents: []Incident{
				{Operator, fleet.Incident{ID: "outage", Fleet: 1, Impact: fleet.Critical, Start: noon}},
			},
		},
		Owners:   map[fleet.ID]OrgID{1: Operator},
		Evidence: []Of[Evidence]{{1, Evidence{At: noon, State: fleet.Down, Regions: []string{"aws"}}}},
		Alerts:   []Alert{alertFor("down", 1, "hook", "chat")},
	}
}

func testChanges(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	apply(t, s, configOf("web"), noon)
	judge := lead(t, s, "a")
	since := must(s.Head(ctx)).Position
	j := sampleJudgement()
	check(t, commit(t, s, judge, j))
	j.Position = since
	j.Judged[OperatorShard]++
	equal(t, "changes", must(s.ChangesSince(ctx, since)), j.Changes)
	equal(t, "changes after that", must(s.ChangesSince(ctx, j.Position)), Changes{Position: j.Position})
	equal(t, "evidence", must(s.Evidence(ctx, 1, noon, noon+1)), []Evidence{j.Evidence[0].Value})

	check(t, commit(t, s, judge, Judgement{DeletedSpans: []Of[fleet.Instant]{{1, noon}}}))
	all := must(s.ChangesSince(ctx, Position{}))
	equal(t, "orgs, fleets and spans", []int{len(all.Orgs), len(all.Fleets), len(all.Spans)}, []int{1, 1, 0})
}
