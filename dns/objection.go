package dns

import (
	"cmp"
	"errors"
	"slices"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// vet gets a route's checks under way, while its addresses are being tried.
func (s *Session) vet(r *Route, q Query) {
	r.vetted = &q
	for _, family := range bothFamilies {
		if r.Over(family).Found() {
			route := *r
			task.Go(s.ctx, func() { s.Objection(route, family) })
		}
	}
}

// Objection says why clients could not use a route over a family although its provider answered:
// broken DNSSEC, or a delegation that has just lapsed. The problem is "" if they could.
func (s *Session) Objection(r Route, family fleet.Family) Answer {
	if r.vetted == nil {
		return Answer{}
	}
	a := r.Over(family)
	if objection := gravest(task.Map(s.ctx, a.steps, s.validate)); objection.Problem != "" {
		return objection
	}
	if objection := gravest(task.Map(s.ctx, a.onward, s.validateTrail)); objection.Problem != "" {
		return objection
	}
	asked := []question{{name: r.Name, kind: cmp.Or(dns.StringToType[r.vetted.Record], kindOf(family))}}
	if r.vetted.MX {
		asked = slices.Insert(asked, 0, question{name: r.vetted.Name, kind: dns.TypeMX})
	}
	return gravest(task.Map(s.ctx, asked, s.resolverObjection))
}

// gravest returns the first objection that is no trouble of the prober's own, or else the first that is.
func gravest(objections []Answer) Answer {
	var blind Answer
	for _, objection := range objections {
		if objection.Problem != "" && objection.Blindness == "" {
			return objection
		}
		if blind.Problem == "" {
			blind = objection
		}
	}
	return blind
}

// validateTrail checks the signatures of a name outside the provider's zone, and of its aliases.
func (s *Session) validateTrail(asked question) Answer {
	return gravest(task.Map(s.ctx, s.trail(asked.name), func(name string) Answer {
		return s.validate(question{name: name, kind: asked.kind})
	}))
}

// resolverObjection covers what validate does not: proofs of denial, the TLD's own signatures and rare algorithms.
func (s *Session) resolverObjection(asked question) Answer {
	return s.objections.Do(asked, func() Answer {
		reply, err := s.client.recurse(s.ctx, s.round.Patience, query{name: asked.name, kind: asked.kind})
		switch {
		case ownFailure(err) != suspected:
			return s.failed(Answer{failure: ownFailure(err)})
		case errors.Is(err, serverFailure) && s.resolverRefuses(asked.name):
			return Answer{Problem: failsValidation(asked.name)}
		case err == nil && reply.Rcode == dns.RcodeNameError && s.justLapsed(asked.name):
			return Answer{Problem: notDelegated(asked.name)}
		}
		return Answer{}
	})
}

// resolverRefuses reports whether it is for DNSSEC that the resolver has failed a name or its alias: it answers
// for a made-up name below it with validation off, and fails another with it on, so it has not simply recovered.
func (s *Session) resolverRefuses(name string) bool {
	ask := func(q query) (*dns.Msg, error) { return s.client.recurse(s.ctx, s.controlTimeout(), q) }
	return s.refusals.Do(name, func() bool {
		for range maxAliases {
			// systemd-resolved passes the CD bit on only along with the DO bit.
			unchecked := uncheckedBelow(name)
			unchecked.signed = true
			if _, err := ask(unchecked); err != nil {
				return false
			}
			if _, err := ask(madeUpBelow(name)); errors.Is(err, serverFailure) {
				// A resolver with a wrong clock or an old root key fails every name, even under no TLD.
				_, err = ask(madeUpBelow(madeUpBelow("").name))
				return err == nil
			}
			reply, err := ask(query{name: name, kind: dns.TypeCNAME, control: true})
			if err != nil {
				return false
			}
			aliases := only[*dns.CNAME](recordsOf(reply.Answer, name))
			if len(aliases) == 0 {
				return false
			}
			name = plain(aliases[0].Target)
		}
		return false
	})
}

func failsValidation(name string) string {
	return name + " fails DNSSEC validation, so validating resolvers refuse it; check its signatures and DS record"
}
