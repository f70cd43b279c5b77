package prober

import (
	"net/netip"
	"time"

	"ajar/fleet"
)

const (
	maxRefusals = 10_000
	// maxBackoff bounds how long a door goes unasked, whatever Retry-After says.
	maxBackoff = 10 * time.Minute
	// usualBackoff is where the wait stops doubling, if the server named none.
	usualBackoff = 5 * time.Minute
)

// asking is one revision's request to one address.
type asking struct {
	fleet    string
	revision int64
	endpoint string
	addr     netip.Addr
}

// refusal is a firewall's or a rate limit's answer, which stands until it is time to ask again.
type refusal struct {
	problem *problem
	until   time.Time
	// times counts those in a row.
	times int
}

func (r *round) asking(v visit) asking {
	return asking{fleet: r.job.Key, revision: r.job.Revision, endpoint: v.endpoint.ID, addr: v.addr}
}

func (r *round) standingRefusal(v visit) *problem {
	last, refused := r.realm.refusals.Get(r.asking(v))
	if !refused || !r.options.Now().Before(last.until) {
		return nil
	}
	return last.problem
}

// noteRefusal backs off from a web server that has turned the prober away.
func (r *round) noteRefusal(o outcome) {
	key := r.asking(o.visit)
	last, refused := r.realm.refusals.Peek(key)
	switch {
	case o.problem == nil && refused:
		r.realm.refusals.Remove(key)
	case o.problem == nil, o.problem == last.problem:
	case o.problem.blindness == fleet.Challenged, o.problem.blindness == fleet.RateLimited:
		wait := backoff(r.job.Fleet.Interval, last.times, o.problem.retryAfter)
		r.realm.refusals.Add(key, refusal{problem: o.problem, until: r.options.Now().Add(wait), times: last.times + 1})
	}
}

// backoff skips no round after a first refusal, which may be a stray one, and then 1, 3, 7 and so on.
func backoff(interval time.Duration, earlier int, asked time.Duration) time.Duration {
	rounds := time.Duration(1<<min(earlier, 10) - 1)
	own := min(rounds*interval+interval/2, usualBackoff)
	if earlier == 0 {
		own = 0
	}
	return min(max(own, asked), maxBackoff)
}

// withoutRequest is the test of a door that is being left alone. It stops short of the
// request, so a host that dies or a certificate that expires meanwhile is still seen.
func withoutRequest(standing *problem) func(*attempt) *problem {
	return func(a *attempt) *problem {
		if _, p := a.open(firstHop(a)); p != nil {
			return p
		}
		return standing
	}
}
