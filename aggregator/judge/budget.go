package judge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"ajar/internal/xslices"
	"ajar/store"
)

const (
	// judgingBudget is the time that a pass gives to live rounds, and then again to late ones. It
	// bounds how long one organisation's rounds, however many or large, can hold up another's.
	judgingBudget = 250 * time.Millisecond
	// maxOverrun ends a pass in which even one round for each organisation is too much. A judge that
	// went still over its backlog would lose its shards to another, which would do no better.
	maxOverrun = 3 * judgingBudget
	// maxLiveRounds is about what the budget allows at best. Reading more reports would be wasted.
	maxLiveRounds = 4000
)

// judgeRounds judges what the budget allows, live rounds first, and leaves the rest for the next pass.
func (p *pass) judgeRounds(ctx context.Context, rounds []*pendingRound) error {
	if len(rounds) == 0 {
		return nil
	}
	late := xslices.Filter(rounds, func(r *pendingRound) bool { return !r.timely })
	live := xslices.Filter(rounds, func(r *pendingRound) bool { return r.timely })
	// Oldest first, so that a fleet that was passed over goes ahead of those that were not.
	slices.SortStableFunc(live, func(a, b *pendingRound) int { return cmp.Compare(a.Round.Start, b.Round.Start) })
	queues, surplus := shareOut(p.byOrg(live), maxLiveRounds)
	firstArrival := func(r *pendingRound) int64 { return r.arrivals[0] }
	reports, err := p.judge.Store.ReportsOf(ctx, xslices.Map(append(slices.Concat(queues...), late...), firstArrival))
	if err != nil {
		return err
	}
	if err := p.judgeFairly(ctx, queues, reports); err != nil {
		return err
	}
	p.postponed = append(p.postponed, surplus...)
	return p.judgeFairly(ctx, p.byOrg(late), reports)
}

// shareOut cuts the queues, which come shortest first, to equal shares of so many rounds, and at least one each.
func shareOut(queues [][]*pendingRound, room int) (taken [][]*pendingRound, surplus []*pendingRound) {
	for i, queue := range queues {
		share := min(max(room/(len(queues)-i), 1), len(queue))
		room -= share
		taken = append(taken, queue[:share])
		surplus = append(surplus, queue[share:]...)
	}
	return taken, surplus
}

// judgeFairly gives each organisation an equal share of the budget, and as a rule at least one round.
// Those with the fewest rounds go first, and leave what they do not use to the others.
func (p *pass) judgeFairly(
	ctx context.Context, queues [][]*pendingRound, reports map[store.RoundKey][]store.Report,
) error {
	end := p.judge.Now().Add(judgingBudget)
	for i, queue := range queues {
		began := p.judge.Now()
		if i > 0 && began.Sub(end) > maxOverrun {
			p.postponed = append(p.postponed, slices.Concat(queues[i:]...)...)
			break
		}
		share := end.Sub(began) / time.Duration(len(queues)-i)
		for n, round := range queue {
			if n > 0 && p.judge.Now().Sub(began) >= share {
				p.postponed = append(p.postponed, queue[n:]...)
				break
			}
			if err := p.judgeRound(ctx, round, reports[round.RoundKey]); err != nil {
				return err
			}
		}
	}
	return nil
}

// byOrg splits rounds into a queue for each organisation, shortest first.
func (p *pass) byOrg(rounds []*pendingRound) [][]*pendingRound {
	queues := map[store.OrgID][]*pendingRound{}
	for _, round := range rounds {
		org := p.state.Fleets.Get(round.Fleet).Org
		queues[org] = append(queues[org], round)
	}
	return slices.SortedFunc(maps.Values(queues), func(a, b []*pendingRound) int {
		return cmp.Or(
			cmp.Compare(len(a), len(b)),
			cmp.Compare(a[0].Round.Start, b[0].Round.Start),
			cmp.Compare(a[0].Fleet, b[0].Fleet),
		)
	})
}

func (p *pass) judgeRound(ctx context.Context, round *pendingRound, reports []store.Report) error {
	judged, err := p.verdictOf(ctx, round.Fleet, reports)
	if err != nil {
		return err
	}
	if judged != nil {
		p.record(round, judged)
	}
	p.judgement.Arrivals = append(p.judgement.Arrivals, round.arrivals...)
	return nil
}
