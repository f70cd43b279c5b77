package aggregator

import (
	"context"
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
	// sawFleet means that some round counted and was not unknown.
	sawFleet bool
}

// lateBatch bounds a pass, so that a backlog cannot delay live alerts.
const lateBatch = 12_000

func (a *Aggregator) judge(ctx context.Context, now fleet.Instant) error {
	p := &pass{Aggregator: a, now: now, regionNames: map[int64]string{}, unrevoked: a.mirror.unrevoked(), drafts: map[fleet.ID]*draft{}}
	p.judgement.Seq = a.mirror.seq + 1
	p.watchRegions()
	arrivals, err := a.Store.Arrivals(ctx, lateBatch)
	if err != nil {
		return err
	}
	rounds := pendingRounds(arrivals)
	if err := p.judgeRounds(ctx, p.ready(rounds)); err != nil {
		return err
	}
	if err := p.judgeTimers(ctx); err != nil {
		return err
	}
	p.watchFleets(rounds)
	for _, d := range p.drafts {
		p.collect(d)
	}
	if p.judgement.Empty() {
		return nil
	}
	if err := a.Store.Commit(ctx, a.Fence(), &p.judgement); err != nil {
		return err
	}
	p.committed()
	return nil
}

func (p *pass) committed() {
	p.mirror.apply(p.judgement.Changes)
	for _, alert := range p.judgement.Alerts {
		if !alert.Public && alert.Org == store.Operator {
			p.Log.Info(alert.Event.Data.Summary, "alert", alert.Event.Type, "id", alert.Event.ID)
		}
	}
	if len(p.judgement.Alerts) > 0 {
		p.OnAlerts()
	}
	if p.sawFleet {
		p.OnJudged()
	}
	p.behind = len(p.judgement.Arrivals) >= lateBatch
}

func (p *pass) judgeRounds(ctx context.Context, rounds []*pending) error {
	if len(rounds) == 0 {
		return nil
	}
	marks := make([]int64, len(rounds))
	for i, round := range rounds {
		marks[i] = round.arrivals[0]
	}
	reports, err := p.Store.ReportsOf(ctx, marks)
	if err != nil {
		return err
	}
	for _, round := range rounds {
		judged, err := p.verdictOf(ctx, round.Fleet, reports[round.RoundKey])
		if err != nil {
			return err
		}
		if judged != nil {
			p.record(round, judged)
		}
		p.judgement.Arrivals = append(p.judgement.Arrivals, round.arrivals...)
	}
	return nil
}

// reviewPatience is the longest that a review waits, after the last late report, for a
// region that says it has more.
const reviewPatience = time.Minute

// watchFleets does what time alone calls for, with no round to prompt it.
func (p *pass) watchFleets(rounds []*pending) {
	amending := map[fleet.ID]bool{}
	late := 0
	for _, round := range rounds {
		if !round.timely {
			amending[round.Fleet] = true
			late += len(round.arrivals)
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
		if recovered && watched.SightLost(state.Revision, p.listening, p.now) {
			p.draft(id).watch.LoseSight(verdict)
		}
		allIn := p.drained() && late == 0 || p.now > watched.Amended.Add(reviewPatience)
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

// raise addresses an event to the destinations that want it.
func (p *pass) raise(org store.OrgID, about fleet.ID, event fleet.Event) {
	alert := store.Alert{Org: org, Fleet: about, Event: event}
	for _, destination := range p.mirror.orgs[org].Destinations {
		if destination.Wants(event) {
			alert.Destinations = append(alert.Destinations, destination.Key())
		}
	}
	p.judgement.Alerts = append(p.judgement.Alerts, alert)
}
