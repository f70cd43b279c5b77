package prober

import (
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/memo"
)

const mailPort = 25

// moment is when something last happened, on the monotonic clock.
type moment struct{ last atomic.Pointer[time.Time] }

func (m *moment) mark() { m.last.Store(new(time.Now())) }

func (m *moment) since(start time.Time) bool {
	last := m.last.Load()
	return last != nil && last.After(start)
}

// reached is when any of the realm's rounds last connected to a door over a family.
func (r *realm) reached(family fleet.Family) *moment {
	if family == fleet.IPv4 {
		return &r.reachedIPv4
	}
	return &r.reachedIPv6
}

// doorOpened reports whether a door of the family has connected since the round began.
// Another tenant's does not count, as that would give strangers a say in the result.
func (r *round) doorOpened(family fleet.Family) bool {
	return r.realm.reached(family).since(r.started) || r.own.reached(family).since(r.started)
}

// familyWorks reports whether a control of the family has passed since the round began:
// another door, or else the nameservers of the name's TLD or of the root.
func (r *round) familyWorks(name string, family fleet.Family) bool {
	return r.doorOpened(family) || r.session.Control(name, family) || r.doorOpened(family)
}

// vouch lets a failure to connect count, if its control passes.
func (r *round) vouch(p *problem, name string) {
	if p.mail {
		go r.controlGreets()
	}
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
	var confirmed memo.Map[*problem, outcome]
	inParallel(len(late), func(i int) {
		*late[i] = confirmed.Do(late[i].problem, func() outcome {
			o := r.attempt(late[i].visit, true, protocols[late[i].endpoint.Protocol])
			if o.problem != nil {
				o.problem.unproven = fleet.AnyFamily
			}
			return o
		})
	})
}

// startControls gets the controls under way while a connection is slow, so that they end in time.
func (r *round) startControls(name string, to netip.AddrPort) {
	if to.Port() == mailPort {
		go r.controlGreets()
	}
	r.familyWorks(name, dns.FamilyOf(to.Addr()))
}

// weigh says whether a problem may be the prober's own, and if not, whether that rests on
// a remembered greeting. It is for the end of the round, when every door has had its say.
func (r *round) weigh(p *problem) (blindness fleet.Blindness, remembered bool) {
	switch {
	case p.blindness != "":
		return p.blindness, false
	case p.unproven != fleet.AnyFamily:
		return dns.Lacking(p.unproven), false
	// Some clouds block port 465 along with 25, and none blocks it alone.
	case p.submissions && !p.refused && !r.memory.wasOpen(r.realm.org, submissionsPort) && !r.memory.wasOpen(r.realm.org, mailPort):
		return fleet.NoPort465, false
	case !p.mail, r.greeted.Load(), r.controlGreets():
		return "", false
	case r.smtpControl == nil && p.refused:
		return "", false
	case r.smtpControl == nil && r.memory.wasOpen(r.realm.org, mailPort):
		return "", true
	}
	return fleet.NoPort25, false
}

// noteGreeting records a mail server's first words, which show that port 25 is open from here.
func (r *round) noteGreeting(v visit) {
	if v.endpoint.Port == mailPort && (!v.system || !private(v.addr)) {
		r.greeted.Store(true)
		r.memory.noteOpen(r.realm.org, mailPort)
	}
}

func parseSMTPControl(address string) (*fleet.Endpoint, error) {
	if address == "" {
		return nil, nil
	}
	if addr, err := netip.ParseAddr(address); err == nil {
		address = netip.AddrPortFrom(addr, mailPort).String()
	}
	endpoints, err := (&fleet.Target{URL: "smtp://" + address}).Expand(nil)
	if err != nil || endpoints[0].URL.Path != "" {
		return nil, fmt.Errorf("the SMTP control %q is not HOST or HOST:PORT; write it like mail.example.com", address)
	}
	return &endpoints[0], nil
}

// askSMTPControl reports whether the SMTP control has greeted since the round began.
func (r *round) askSMTPControl() bool {
	if r.smtpControl == nil {
		return false
	}
	if !r.controlGreeted.since(r.started) {
		// The control is the operator's, whoever's round needs it.
		own := &round{Prober: r.Prober, realm: r.own, ctx: r.ctx, job: r.job, started: r.started, controlGreets: func() bool { return false }}
		own.session = r.own.dns.Begin(r.ctx, dns.Round{Patience: patience(r.job.Fleet)})
		route := own.session.Locate(r.smtpControl.Name)
		addrs := slices.Concat(route.IPv4.Addrs[:min(len(route.IPv4.Addrs), 2)], route.IPv6.Addrs[:min(len(route.IPv6.Addrs), 2)])
		inParallel(len(addrs), func(i int) {
			v := visit{endpoint: r.smtpControl, name: r.smtpControl.Name, addr: addrs[i], system: true}
			if own.attempt(v, false, awaitGreeting).problem == nil {
				r.controlGreeted.mark()
			}
		})
	}
	return r.controlGreeted.since(r.started)
}
