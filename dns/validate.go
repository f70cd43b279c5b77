package dns

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/miekg/dns"
)

// failsDNSSEC follows the name in a problem.
const failsDNSSEC = " fails DNSSEC validation, so validating resolvers refuse it"

// validation is what came of checking signatures. The zero value holds nothing against them.
type validation struct {
	flaw flaw
	// name and qtype are the records that have the flaw.
	name  string
	qtype uint16
	// ownFailure is the prober's own failure that kept it from checking, if any.
	ownFailure failure
}

func (f validation) empty() bool { return f.flaw == flawNone && f.ownFailure == noFailure }

// keySet is a zone's keys as one provider serves them. There are none if they could not be had or trusted.
type keySet struct {
	keys []*dns.DNSKEY
	validation
}

// validate checks the signatures on a provider's answer, and on the delegations down to it.
// With no provider, any server of the name's zone will do. It needs no resolver, so neither
// a cache nor a resolver that does not validate can hide a broken zone. With no problem it returns nil.
func (s *Session) validate(asked question) *Answer {
	return s.validations.Do(asked, func() *Answer {
		zones := s.signedZones(asked)
		found := s.checkChain(zones, asked)
		switch {
		case found.ownFailure != noFailure:
			return cutShort(found.ownFailure)
		case found.flaw == flawNone || !s.anchorsUnchanged(asked.name, zones):
			return nil
		}
		problem := fmt.Sprintf("%s: the %s records of %s %s",
			asked.name+failsDNSSEC, dns.Type(found.qtype), found.name, found.flaw)
		return &Answer{Bogus: true, Problem: problem}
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
	return s.nameInfo(asked.name).zones
}

func (s *Session) checkChain(zones []Zone, asked question) validation {
	for i, zone := range zones {
		if len(zone.Anchors) == 0 {
			break
		}
		q := asked
		if i+1 < len(zones) {
			q = question{name: zones[i+1].Name, qtype: dns.TypeDS}
		}
		if q.provider == nil || q.provider.zone != zone.Name {
			q.provider = s.anyProvider(zone)
		}
		if found := s.checkAnswer(zone, q); !found.empty() {
			return found
		}
	}
	return validation{}
}

// anchorsUnchanged asks again for the DS records that a flaw rests on,
// since they may have just been changed to mend it.
func (s *Session) anchorsUnchanged(name string, zones []Zone) bool {
	domain := registrableDomain(name)
	fresh := s.freshDelegations.Do(domain, func() delegation {
		zone, _, err := s.askRegistry(s.ctx, domain)
		return delegation{zone: zone, err: err}
	})
	if fresh.err != nil {
		return false
	}
	current := []Zone{fresh.zone}
	if len(zones) > 1 {
		info, _ := s.followDelegations(s.ctx, fresh.zone, name)
		current = info.zones
	}
	if slices.EqualFunc(zones, current, func(a, b Zone) bool { return slices.Equal(a.Anchors, b.Anchors) }) {
		return true
	}
	s.client.domains.expire(domain)
	s.client.nameInfos.expire(name)
	return false
}

// checkAnswer verifies one answer from a signed zone.
func (s *Session) checkAnswer(zone Zone, asked question) validation {
	return s.checks.Do(signedQuestion{zone: zone.Name, question: asked}, func() validation {
		set := s.keysOf(asked.provider, zone)
		if len(set.keys) == 0 {
			return set.validation
		}
		_, found := s.askSigned(asked, func(reply *dns.Msg) validation {
			return verifyAnswer(reply, asked.name, asked.qtype, set.keys, s.client.config.Now())
		})
		if found.flaw == flawNone {
			return found
		}
		child, err := s.hostedChild(asked, zone.Name)
		switch {
		case err != nil:
			return failedValidation(err)
		case child == nil:
			return found
		case len(child.Anchors) == 0:
			return validation{}
		}
		return s.checkAnswer(*child, asked)
	})
}

// signedQuestion is a question, and the zone whose keys are to have signed its answer.
type signedQuestion struct {
	zone string
	question
}

func (s *Session) keysOf(p *provider, zone Zone) keySet {
	asked := question{provider: p, name: zone.Name, qtype: dns.TypeDNSKEY}
	return s.keys.Do(asked, func() keySet {
		reply, found := s.askSigned(asked, func(reply *dns.Msg) validation {
			flaw := verifyKeys(reply, zone, s.client.config.Now())
			return validation{flaw: flaw, name: zone.Name, qtype: dns.TypeDNSKEY}
		})
		if reply == nil {
			return keySet{validation: found}
		}
		keys := ofType[*dns.DNSKEY](recordsOf(reply.Answer, zone.Name))
		if len(keys) > maxKeys {
			return keySet{}
		}
		return keySet{keys: keys}
	})
}

// askSigned returns the first reply that has no flaw. A validator tries a zone's other servers
// when one has bad signatures, so a flaw counts only if none does better.
func (s *Session) askSigned(asked question, judge func(*dns.Msg) validation) (*dns.Msg, validation) {
	p := asked.provider
	targets := s.client.targets(s.rotate(p))
	var mu sync.Mutex
	var worst validation
	var flawed []string
	start := s.client.inTurn(targets, query{name: asked.name, qtype: asked.qtype, signed: true},
		answersFor(p.zone, asked.name))
	o := race(s.ctx, s.round.Timeout, triesFor(len(targets)), func(ctx context.Context, i int) (*dns.Msg, error) {
		to := targets[i%len(targets)]
		mu.Lock()
		judged := slices.Contains(flawed, to.server)
		mu.Unlock()
		if judged {
			return nil, errLame
		}
		reply, err := await(ctx, func(done doneFunc[*dns.Msg]) func() { return start(ctx, i, done) })
		if err != nil {
			return nil, err
		}
		found := judge(reply)
		if found.flaw == flawNone {
			return reply, nil
		}
		mu.Lock()
		defer mu.Unlock()
		flawed = append(flawed, to.server)
		if found.flaw > worst.flaw {
			worst = found
		}
		return nil, errLame
	})
	if o.err() == nil {
		return o.value, validation{}
	}
	if found := failedValidation(o.err()); !found.empty() {
		return nil, found
	}
	mu.Lock()
	defer mu.Unlock()
	return nil, worst
}

// failedValidation is the result of a check that could not be made.
// A server that a tenant may never ask is left to the resolver.
func failedValidation(err error) validation {
	if f := ownFailure(err); f != errForbidden {
		return validation{ownFailure: f}
	}
	return validation{}
}

// hostedChild returns the next zone between a parent and a name, or nil. A server that has both
// gives no referral: it answers from the child, which has keys of its own or none.
func (s *Session) hostedChild(asked question, parent string) (*Zone, error) {
	p := asked.provider
	ask := func(name string, qtype uint16) (*dns.Msg, error) {
		return s.ask(s.ctx, s.rotate(p), query{name: name, qtype: qtype, signed: true}, answersFor(p.zone, name))
	}
	for name := parent; name != asked.name; {
		name = lastLabel(strings.TrimSuffix(asked.name, "."+name)) + "." + name
		reply, err := ask(name, dns.TypeSOA)
		if err != nil {
			return nil, err
		}
		if !hasSOA(reply.Answer, name) {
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
