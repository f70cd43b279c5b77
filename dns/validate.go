package dns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/miekg/dns"
)

// finding is what came of checking signatures. The zero value holds nothing against them.
type finding struct {
	flaw flaw
	// name and kind are the records that have the flaw.
	name string
	kind uint16
	// trouble is the prober's own failure that kept it from checking, if any.
	trouble failure
}

func (f finding) empty() bool { return f.flaw == flawless && f.trouble == suspected }

// keySet is a zone's keys as one provider serves them. There are none if they could not be had or trusted.
type keySet struct {
	keys []*dns.DNSKEY
	finding
}

// validate checks the signatures on a provider's answer, and on the delegations down to it.
// With no provider, any server of the name's zone will do. It needs no resolver, so neither
// a cache nor a resolver that does not validate can hide a broken zone.
func (s *Session) validate(asked question) Answer {
	return s.validations.Do(asked, func() Answer {
		zones := s.signedZones(asked)
		found := s.checkChain(zones, asked)
		switch {
		case found.trouble != suspected:
			return s.failed(Answer{failure: found.trouble})
		case found.flaw == flawless || !s.stillAnchored(asked.name, zones):
			return Answer{}
		}
		return Answer{Bogus: true, Problem: fmt.Sprintf("%s fails DNSSEC validation, so validating resolvers refuse it: the %s records of %s %s",
			asked.name, dns.Type(found.kind), found.name, found.flaw)}
	})
}

// signedZones returns the zones from a name's domain down to its own, or none if the domain is unsigned.
func (s *Session) signedZones(asked question) []Zone {
	domain, err := s.delegation(asked.name)
	switch {
	case err != nil, len(domain.Anchors) == 0:
		return nil
	case asked.provider != nil && asked.provider.zone == domain.Name:
		return []Zone{domain}
	}
	return s.hop(asked.name).zones
}

func (s *Session) checkChain(zones []Zone, asked question) finding {
	for i, zone := range zones {
		if len(zone.Anchors) == 0 {
			break
		}
		q := asked
		if i+1 < len(zones) {
			q = question{name: zones[i+1].Name, kind: dns.TypeDS}
		}
		if q.provider == nil || q.provider.zone != zone.Name {
			q.provider = s.anyProvider(zone)
		}
		if found := s.check(zone, q); !found.empty() {
			return found
		}
	}
	return finding{}
}

// stillAnchored asks afresh for the DS records that a flaw rests on, since they may have just been changed to mend it.
func (s *Session) stillAnchored(name string, zones []Zone) bool {
	domain := registrable(name)
	fresh := s.redelegations.Do(domain, func() delegation {
		zone, _, err := s.askRegistry(s.ctx, domain)
		return delegation{zone, err}
	})
	if fresh.err != nil {
		return false
	}
	current := []Zone{fresh.zone}
	if len(zones) > 1 {
		h, _ := s.descend(s.ctx, fresh.zone, name)
		current = h.zones
	}
	if slices.EqualFunc(zones, current, func(a, b Zone) bool { return slices.Equal(a.Anchors, b.Anchors) }) {
		return true
	}
	s.client.domains.expire(domain)
	s.client.hops.expire(name)
	return false
}

// check verifies one answer from a signed zone.
func (s *Session) check(zone Zone, asked question) finding {
	return s.checks.Do(signedQuestion{zone.Name, asked}, func() finding {
		set := s.keysOf(asked.provider, zone)
		if len(set.keys) == 0 {
			return set.finding
		}
		_, found := s.askSigned(asked, func(reply *dns.Msg) finding {
			return verifyAnswer(reply, asked.name, asked.kind, set.keys, s.client.config.Now())
		})
		if found.flaw == flawless {
			return found
		}
		child, err := s.hostedChild(asked, zone.Name)
		switch {
		case err != nil:
			return troubled(err)
		case child == nil:
			return found
		case len(child.Anchors) == 0:
			return finding{}
		}
		return s.check(*child, asked)
	})
}

// signedQuestion is a question, and the zone whose keys are to have signed its answer.
type signedQuestion struct {
	zone string
	question
}

func (s *Session) keysOf(p *provider, zone Zone) keySet {
	asked := question{p, zone.Name, dns.TypeDNSKEY}
	return s.keys.Do(asked, func() keySet {
		reply, found := s.askSigned(asked, func(reply *dns.Msg) finding {
			return finding{flaw: verifyKeys(reply, zone, s.client.config.Now()), name: zone.Name, kind: dns.TypeDNSKEY}
		})
		if reply == nil {
			return keySet{finding: found}
		}
		keys := only[*dns.DNSKEY](recordsOf(reply.Answer, zone.Name))
		if len(keys) > maxKeys {
			return keySet{}
		}
		return keySet{keys: keys}
	})
}

// askSigned returns the first reply that has no flaw. A validator tries a zone's other servers
// when one has bad signatures, so a flaw counts only if none does better.
func (s *Session) askSigned(asked question, judge func(*dns.Msg) finding) (*dns.Msg, finding) {
	p := asked.provider
	targets := s.client.targets(s.inTurn(p))
	var mu sync.Mutex
	var worst finding
	var flawed []string
	o := race(s.ctx, s.round.Patience, withRetries(len(targets)), func(ctx context.Context, i int) (*dns.Msg, error) {
		to := targets[i%len(targets)]
		mu.Lock()
		judged := slices.Contains(flawed, to.server)
		mu.Unlock()
		if judged {
			return nil, lame
		}
		reply, err := s.client.exchange(ctx, to.addr, query{name: asked.name, kind: asked.kind, signed: true})
		if err != nil {
			return nil, err
		}
		if !serving(p.zone, asked.name)(reply) {
			return nil, lame
		}
		found := judge(reply)
		if found.flaw == flawless {
			return reply, nil
		}
		mu.Lock()
		defer mu.Unlock()
		flawed = append(flawed, to.server)
		if found.flaw > worst.flaw {
			worst = found
		}
		return nil, lame
	})
	if o.err() == nil {
		return o.value, finding{}
	}
	if found := troubled(o.err()); !found.empty() {
		return nil, found
	}
	mu.Lock()
	defer mu.Unlock()
	return nil, worst
}

// troubled is the finding of a check that failed. A server that a tenant may never ask is left to the resolver.
func troubled(err error) finding {
	if f := ownFailure(err); f != forbidden {
		return finding{trouble: f}
	}
	return finding{}
}

// hostedChild returns the next zone between a parent and a name, or nil. A server that has both
// gives no referral: it answers from the child, which has keys of its own or none.
func (s *Session) hostedChild(asked question, parent string) (*Zone, error) {
	p := asked.provider
	ask := func(name string, kind uint16) (*dns.Msg, error) {
		o := s.client.askAny(s.ctx, s.round.Patience, s.client.targets(s.inTurn(p)), query{name: name, kind: kind, signed: true}, serving(p.zone, name))
		return o.value, o.err()
	}
	for name := parent; name != asked.name; {
		name = lastLabel(strings.TrimSuffix(asked.name, "."+name)) + "." + name
		reply, err := ask(name, dns.TypeSOA)
		if err != nil {
			return nil, err
		}
		if len(only[*dns.SOA](recordsOf(reply.Answer, name))) == 0 {
			continue
		}
		reply, err = ask(name, dns.TypeDS)
		if err != nil {
			return nil, err
		}
		return &Zone{Name: name, Anchors: anchorsIn(reply.Answer, name, s.client.config.Now())}, nil
	}
	return nil, nil
}
