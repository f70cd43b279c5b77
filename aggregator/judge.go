package aggregator

import (
	"context"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// pass is one go at judging. It works on copies, and changes nothing until it is committed.
type pass struct {
	*Aggregator
	now fleet.Instant

	regionNames map[int64]string
	unrevoked   []string
	// live are the regions that rounds wait for.
	live []store.Region
	// settled means that they have all had the chance to call since listening began.
	settled bool

	drafts    map[fleet.ID]*draft
	judgement store.Judgement
	// postponed are the rounds that were ready, but for which the pass had no time.
	postponed []*pending
	// sawFleet means that some round counted and was not unknown.
	sawFleet bool
}

// judge makes one pass over what had arrived when head was read.
func (a *Aggregator) judge(ctx context.Context, head store.Head, now fleet.Instant) error {
	p := &pass{Aggregator: a, now: now, regionNames: map[int64]string{}, unrevoked: a.mirror.unrevoked(), drafts: map[fleet.ID]*draft{}}
	p.watchRegions()
	arrivals, err := a.Store.Arrivals(ctx, a.lateAfter, lateBatch)
	if err != nil {
		return err
	}
	lateAfter := nextLate(arrivals)
	// A later report may have been made after an edit that the mirror lacks, such as the start of a window.
	arrivals = slices.DeleteFunc(arrivals, func(arrival store.Arrival) bool { return arrival.ID > head.LastArrival })
	rounds := pendingRounds(arrivals)
	if err := p.judgeRounds(ctx, p.ready(rounds)); err != nil {
		return err
	}
	if err := p.judgeTimers(ctx); err != nil {
		return err
	}
	p.watchFleets(rounds)
	if err := p.commit(ctx, head.Lease.Beat); err != nil {
		return err
	}
	if p.settled {
		a.behind = lateAfter != 0 || a.lateAfter != 0
		a.lateAfter = lateAfter
	}
	a.behind = a.behind || len(p.postponed) > 0
	p.noteProgress()
	return nil
}

// commit stores what the pass decided. That is also the sign of life that keeps the lease, so a
// judge that cannot finish a pass loses it to one that can.
func (p *pass) commit(ctx context.Context, beat int64) error {
	for _, d := range p.drafts {
		p.collect(d)
	}
	if p.judgement.Empty() {
		return p.renewLease(ctx)
	}
	edits, err := p.Store.Commit(ctx, store.Basis{Fence: p.Fence(), Beat: beat, Seq: p.mirror.seq}, &p.judgement)
	if err != nil {
		return err
	}
	p.follow(p.mirror, edits)
	p.mirror.apply(p.judgement.Changes)
	for _, alert := range p.judgement.Alerts {
		if !alert.Public && alert.Org == store.Operator {
			p.Log.Info(alert.Event.Data.Summary, "alert", alert.Event.Type, "id", alert.Event.ID)
		}
	}
	if len(p.judgement.Alerts) > 0 {
		p.OnAlerts()
	}
	return nil
}

// overdue reports whether a live round has waited for the judge well past its deadline.
func (p *pass) overdue(round *pending) bool {
	return round.timely && p.now > deadline(round.Round).Add(staleAfter)
}

func (p *pass) noteProgress() {
	lagging := slices.ContainsFunc(p.postponed, p.overdue)
	wasLagging := p.lagging.Swap(lagging)
	if lagging && !wasLagging {
		p.Log.Error("rounds are coming in faster than they can be judged", "waiting", len(p.postponed))
	}
	if p.sawFleet && !lagging {
		p.OnJudged()
	}
}

// reviewPatience is the longest that a review waits, after the last late report, for a
// region that says it has more.
const reviewPatience = time.Minute

// watchFleets does what time alone calls for, with no round to prompt it.
func (p *pass) watchFleets(rounds []*pending) {
	amending := map[fleet.ID]bool{}
	for _, round := range rounds {
		if !round.timely {
			amending[round.Fleet] = true
		}
	}
	drained := p.drained() && len(amending) == 0 && p.lateAfter == 0
	// A fleet whose round is about to be judged is not out of sight.
	queued := map[fleet.ID]bool{}
	for _, round := range slices.Backward(p.postponed) {
		if round.timely {
			queued[round.Fleet] = !p.overdue(round)
		}
	}
	// After the database has failed, uploads may still be waiting on dead connections.
	recovered := p.settled && p.now > p.failed.Add(2*ingestTimeout)
	for id, state := range p.mirror.fleets {
		watched, verdict := &state.standing.Watch, state.verdict
		if d := p.drafts[id]; d != nil {
			watched, verdict = &d.watch.State, d.verdict
		}
		if state.Removed() {
			if !watched.Idle() {
				p.draft(id).watch.Retire()
			}
			continue
		}
		if recovered && !queued[id] && watched.SightLost(state.Revision, p.listening, p.now) {
			p.draft(id).watch.LoseSight(verdict)
		}
		allIn := drained || p.now > watched.Amended.Add(reviewPatience)
		if watched.Unreviewed != 0 && allIn && !amending[id] {
			p.review(id)
		}
	}
}

// review leaves no draft behind when it finds nothing, as it does each pass while an outage lasts.
func (p *pass) review(id fleet.ID) {
	_, drafted := p.drafts[id]
	if !p.draft(id).watch.Review() && !drafted {
		delete(p.drafts, id)
	}
}

// raise announces an event to those of an organisation's destinations that want it.
func (p *pass) raise(org store.OrgID, about fleet.ID, event fleet.Event) {
	p.judgement.Alerts = append(p.judgement.Alerts, store.Alert{Org: org, Fleet: about, Event: event})
}
