package prober

import (
	"net/netip"
	"sync/atomic"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/task"
)

// atomicTime is when something last happened, on the monotonic clock. The zero value is never.
type atomicTime struct{ last atomic.Pointer[time.Time] }

func (t *atomicTime) setNow() { t.last.Store(new(time.Now())) }

func (t *atomicTime) after(start time.Time) bool {
	last := t.last.Load()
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

// netPath is a port over one family. A cloud may block it over one and not the other.
type netPath struct {
	// Network is empty for TCP.
	Network string       `json:"network,omitempty"`
	Port    uint16       `json:"port"`
	Family  fleet.Family `json:"ip"`
}

// doorOpened reports whether a door of the family has connected since the round began.
// Another tenant's does not count, as that would give strangers a say in the result.
func (r *round) doorOpened(family fleet.Family) bool {
	return r.org.connected.of(family).after(r.started) || r.operator.connected.of(family).after(r.started)
}

// familyWorks reports whether a control of the family has passed since the round began:
// another door, or else the nameservers of the name's TLD or of the root.
func (r *round) familyWorks(name string, family fleet.Family) bool {
	return r.doorOpened(family) || r.session.Control(name, family) || r.doorOpened(family)
}

// runControl lets a failure to connect count, if its control passes.
func (r *round) runControl(p *problem, name string) {
	if p.silence != nil {
		r.runDatagramControl(p)
		return
	}
	r.startMailControl(p.path)
	if p.needsControl != fleet.AnyFamily && r.familyWorks(name, p.needsControl) {
		p.needsControl = fleet.AnyFamily
	}
}

// retryAfterControl tries again the addresses whose control passed only after their last attempt. Either
// they failed sooner than any other door could open, or the network was away and is back.
func (r *round) retryAfterControl(doors []door) {
	var late []*outcome
	for o := range outcomesOf(doors) {
		if o.problem != nil && r.passedLate(o.problem) {
			late = append(late, o)
		}
	}
	var confirmed task.Memo[*problem, *outcome]
	task.Each(r.ctx, len(late), func(i int) {
		*late[i] = *confirmed.Do(late[i].problem, func() *outcome {
			o := r.attempt(late[i].endpointAddr, currentHello, r.testFor(late[i].endpointAddr))
			if o.problem != nil {
				o.problem.needsControl = fleet.AnyFamily
			}
			r.checkRevocation(o)
			return o
		})
	})
}

// passedLate reports whether another door has become the control that a problem still lacks.
func (r *round) passedLate(p *problem) bool {
	switch {
	case p.needsControl == fleet.AnyFamily:
		return false
	case p.silence != nil:
		return r.heard(p.silence.path)
	}
	return r.doorOpened(p.needsControl)
}

// startControls gets the controls under way while a connection is slow, so that they end in time.
func (r *round) startControls(name string, to netip.AddrPort) {
	family := dns.FamilyOf(to.Addr())
	r.startMailControl(netPath{Port: to.Port(), Family: family})
	r.familyWorks(name, family)
}

// blindnessOf says whether a problem may be the prober's own, and if not, whether that rests on
// an earlier round. It is for the end of the round, when every door has been tested.
func (r *round) blindnessOf(p *problem) (blindness fleet.Blindness, remembered bool) {
	switch {
	case p.blindness != "":
		return p.blindness, false
	case p.silence != nil && p.needsControl != fleet.AnyFamily:
		return r.datagramBlindness(p.silence), false
	case p.silence != nil:
		return "", p.remembered
	case p.needsControl != fleet.AnyFamily:
		return dns.FamilyBlindness(p.needsControl), false
	}
	return r.mailBlindness(p)
}
