package dns

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// path is the way to a zone's nameservers over one family.
type path struct {
	zone   string
	family fleet.Family
}

// controlTimeout lets a control that whenSlow started end along with the slow question.
func (s *Session) controlTimeout() time.Duration { return s.round.Patience * 2 / 3 }

// whenSlow starts controls unless it is stopped in time, so that a failure need not wait for them.
func (s *Session) whenSlow(controls func()) (stop func() bool) {
	return time.AfterFunc(s.round.Patience-s.controlTimeout(), func() { task.Run(s.ctx, controls) }).Stop
}

// lastCall reports whether a question that met silence is to be asked once more, and for how long.
// Its controls have ended by now. If the network came back while they ran, they passed, and
// only this last call keeps the silence from being held against the server.
func (s *Session) lastCall(err error) (patience time.Duration, due bool) {
	return headStart(s.round.Patience), errors.Is(err, silent)
}

// Control reports whether the nameservers of a name's TLD, or the root's, answer directly over a family.
func (s *Session) Control(name string, family fleet.Family) bool {
	zones := []string{""}
	if !fleet.IsAddress(name) {
		zones = []string{lastLabel(name), ""}
	}
	return s.controls.Do(path{zones[0], family}, func() bool {
		return race(s.ctx, s.controlTimeout(), len(zones), func(ctx context.Context, i int) (*dns.Msg, error) {
			return s.askForSOA(ctx, zones[i], family)
		}).err() == nil
	})
}

func (s *Session) askForSOA(ctx context.Context, name string, family fleet.Family) (*dns.Msg, error) {
	zone, err := s.suffix(ctx, name)
	if err != nil {
		return nil, err
	}
	targets := slices.DeleteFunc(s.client.targets(zone.Servers), func(t target) bool { return t.family() != family })
	// Whatever intercepts DNS answers from a cache, without authority.
	o := s.client.askAny(ctx, s.controlTimeout(), targets, query{name: name, kind: dns.TypeSOA, control: true}, func(reply *dns.Msg) bool {
		return reply.Authoritative && len(only[*dns.SOA](recordsOf(reply.Answer, name))) > 0
	})
	return o.value, o.err()
}

// blindTo returns the trouble that would keep this prober from hearing servers of a zone, if any.
func (s *Session) blindTo(zone string, servers []Server) fleet.Blindness {
	var families []fleet.Family
	for _, family := range bothFamilies {
		if slices.ContainsFunc(s.client.targets(servers), func(t target) bool { return t.family() == family }) {
			families = append(families, family)
		}
	}
	s.mu.Lock()
	heard := slices.ContainsFunc(families, func(f fleet.Family) bool { return s.heard[path{zone, f}] })
	s.mu.Unlock()
	switch {
	case len(families) == 0 && !s.resolverWorks(zone):
		return fleet.NoResolver
	case len(families) == 0, heard, s.anyControl(zone, families):
		return ""
	}
	return Lacking(families[0])
}

func (s *Session) anyControl(name string, families []fleet.Family) bool {
	passed := make(chan bool, len(families))
	for _, family := range families {
		go func() {
			var ok bool
			task.Run(s.ctx, func() { ok = s.Control(name, family) })
			passed <- ok
		}()
	}
	for range families {
		if <-passed {
			return true
		}
	}
	return false
}

// resolverWorks reports whether the resolver still answers for a name's TLD, or for the
// root where there is no such TLD.
func (s *Session) resolverWorks(name string) bool {
	tld := lastLabel(name)
	return s.recursion.Do(tld, func() bool {
		knows := func(zone string) bool {
			reply, err := s.client.recurse(s.ctx, s.controlTimeout(), query{name: zone, kind: dns.TypeNS, control: true})
			return err == nil && len(only[*dns.NS](reply.Answer)) > 0
		}
		// With a denial that may be old, it takes a direct answer to show that the network is there.
		reached := s.resolverReaches(tld)
		if reached == notAtAll || reached == fromCache && !s.anyControl(tld, bothFamilies) {
			return false
		}
		// The root comes first, since systemd-resolved may never answer for a name of one label.
		return knows("") || knows(tld)
	})
}

// settle runs the controls that a route's problems need, and marks those that may be our own.
func (s *Session) settle(r Route) Route {
	for _, a := range []*Answer{&r.IPv4, &r.IPv6} {
		switch {
		case a.Blindness != "":
		case a.unheard != nil:
			a.Blindness = s.blindTo(a.unheard.zone, a.unheard.located())
		case a.doubted != "" && !s.resolverWorks(a.doubted):
			a.Blindness = fleet.NoResolver
			a.Absent = false
		}
	}
	return r
}
