package aggregator

import (
	"context"
	"slices"

	"ajar/aggregator/timeline"
	"ajar/fleet"
	"ajar/store"
)

// judgeTimers gives each timer the round that is due. A timer has one door, which is open
// until a check-in is overdue, so that it alerts and earns uptime as a fleet does.
func (p *pass) judgeTimers(ctx context.Context) error {
	due := slices.DeleteFunc(slices.Clone(p.mirror.timers), func(id fleet.ID) bool {
		state := p.mirror.fleets[id]
		// A clock that has gone back must not have the past judged by a later check-in.
		return state.standing.Revision == state.Number && p.now < state.standing.Round.End
	})
	if len(due) == 0 {
		return nil
	}
	checkIns, err := p.Store.CheckIns(ctx)
	if err != nil {
		return err
	}
	for _, id := range due {
		p.judgeTimer(p.draft(id), checkIns[id])
	}
	return nil
}

func (p *pass) judgeTimer(d *draft, checkedIn fleet.Instant) {
	revision, s := d.before.Revision, &d.standing
	timer := revision.Fleet.Timer
	s.CheckedIn = checkedIn
	// A new timer, or one that has been brought back, gets one period to check in.
	from := max(checkedIn, s.Excused, revision.Since)
	if d.verdict.State != fleet.Down && s.Round.End != 0 && missable(timer, from, s.Round.Start, p.running) {
		s.Excused, from = p.running, p.running
	}
	result := fleet.DoorResult{Door: fleet.Door{Endpoint: "timer", Host: revision.Fleet.Name, Name: revision.Fleet.Name, Protocol: fleet.CheckIn}}
	switch {
	case checkedIn != 0 && p.now <= timer.Deadline(checkedIn):
		result.State = fleet.Open
	case p.now <= timer.Deadline(from):
		result.Detail = "it has not had its chance to check in"
	case p.now < p.listening.Add(settleTime) && d.verdict.State != fleet.Down:
		result.Detail = "a check-in may still be waiting at another aggregator"
	case checkedIn == 0:
		result.State, result.Stage, result.Detail = fleet.Closed, fleet.StageLate, "It has never checked in."
	default:
		result.State, result.Stage, result.Detail = fleet.Closed, fleet.StageLate, "Its last check-in was at "+fleet.Clock(checkedIn.Time())+"."
	}
	judged := &memo{revision: revision, verdict: d.verdict}
	if v := d.verdict; v.Revision != revision.Number || v.Doors[0].State != result.State || v.Doors[0].Detail != result.Detail {
		judged.verdict = fleet.Judge(revision.Fleet, []fleet.Report{{Revision: revision.Number, Findings: &fleet.Findings{Doors: []fleet.DoorResult{result}}}})
		judged.verdict.Regions, judged.verdict.Doors[0].Views = nil, nil // no region had a part in it
	}
	judged.outcome = timeline.NewOutcome(judged.verdict, nil)
	round := revision.RoundAt(p.now)
	// A slow pass may have stepped over a short round, in which nothing can have been missed.
	if skipped := (fleet.Round{Start: s.Round.End, End: round.Start}); skipped.Length() > 0 && skipped.Length() <= staleAfter && p.running < s.Round.End && judged.verdict == d.verdict {
		p.record(&pending{RoundKey: store.RoundKey{Fleet: revision.ID, Round: skipped}, timely: true}, judged)
	}
	p.record(&pending{RoundKey: store.RoundKey{Fleet: revision.ID, Round: round}, timely: true}, judged)
}

// missable reports whether Ajar was away, between two instants, at a time when the check-in
// after the one at last might have come. A short restart far from that time excuses nothing,
// or a daily job could go unwatched for good.
func missable(timer *fleet.Timer, last, away, back fleet.Instant) bool {
	due := timer.Due(last)
	early := max(timer.Grace, timer.Period/10)
	return away < back && last < back && away <= due.Add(timer.Grace) && back >= due.Add(-early)
}
