package dns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// recurse asks the resolvers in their order, as a stub resolver does.
func (c *Client) recurse(ctx context.Context, timeout time.Duration, q query) (*dns.Msg, error) {
	resolvers, err := c.resolvers()
	if err != nil && len(resolvers) == 0 {
		return nil, err
	}
	q.recurse = true
	start := func(ctx context.Context, i int, done doneFunc[*dns.Msg]) func() {
		return c.exchange(ctx, resolvers[i%len(resolvers)], q.forTry(i), fromResolver, done)
	}
	o := stagger(ctx, timeout, triesFor(len(resolvers)), start)
	return o.value, o.err()
}

func fromResolver(reply *dns.Msg) bool {
	return reply.RecursionAvailable || reply.Authoritative || len(reply.Answer) > 0
}

// recurse is the client's, within the round's timeout.
func (s *Session) recurse(ctx context.Context, q query) (*dns.Msg, error) {
	return s.client.recurse(ctx, s.round.Timeout, q)
}

// askResolver looks a name up as any client would.
func (s *Session) askResolver(name string, qtype uint16) *Answer {
	defer s.startWhenSlow(func() { s.resolverWorks(name) })()
	q := query{name: name, qtype: qtype}
	reply, err := s.recurse(s.ctx, q)
	if needsFinalRetry(err) {
		reply, err = s.client.recurse(s.ctx, s.headStart(), q)
	}
	if err != nil {
		if errors.Is(err, errServFail) && s.resolverRefuses(name) {
			return &Answer{Problem: failsValidation(name), failure: errServFail, dnssecRefused: true}
		}
		// Resolvers time out and give up by turns on the same dark zone, so the words are the same.
		return s.orCutShort(&Answer{Problem: resolverFailed(name), suspectName: name, failure: failureOf(err)})
	}
	a, end := followAliases(reply, "", name, qtype)
	a.Recursive = true
	a.providerSteps = nil // the resolver's aliases may be internal
	switch {
	case end == "":
		return aliasLoop(name)
	case !a.Found():
		if s.client.config.Tenant != nil {
			end = name // an alias may lead to an internal name
		}
		a = absentAnswer(reply, end, qtype, "the resolver")
		if a.nxdomain {
			// A router that has lost its uplink may say so of every name.
			a.suspectName = name
		}
	}
	return a
}

func resolverFailed(name string) string { return "the resolver could not look up " + name }

// askOutsideZone leaves a name outside a provider's zone to the resolver.
func (s *Session) askOutsideZone(name string, qtype uint16) *Answer {
	asked := question{name: name, qtype: qtype}
	a := s.lookup(nil, name, qtype)
	if a.failure == errServFail {
		if found := s.validateAliases(asked); found != nil && found.Bogus {
			return found
		}
	}
	a = new(*a)
	a.resolverSteps = []question{asked}
	return a
}

// lookupLocal asks the operating system for a name that the resolver does not have as written.
func (s *Session) lookupLocal(r Route) Route {
	timedOut := r.IPv4.failure == errNoAnswer || r.IPv6.failure == errNoAnswer
	// The machine's own resolver may be another, which does not validate.
	refused := r.IPv4.dnssecRefused || r.IPv6.dnssecRefused
	if s.client.config.LookupLocal == nil || r.Found() || timedOut || refused {
		return r
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.controlTimeout())
	defer cancel()
	addrs, err := s.client.config.LookupLocal(ctx, r.Name)
	if err == nil {
		return localRoute(r.Name, addrs)
	}
	failed, isDNSError := errors.AsType[*net.DNSError](err)
	if isDNSError && !failed.IsNotFound && r.IPv4.Absent && r.IPv6.Absent {
		// The resolver's denial is not the last word on a name that a search domain may have.
		r.IPv4 = &Answer{Blindness: fleet.NoResolver, Problem: "this machine could not look up " + r.Name}
		r.IPv6 = r.IPv4
	}
	return r
}

// localRoute is the route to addresses that did not come from DNS.
func localRoute(name string, addrs []netip.Addr) Route {
	answer := func(family fleet.Family) *Answer {
		var own []netip.Addr
		for _, addr := range addrs {
			if FamilyOf(addr.Unmap()) == family {
				own = append(own, addr.Unmap())
			}
		}
		if len(own) == 0 {
			return &Answer{Absent: true, Problem: fmt.Sprintf("%s has no %s address", name, family)}
		}
		return &Answer{Addrs: sortAndLimit(own)}
	}
	return Route{Provider: fleet.SystemProvider, Name: name, IPv4: answer(fleet.IPv4), IPv6: answer(fleet.IPv6)}
}

// Locate finds a name as any client on this machine would, whatever families the round has.
// It is for the names that a door leads on to.
func (s *Session) Locate(name string) Route {
	return s.hostsFirst(Query{Name: name}, func(Query) Resolution {
		return Resolution{Routes: []Route{s.runControls(s.lookupLocal(s.route(nil, name, Families)))}}
	}).Routes[0]
}
