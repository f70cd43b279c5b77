package prober

import (
	"net/netip"
	"sync/atomic"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/task"
)

// moment is when something last happened, on the monotonic clock.
type moment struct{ last atomic.Pointer[time.Time] }

func (m *moment) mark() { m.last.Store(new(time.Now())) }

func (m *moment) since(start time.Time) bool {
	last := m.last.Load()
	return last != nil && last.After(start)
}

// perFamily holds a value for each IP family, since a network may treat them differently.
type perFamily[T any] struct{ ipv4, ipv6 T }

func (p *perFamily[T]) of(family fleet.Family) *T {
	if family == fleet.IPv4 {
		return &p.ipv4
	}
	return &p.ipv6
}

// doorOpened reports whether a door of the family has connected since the round began.
// Another tenant's does not count, as that would give strangers a say in the result.
func (r *round) doorOpened(family fleet.Family) bool {
	return r.realm.reached.of(family).since(r.started) || r.own.reached.of(family).since(r.started)
}

// familyWorks reports whether a control of the family has passed since the round began:
// another door, or else the nameservers of the name's TLD or of the root.
func (r *round) familyWorks(name string, family fleet.Family) bool {
	return r.doorOpened(family) || r.session.Control(name, family) || r.doorOpened(family)
}

// vouch lets a failure to connect count, if its control passes.
func (r *round) vouch(p *problem, name string) {
	r.startMailControl(p.dialled)
	if p.unproven != fleet.AnyFamily && r.familyWorks(name, p.unproven) {
		p.unproven = fleet.AnyFamily
	}
}

// confirm tries again the addresses whose control passed only after their last attempt. Either
// they failed sooner than any other door could open, or the network was away and is back.
func (r *round) confirm(doors []door) {
	var late []*outcome
	for i := range doors {
		for j := range doors[i].outcomes {
			o := &doors[i].outcomes[j]
			if o.problem != nil && o.problem.unproven != fleet.AnyFamily && r.doorOpened(o.problem.unproven) {
				late = append(late, o)
			}
		}
	}
	var confirmed task.Memo[*problem, outcome]
	task.Each(r.ctx, len(late), func(i int) {
		*late[i] = confirmed.Do(late[i].problem, func() outcome {
			o := r.attempt(late[i].visit, currentHello, protocols[late[i].endpoint.Protocol])
			if o.problem != nil {
				o.problem.unproven = fleet.AnyFamily
			}
			r.checkRevocation(&o)
			return o
		})
	})
}

// startControls gets the controls under way while a connection is slow, so that they end in time.
func (r *round) startControls(name string, to netip.AddrPort) {
	family := dns.FamilyOf(to.Addr())
	r.startMailControl(mailPath{to.Port(), family})
	r.familyWorks(name, family)
}

// weigh says whether a problem may be the prober's own, and if not, whether that rests on
// a remembered greeting. It is for the end of the round, when every door has had its say.
func (r *round) weigh(p *problem) (blindness fleet.Blindness, remembered bool) {
	switch {
	case p.blindness != "":
		return p.blindness, false
	case p.unproven != fleet.AnyFamily:
		return dns.FamilyBlindness(p.unproven), false
	}
	return r.weighMail(p)
}
