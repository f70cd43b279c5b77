package aggregator

import (
	"context"
	"fmt"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
)

// judgeTimers gives each timer the round that is due. A timer has one door, which is open
// until its job fails or is overdue, so that it alerts and earns uptime as a fleet does.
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

func (p *pass) judgeTimer(d *draft, signals fleet.Signals) {
	revision := d.before.Revision
	s := &d.standing
	result := p.timerResult(d, signals)
	result.Door = fleet.Door{Endpoint: "timer", Host: revision.Fleet.Name, Name: revision.Fleet.Name, Protocol: fleet.CheckIn}
	s.SetSignals(signals)
	judged := &memo{revision: revision, verdict: d.verdict}
	if v := d.verdict; v.Revision != revision.Number || v.Doors[0].State != result.State || v.Doors[0].Detail != result.Detail {
		judged.verdict = fleet.Judge(revision.Fleet, []fleet.Report{{Revision: revision.Number, Findings: &fleet.Findings{Doors: []fleet.DoorResult{result}}}})
		judged.verdict.Regions = nil
		judged.verdict.Doors[0].Views = nil // no region had a part in it
	}
	judged.outcome = timeline.NewOutcome(judged.verdict)
	round := revision.RoundAt(p.now)
	// A slow pass may have stepped over a short round, in which nothing can have been missed.
	if skipped := (fleet.Round{Start: s.Round.End, End: round.Start}); skipped.Length() > 0 && skipped.Length() <= staleAfter && p.running < s.Round.End && judged.verdict == d.verdict {
		p.record(&pending{RoundKey: store.RoundKey{Fleet: revision.ID, Round: skipped}, timely: true}, judged)
	}
	p.record(&pending{RoundKey: store.RoundKey{Fleet: revision.ID, Round: round}, timely: true}, judged)
}

// timerResult says how a timer's door stands. The draft's standing still has the last round's signals.
func (p *pass) timerResult(d *draft, signals fleet.Signals) fleet.DoorResult {
	s := &d.standing
	timer := d.before.Revision.Fleet.Timer
	since := d.before.Since
	wasDown := d.verdict.State == fleet.Down
	if !wasDown && s.Round.End != 0 {
		excuse(s, timer, signals, since, p.running)
	}
	// A new timer, or one that has been brought back, gets one period to check in.
	from := max(signals.CheckedIn, s.Excused, since)
	overrun := signals.Running() && signals.Started >= since && signals.Started != s.ExcusedStart &&
		p.now > signals.Started.Add(timer.Grace)

	switch {
	case signals.Failing() || signals.Failed > s.Failed:
		// A failure closes at least one round, however soon a success follows it.
		return closedAt(fleet.StageFailed, signals.DescribeFailure())
	case wasDown && d.verdict.TimerStage() == fleet.StageUnfinished && signals.CheckedIn == s.CheckedIn:
		// Starting again is no recovery.
		return closedAt(fleet.StageUnfinished, d.verdict.Doors[0].Detail)
	case !overrun && signals.CheckedIn != 0 && p.now <= timer.Deadline(signals.CheckedIn):
		return fleet.DoorResult{State: fleet.Open}
	case !overrun && p.now <= timer.Deadline(from):
		return fleet.DoorResult{Detail: "it has not had its chance to check in"}
	case !wasDown && !p.Alone && p.now < p.listening.Add(settleTime):
		return fleet.DoorResult{Detail: "a check-in may still be waiting at another aggregator"}
	case overrun:
		detail := fmt.Sprintf("It started at %s, and had %s to finish.", fleet.Clock(signals.Started.Time()), fleet.Lasting(timer.Grace))
		return closedAt(fleet.StageUnfinished, detail)
	case signals.CheckedIn == 0:
		return closedAt(fleet.StageLate, "It has never checked in.")
	}
	return closedAt(fleet.StageLate, "Its last check-in was at "+fleet.Clock(signals.CheckedIn.Time())+".")
}

func closedAt(stage fleet.Stage, detail string) fleet.DoorResult {
	return fleet.DoorResult{State: fleet.Closed, Stage: stage, Detail: detail}
}

// excuse notes what may have been missed between the last round and the time when Ajar was back.
func excuse(s *store.Standing, timer *fleet.Timer, signals fleet.Signals, since, back fleet.Instant) {
	away := s.Round.Start
	if missable(timer, max(signals.CheckedIn, s.Excused, since), away, back) {
		s.Excused = back
	}
	if signals.Running() && away < back && signals.Started < back && away <= signals.Started.Add(timer.Grace) {
		s.ExcusedStart = signals.Started
	}
}

// missable reports whether Ajar was away, between two instants, at a time when the check-in
// after the one at last might have come. A short restart far from that time excuses nothing,
// or a daily job could go unwatched for good.
func missable(timer *fleet.Timer, last, away, back fleet.Instant) bool {
	due := timer.Due(last)
	early := max(timer.Grace, timer.Period/10)
	return away < back && last < back && away <= due.Add(timer.Grace) && back >= due.Add(-early)
}
