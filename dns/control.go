package dns

import (
	"context"
	"errors"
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

// controlTimeout lets a control that startWhenSlow started end along with the slow question.
func (s *Session) controlTimeout() time.Duration { return s.round.Timeout * 2 / 3 }

// startWhenSlow starts controls unless it is stopped in time, so that a failure need not wait for them.
func (s *Session) startWhenSlow(controls func()) (stop func() bool) {
	return time.AfterFunc(s.round.Timeout-s.controlTimeout(), func() { task.Run(s.ctx, controls) }).Stop
}

// startControls gets those under way that a provider's silence will need.
func (s *Session) startControls(p *provider) {
	if !p.isSlow.Swap(true) {
		task.Go(s.ctx, func() { s.resolverReach(p.zone) })
		s.blindnessFor(p.zone, p.located())
	}
}

// needsFinalRetry reports whether a question is to be asked once more, briefly, now that its controls
// have ended. If the network came back while they ran, they passed, and only this retry keeps the
// silence from being held against the server.
func needsFinalRetry(err error) bool { return errors.Is(err, errNoAnswer) }

// askControl puts a control's question to the resolver.
func (s *Session) askControl(q query) (*dns.Msg, error) {
	q.control = true
	return s.client.recurse(s.ctx, s.controlTimeout(), q)
}

// Control reports whether the nameservers of a name's TLD, or the root's, answer directly over a family.
func (s *Session) Control(name string, family fleet.Family) bool {
	zones := controlZones(name)
	return s.controls.Do(path{zone: zones[0], family: family}, func() bool {
		return race(s.ctx, s.controlTimeout(), len(zones), func(ctx context.Context, i int) (*dns.Msg, error) {
			return s.askForSOA(ctx, zones[i], family)
		}).err() == nil
	})
}

// controlZones returns a name's TLD, if it has one, and the root.
func controlZones(name string) []string {
	if fleet.IsAddress(name) {
		return []string{""}
	}
	return []string{lastLabel(name), ""}
}

func (s *Session) askForSOA(ctx context.Context, name string, family fleet.Family) (*dns.Msg, error) {
	zone, err := s.suffix(ctx, name)
	if err != nil {
		return nil, err
	}
	// Whatever intercepts DNS answers from a cache, without authority.
	accept := func(reply *dns.Msg) bool { return reply.Authoritative && hasSOA(reply.Answer, name) }
	q := query{name: name, qtype: dns.TypeSOA, control: true}
	o := s.client.askAny(ctx, s.controlTimeout(), s.client.targetsOver(zone.Servers, family), q, accept)
	return o.value, o.err()
}

// blindnessFor returns the trouble that would keep this prober from hearing servers of a zone, if any.
func (s *Session) blindnessFor(zone string, servers []Server) fleet.Blindness {
	var families []fleet.Family
	answered := false
	for _, family := range Families {
		if len(s.client.targetsOver(servers, family)) > 0 {
			families = append(families, family)
			s.mu.Lock()
			answered = answered || s.answered[path{zone: zone, family: family}]
			s.mu.Unlock()
		}
	}
	switch {
	case len(families) == 0 && !s.resolverWorks(zone):
		return fleet.NoResolver
	case len(families) == 0, answered, s.anyControl(zone, families):
		return ""
	}
	return FamilyBlindness(families[0])
}

// anyControl reports whether Control passes over any of the families, as soon as one does.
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
	return s.resolverControls.Do(tld, func() bool {
		knows := func(zone string) bool {
			reply, err := s.askControl(query{name: zone, qtype: dns.TypeNS})
			return err == nil && len(ofType[*dns.NS](reply.Answer)) > 0
		}
		// With a denial that may be old, it takes a direct answer to show that the network is there.
		reached := s.resolverReach(tld)
		if reached == reachNone || reached == reachCached && !s.anyControl(tld, Families) {
			return false
		}
		// The root comes first, since systemd-resolved may never answer for a name of one label.
		return knows("") || knows(tld)
	})
}

// runControls runs the controls that a route's problems need, and marks those that may be our own.
func (s *Session) runControls(r Route) Route {
	r.IPv4 = s.withControls(r.IPv4)
	r.IPv6 = s.withControls(r.IPv6)
	return r
}

func (s *Session) withControls(a *Answer) *Answer {
	switch {
	case a.Blindness != "":
	case a.failedProvider != nil:
		a = new(*a)
		a.Blindness = s.blindnessFor(a.failedProvider.zone, a.failedProvider.located())
	case a.suspectName != "" && !s.resolverWorks(a.suspectName):
		a = new(*a)
		a.Blindness = fleet.NoResolver
		a.Absent = false
	}
	return a
}
