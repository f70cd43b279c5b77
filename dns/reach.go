package dns

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// reach is how the resolver answers for a zone.
type reach uint8

const (
	notAtAll reach = iota
	fromCache
	afresh
)

// freshFor is how many seconds a record may have spent in a cache and still be news.
const freshFor = 5

// maxName is the longest name, in this package's form.
const maxName = 253

// madeUpBelow is a question about a name that no cache holds and no client will ask for. Its type is
// CNAME so that the resolver does not follow a wildcard's alias, and answer for a real name too.
func madeUpBelow(name string) query {
	label := "ajar-" + strings.ToLower(rand.Text()[:12])
	for len(label)+1+len(name) > maxName {
		_, name, _ = strings.Cut(name, ".")
	}
	return query{name: strings.TrimSuffix(label+"."+name, "."), kind: dns.TypeCNAME, control: true}
}

// uncheckedBelow is the only question that is sent with validation off. A stub such as systemd-resolved
// caches the answer, and gives it to every program on the machine as if it had passed.
func uncheckedBelow(name string) query {
	q := madeUpBelow(name)
	q.unchecked = true
	return q
}

// resolverReaches finds whether the resolver gets an answer from a zone's servers now. It asks
// for a name that no cache can hold, and then for the proof of that answer.
func (s *Session) resolverReaches(zone string) reach {
	return s.reaches.Do(zone, func() reach {
		q := uncheckedBelow(zone)
		if _, err := s.client.recurse(s.ctx, s.controlTimeout(), q); err != nil {
			return notAtAll
		}
		q.signed = true
		if reply, err := s.client.recurse(s.ctx, headStart(s.round.Patience), q); err == nil && inferred(reply) {
			return fromCache
		}
		return afresh
	})
}

// inferred reports whether a resolver may have worked an answer out from NSEC records that it
// already had (RFC 8198). Unbound does so even with validation off.
func inferred(reply *dns.Msg) bool {
	// The root denies a private TLD, whose names need no Internet.
	if len(only[*dns.SOA](recordsOf(reply.Ns, ""))) > 0 {
		return false
	}
	// Opt-out, as in com, leaves room for unsigned names, so the zone must be asked.
	if slices.ContainsFunc(only[*dns.NSEC3](reply.Ns), func(n *dns.NSEC3) bool { return n.Flags&1 != 0 }) {
		return false
	}
	proofs := slices.DeleteFunc(only[*dns.RRSIG](reply.Ns), func(sig *dns.RRSIG) bool {
		return sig.TypeCovered != dns.TypeNSEC && sig.TypeCovered != dns.TypeNSEC3
	})
	return len(proofs) > 0 && all(proofs, func(sig *dns.RRSIG) bool { return sig.Hdr.Ttl+freshFor < sig.OrigTtl })
}
