package prober

import (
	"cmp"
	"net/netip"
	"time"

	"ajar/dns"
	"ajar/fleet"
)

const (
	maxRefusals = 10_000
	// maxBackoff bounds how long a door goes unasked, whatever Retry-After says.
	maxBackoff = 10 * time.Minute
	// usualBackoff is where the wait stops doubling, if the server named none.
	usualBackoff = 5 * time.Minute
)

// asking is one revision's request to one address or, with none, to any address of a family.
type asking struct {
	fleet    string
	revision int64
	endpoint string
	family   fleet.Family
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
	return asking{fleet: r.job.Key, revision: r.job.Revision, endpoint: v.endpoint.ID, family: dns.FamilyOf(v.addr), addr: v.addr}
}

func (a asking) anyAddress() asking {
	a.addr = netip.Addr{}
	return a
}

func (r *round) standingRefusal(v visit) *problem {
	own := r.asking(v)
	for _, key := range [...]asking{own, own.anyAddress()} {
		last, refused := r.realm.refusals.Get(key)
		if refused && r.options.Now().Before(last.until) {
			return last.problem
		}
	}
	return nil
}

func (p *problem) asksForBackoff() bool {
	return p != nil && (p.blindness == fleet.Challenged || p.blindness == fleet.RateLimited)
}

// noteRefusal backs off from a web server that has turned the prober away. The problem is nil if it let it in.
func (r *round) noteRefusal(key asking, p *problem) {
	last, refused := r.realm.refusals.Peek(key)
	switch {
	case p == nil && refused:
		r.realm.refusals.Remove(key)
	case p.asksForBackoff() && !p.repeated:
		wait := backoff(r.job.Fleet.Interval, last.times, p.retryAfter)
		standing := *p
		standing.repeated = true
		r.realm.refusals.Add(key, refusal{problem: &standing, until: r.options.Now().Add(wait), times: last.times + 1})
	}
}

// noteRefusalsByAll backs off from the addresses to come too, where all of an endpoint's refused. A CDN has new ones in each round.
func (r *round) noteRefusalsByAll(doors []door) {
	for _, family := range families {
		var first *outcome
		all := true
		for i := range doors {
			for j := range doors[i].outcomes {
				if o := &doors[i].outcomes[j]; o.addr.IsValid() && doors[i].Family == family {
					first = cmp.Or(first, o)
					all = all && o.problem.asksForBackoff()
				}
			}
		}
		switch {
		case first == nil:
		case all:
			r.noteRefusal(r.asking(first.visit).anyAddress(), first.problem)
		default:
			r.noteRefusal(r.asking(first.visit).anyAddress(), nil)
		}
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
