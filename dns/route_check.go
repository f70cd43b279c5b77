package dns

import (
	"cmp"
	"errors"
	"slices"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// startRouteChecks gets a route's checks under way, while its addresses are being tried.
func (s *Session) startRouteChecks(r *Route, q Query) {
	r.publicQuery = &q
	for _, family := range Families {
		if r.Over(family).Found() {
			route := *r
			task.Go(s.ctx, func() { s.CheckRoute(route, family) })
		}
	}
}

// CheckRoute says why clients could not use a route over a family although its provider answered:
// broken DNSSEC, or a delegation that has just lapsed. It returns nil if they could.
func (s *Session) CheckRoute(r Route, family fleet.Family) *Answer {
	if r.publicQuery == nil {
		return nil
	}
	a := r.Over(family)
	if found := worstProblem(task.Map(s.ctx, a.providerSteps, s.validate)); found != nil {
		return found
	}
	if found := worstProblem(task.Map(s.ctx, a.resolverSteps, s.validateAliases)); found != nil {
		return found
	}
	asked := []question{{name: r.Name, qtype: cmp.Or(dns.StringToType[r.publicQuery.Record], addressType(family))}}
	if r.publicQuery.MX {
		asked = slices.Insert(asked, 0, question{name: r.publicQuery.Name, qtype: dns.TypeMX})
	}
	return worstProblem(task.Map(s.ctx, asked, s.checkAtResolver))
}

// worstProblem returns the first problem that is no trouble of the prober's own, or else the first that is.
func worstProblem(answers []*Answer) *Answer {
	var blind *Answer
	for _, found := range answers {
		if found != nil && found.Blindness == "" {
			return found
		}
		blind = cmp.Or(blind, found)
	}
	return blind
}

// validateAliases checks the signatures of a name outside the provider's zone, and of its aliases.
func (s *Session) validateAliases(asked question) *Answer {
	return worstProblem(task.Map(s.ctx, s.aliasChain(asked.name), func(name string) *Answer {
		return s.validate(question{name: name, qtype: asked.qtype})
	}))
}

// checkAtResolver covers what validate does not: proofs of denial, the TLD's own signatures and rare algorithms.
func (s *Session) checkAtResolver(asked question) *Answer {
	return s.resolverChecks.Do(asked, func() *Answer {
		reply, err := s.recurse(s.ctx, query{name: asked.name, qtype: asked.qtype})
		switch {
		case ownFailure(err) != noFailure:
			return cutShort(ownFailure(err))
		case errors.Is(err, errServFail) && s.resolverRefuses(asked.name):
			return &Answer{Problem: failsValidation(asked.name)}
		case err == nil && reply.Rcode == dns.RcodeNameError && s.delegationLapsed(asked.name):
			return &Answer{Problem: notDelegated(asked.name)}
		}
		return nil
	})
}

// resolverRefuses reports whether it is for DNSSEC that the resolver has failed a name or its alias: it answers
// for a made-up name below it with validation off, and fails another with it on, so it has not simply recovered.
func (s *Session) resolverRefuses(name string) bool {
	return s.refusals.Do(name, func() bool {
		for range maxAliases {
			// systemd-resolved passes the CD bit on only along with the DO bit.
			unchecked := uncheckedQuery(name)
			unchecked.signed = true
			if _, err := s.askControl(unchecked); err != nil {
				return false
			}
			if _, err := s.askControl(randomNameQuery(name)); errors.Is(err, errServFail) {
				// A resolver with a wrong clock or an old root key fails every name, even under no TLD.
				_, err = s.askControl(randomNameQuery(randomNameQuery("").name))
				return err == nil
			}
			reply, err := s.askControl(query{name: name, qtype: dns.TypeCNAME})
			if err != nil || aliasOf(reply, name) == "" {
				return false
			}
			name = aliasOf(reply, name)
		}
		return false
	})
}

func failsValidation(name string) string {
	return name + failsDNSSEC + "; check its signatures and DS record"
}
