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
func (c *Client) recurse(ctx context.Context, patience time.Duration, q query) (*dns.Msg, error) {
	resolvers, err := c.resolvers()
	if err != nil && len(resolvers) == 0 {
		return nil, err
	}
	q.recurse = true
	o := race(ctx, patience, withRetries(len(resolvers)), func(ctx context.Context, i int) (*dns.Msg, error) {
		reply, err := c.exchange(ctx, resolvers[i%len(resolvers)], q)
		if err == nil && !reply.RecursionAvailable && !reply.Authoritative && len(reply.Answer) == 0 {
			return nil, lame
		}
		return reply, err
	})
	return o.value, o.err()
}

// askResolver looks a name up as any client would.
func (s *Session) askResolver(name string, kind uint16) Answer {
	defer s.whenSlow(func() { s.resolverWorks(name) })()
	q := query{name: name, kind: kind}
	reply, err := s.client.recurse(s.ctx, s.round.Patience, q)
	if patience, due := s.lastCall(err); due {
		reply, err = s.client.recurse(s.ctx, patience, q)
	}
	if err != nil {
		if errors.Is(err, serverFailure) && s.resolverRefuses(name) {
			return Answer{Problem: failsValidation(name), failure: serverFailure, refused: true}
		}
		// Resolvers time out and give up by turns on the same dark zone, so the words are the same.
		return s.failed(Answer{Problem: "the resolver could not look up " + name, doubted: name, failure: failureOf(err)})
	}
	a, end := read(reply, "", name, kind)
	a.Recursive = true
	a.steps = nil // the resolver's aliases may be internal
	switch {
	case end == "":
		return looping(name)
	case !a.Found():
		if s.client.config.Tenant != nil {
			end = name // an alias may lead to an internal name
		}
		a = absent(reply, end, kind, "the resolver")
		if a.missing {
			// A router that has lost its uplink may say so of every name.
			a.doubted = name
		}
	}
	return a
}

// askOnward leaves a name outside a provider's zone to the resolver.
func (s *Session) askOnward(name string, kind uint16) Answer {
	asked := question{name: name, kind: kind}
	a := s.lookup(nil, name, kind)
	if a.failure == serverFailure {
		if objection := s.validateTrail(asked); objection.Bogus {
			return objection
		}
	}
	a.onward = []question{asked}
	return a
}

// lookupLocal asks the operating system for a name that the resolver does not have as written.
func (s *Session) lookupLocal(r Route) Route {
	if s.client.config.LookupLocal == nil || r.Found() || r.IPv4.failure == silent || r.IPv6.failure == silent {
		return r
	}
	if r.IPv4.refused || r.IPv6.refused {
		// The machine's own resolver may be another, which does not validate.
		return r
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.controlTimeout())
	defer cancel()
	addrs, err := s.client.config.LookupLocal(ctx, r.Name)
	if err == nil {
		return localRoute(r.Name, addrs)
	}
	if failed, ok := errors.AsType[*net.DNSError](err); ok && !failed.IsNotFound && r.IPv4.Absent && r.IPv6.Absent {
		// The resolver's denial is not the last word on a name that a search domain may have.
		r.IPv4 = Answer{Blindness: fleet.NoResolver, Problem: "this machine could not look up " + r.Name}
		r.IPv6 = r.IPv4
	}
	return r
}

// localRoute is the route to addresses that did not come from DNS.
func localRoute(name string, addrs []netip.Addr) Route {
	answer := func(family fleet.Family) Answer {
		var own []netip.Addr
		for _, addr := range addrs {
			if FamilyOf(addr.Unmap()) == family {
				own = append(own, addr.Unmap())
			}
		}
		if len(own) == 0 {
			return Answer{Absent: true, Problem: fmt.Sprintf("%s has no %s address", name, family)}
		}
		return Answer{Addrs: tidy(own)}
	}
	return Route{Provider: fleet.SystemProvider, Name: name, IPv4: answer(fleet.IPv4), IPv6: answer(fleet.IPv6)}
}

// Locate finds a name as any client on this machine would, whatever families the round has.
// It is for the names that a door leads on to.
func (s *Session) Locate(name string) Route {
	return s.hostsFirst(Query{Name: name}, func(Query) Resolution {
		return Resolution{Routes: []Route{s.settle(s.lookupLocal(s.route(nil, name, bothFamilies)))}}
	}).Routes[0]
}
