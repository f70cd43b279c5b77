package aggregator

import (
	"context"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/watch"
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
	if err := p.followEdits(ctx); err != nil {
		return err
	}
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
		clear(p.mirror.unfollowed)
		return p.renewLease(ctx)
	}
	edits, err := p.Store.Commit(ctx, store.Basis{Fence: p.Fence(), Beat: beat, Seq: p.mirror.seq}, &p.judgement)
	if err != nil {
		return err
	}
	clear(p.mirror.unfollowed)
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

// reviewTimeout is the longest that a review waits, after the last late report, for a
// region that says it has more.
const reviewTimeout = time.Minute

// watchFleets does what time alone calls for, with no round to prompt it.
func (p *pass) watchFleets(rounds []*pending) {
	amending := map[fleet.ID]bool{}
	for _, round := range rounds {
		if !round.timely {
			amending[round.Fleet] = true
		}
	}
	drained := p.drained() && len(amending) == 0 && p.lateAfter == 0
	queued := p.queued(rounds)
	// After the database has failed, uploads may still be waiting on dead connections.
	recovered := p.settled && p.now > p.failed.Add(2*ingestTimeout)
	for id, state := range p.mirror.fleets {
		if state.Removed() {
			continue
		}
		watched := &state.standing.Watch
		if d := p.drafts[id]; d != nil {
			watched = &d.watch.State
		}
		if recovered && !queued[id] && p.sightLost(state, watched) {
			d := p.draft(id)
			d.watch.LoseSight(d.verdict)
		}
		if watched.LockoutRevoked(p.unrevoked) {
			p.draft(id).watch.EndLockout()
		}
		// A review that waits for an outage to end has nothing new to see until the next round.
		news := watched.Amended != 0 || p.drafts[id] != nil
		allIn := drained || p.now > watched.Amended.Add(reviewTimeout)
		if watched.Unreviewed != 0 && news && allIn && !amending[id] {
			p.draft(id).watch.Review()
		}
	}
}

// queued finds the fleets with a round that is about to be judged, which are not out of sight.
func (p *pass) queued(rounds []*pending) map[fleet.ID]bool {
	queued := map[fleet.ID]bool{}
	for _, round := range slices.Backward(p.postponed) {
		if round.timely {
			queued[round.Fleet] = !p.overdue(round)
		}
	}
	for _, round := range rounds {
		if p.firstInWaiting(round) {
			queued[round.Fleet] = true
		}
	}
	return queued
}

// firstInWaiting reports whether a round that follows a fleet's last news has a report, and waits
// for another region's. Later rounds do not count, or a region that never reports would hide a loss of sight.
func (p *pass) firstInWaiting(round *pending) bool {
	state := p.mirror.fleets[round.Fleet]
	if state == nil || !round.timely || p.now >= deadline(round.Round) || p.complete(round) {
		return false
	}
	lastNews := max(state.standing.Watch.Known, p.listening, state.Since)
	return round.Round.Start <= lastNews.Add(round.Round.Length())
}

// sightLost reports whether it is time to announce that nothing is known of a fleet. The time
// of its own windows does not count towards that.
func (p *pass) sightLost(state *fleetState, watched *watch.State) bool {
	if !watched.SightLost(state.Revision, p.listening, p.now) || p.now < state.agenda.nextSightCheck {
		return false
	}
	since := max(watched.Known, p.listening, state.Since)
	cover := state.windows(state.Revision, since, p.now+1).Cover("")
	if watched.SightLost(state.Revision, since.Add(cover.Within(since, p.now)), p.now) {
		return true
	}
	state.agenda.nextSightCheck = cover.FirstOutside(p.now).Add(time.Second)
	return false
}

// raise announces an event to those of an organisation's destinations that want it.
func (p *pass) raise(org store.OrgID, about fleet.ID, event fleet.Event) {
	p.judgement.Alerts = append(p.judgement.Alerts, store.Alert{Org: org, Fleet: about, Event: event})
}
