package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// recurse asks the resolvers in their order, as a stub resolver does.
func (c *Client) recurse(ctx context.Context, patience time.Duration, q query) (*dns.Msg, error) {
	resolvers := c.resolvers()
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
		if s.bogus(q, err) {
			return Answer{Problem: failsValidation(name)}
		}
		// Resolvers time out and give up by turns on the same dark zone, so the words are the same.
		return s.failed(Answer{Problem: "the resolver could not look up " + name, doubted: name, failure: failureOf(err)})
	}
	a, end := read(reply, "", name, kind)
	switch a.Recursive = true; {
	case end == "":
		return looping(name)
	case !a.Found():
		if s.client.config.Tenant != nil {
			end = name // an alias may lead to an internal name
		}
		if a = absent(reply, end, kind, "the resolver"); a.missing {
			// A router that has lost its uplink may say so of every name.
			a.doubted = name
		}
	}
	return a
}

// failed marks a failure that came of the prober's holding back, or running out of time or sockets.
func (s *Session) failed(a Answer) Answer {
	if trouble := a.failure.ownTrouble(); trouble != "" || s.ctx.Err() != nil {
		return Answer{Blindness: cmp.Or(trouble, fleet.Overloaded), Problem: "DNS lookups were cut short"}
	}
	return a
}

// bogus reports whether a query failed because of DNSSEC: it is answered with validation
// off, and fails once more with it on, so the resolver has not simply recovered.
func (s *Session) bogus(q query, err error) bool {
	if !errors.Is(err, serverFailure) {
		return false
	}
	// systemd-resolved passes the CD bit on only along with the DO bit.
	unchecked := query{name: q.name, kind: q.kind, unchecked: true, signed: true, control: true}
	if _, err := s.client.recurse(s.ctx, s.controlPatience(), unchecked); err != nil {
		return false
	}
	q.control = true
	_, err = s.client.recurse(s.ctx, s.controlPatience(), q)
	return errors.Is(err, serverFailure)
}

func failsValidation(name string) string {
	return name + " fails DNSSEC validation, so validating resolvers refuse it; check its signatures and DS record"
}

// Objection says why clients could not use a route although its provider answered: broken
// DNSSEC, or a delegation that has just lapsed. The problem is "" if they could.
func (s *Session) Objection(r Route) Answer {
	for _, q := range r.vetted {
		if objection := s.objection(q); objection.Problem != "" {
			return objection
		}
	}
	return Answer{}
}

func (s *Session) objection(asked question) Answer {
	return s.objections.Do(asked, func() Answer {
		q := query{name: asked.name, kind: asked.kind}
		reply, err := s.client.recurse(s.ctx, s.round.Patience, q)
		switch {
		case errors.Is(err, overLimit):
			return s.failed(Answer{failure: overLimit})
		case s.bogus(q, err):
			return Answer{Problem: failsValidation(q.name)}
		case err == nil && reply.Rcode == dns.RcodeNameError && s.justLapsed(q.name):
			return Answer{Problem: notDelegated(q.name)}
		}
		return Answer{}
	})
}

// lookupLocal asks the operating system for a name that the resolver does not have as written.
func (s *Session) lookupLocal(r Route) Route {
	if s.client.config.LookupLocal == nil || r.Found() || r.IPv4.failure == silent || r.IPv6.failure == silent {
		return r
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.controlPatience())
	defer cancel()
	if addrs, err := s.client.config.LookupLocal(ctx, r.Name); err == nil {
		return localRoute(r.Name, addrs)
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
	if addrs := s.client.local(name); addrs != nil {
		return localRoute(name, addrs)
	}
	return s.settle(s.lookupLocal(s.route(nil, name, bothFamilies)))
}
