package aggregator

import (
	"cmp"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// deadline is when a round is judged even though a live region has not reported.
func deadline(r fleet.Round) fleet.Instant { return r.Next().End }

// pending is a round with reports that have not been judged.
type pending struct {
	store.RoundKey
	arrivals []int64
	regions  []int64
	// timely means that a report came before the deadline, so the round may count towards alerts.
	timely bool
}

// pendingRounds groups arrivals by round, in order of fleet and then of time.
func pendingRounds(arrivals []store.Arrival) []*pending {
	byKey := map[store.RoundKey]*pending{}
	var rounds []*pending
	for _, arrival := range arrivals {
		round := byKey[arrival.RoundKey]
		if round == nil {
			round = &pending{RoundKey: arrival.RoundKey}
			byKey[arrival.RoundKey] = round
			rounds = append(rounds, round)
		}
		round.arrivals = append(round.arrivals, arrival.ID)
		round.regions = append(round.regions, arrival.Region)
		round.timely = round.timely || !arrival.Late
	}
	slices.SortFunc(rounds, func(a, b *pending) int {
		return cmp.Or(cmp.Compare(a.Fleet, b.Fleet), cmp.Compare(a.Round.Start, b.Round.Start), cmp.Compare(a.Round.End, b.Round.End))
	})
	return rounds
}

// ready picks the rounds to judge now. A fleet's timely rounds go in order, each once every
// live region has reported or its deadline has passed, so that a quick refusal cannot
// decide a round before the slow successes come. Late rounds need not wait for each other.
func (p *pass) ready(rounds []*pending) []*pending {
	// A round is overdue when a later one is, as after an edit that shortens the interval.
	overdue := map[fleet.ID]fleet.Instant{}
	for _, r := range rounds {
		if r.timely && p.now >= deadline(r.Round) && p.settled {
			overdue[r.Fleet] = r.Round.Start
		}
	}
	var ready []*pending
	var blocked fleet.ID
	for _, r := range rounds {
		state := p.mirror.fleets[r.Fleet]
		switch {
		case state == nil:
			// Its fleet was added since the mirror was read or, if that is long ago now, deleted.
			if p.now > deadline(r.Round).Add(time.Minute) {
				p.judgement.Arrivals = append(p.judgement.Arrivals, r.arrivals...)
			}
		case !r.timely || r.Round == state.standing.Watch.Counted:
			if p.settled {
				ready = append(ready, r)
			}
		case r.Round.Start <= overdue[r.Fleet] || blocked != r.Fleet && p.complete(r):
			ready = append(ready, r)
		default:
			blocked = r.Fleet
		}
	}
	return ready
}

func (p *pass) complete(r *pending) bool {
	return !slices.ContainsFunc(p.live, func(region store.Region) bool { return !slices.Contains(r.regions, region.ID) })
}
