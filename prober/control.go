package prober

import (
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"ajar/dns"
	"ajar/fleet"
)

const mailPort = 25

// moment is when something last happened, on the monotonic clock.
type moment struct{ last atomic.Pointer[time.Time] }

func (m *moment) mark() { m.last.Store(new(time.Now())) }

func (m *moment) since(start time.Time) bool {
	last := m.last.Load()
	return last != nil && last.After(start)
}

// sight returns whether this round, and when any round, reached a door over a family.
func (r *round) sight(family fleet.Family) (*atomic.Bool, *moment) {
	if family == fleet.IPv4 {
		return &r.reached.ipv4, &r.reachedIPv4
	}
	return &r.reached.ipv6, &r.reachedIPv6
}

func (r *round) noteReached(family fleet.Family) {
	own, latest := r.sight(family)
	own.Store(true)
	latest.mark()
}

// familyWorks reports whether a control of the family has passed since the round began:
// a door of any fleet, or else the nameservers of the name's TLD or of the root.
func (r *round) familyWorks(name string, family fleet.Family) bool {
	_, latest := r.sight(family)
	return latest.since(r.started) || r.session.Control(name, family) || latest.since(r.started)
}

// vouch lets a failure to connect count, if its control passes.
func (r *round) vouch(p *problem, name string) {
	if p.silentMail {
		go r.controlGreets()
	}
	if p.unproven != fleet.AnyFamily && r.familyWorks(name, p.unproven) {
		p.unproven = fleet.AnyFamily
	}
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
	reached, _ := r.sight(p.unproven)
	switch {
	case p.blindness != "":
		return p.blindness, false
	case p.unproven != fleet.AnyFamily && !reached.Load():
		return dns.Lacking(p.unproven), false
	case !p.silentMail, r.greeted.Load(), r.controlGreets():
		return "", false
	case r.smtpControl == nil && r.memory.wasGreeted():
		return "", true
	}
	return fleet.NoPort25, false
}

// noteGreeting records a mail server's first words, which show that port 25 is open from here.
func (r *round) noteGreeting(v visit) {
	if v.endpoint.Port == mailPort && (!v.system || !private(v.addr)) {
		r.greeted.Store(true)
		r.memory.noteGreeting()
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
		route := r.session.Locate(r.smtpControl.Name)
		addrs := slices.Concat(route.IPv4.Addrs[:min(len(route.IPv4.Addrs), 2)], route.IPv6.Addrs[:min(len(route.IPv6.Addrs), 2)])
		inParallel(len(addrs), func(i int) {
			v := visit{endpoint: r.smtpControl, name: r.smtpControl.Name, addr: addrs[i], system: true}
			if r.attempt(v, false, awaitGreeting).problem == nil {
				r.controlGreeted.mark()
			}
		})
	}
	return r.controlGreeted.since(r.started)
}
