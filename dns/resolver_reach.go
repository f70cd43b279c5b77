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
	// reachNone is no answer, reachCached one that may be old, and reachFresh one from the zone's servers.
	reachNone reach = iota
	reachCached
	reachFresh
)

// freshSeconds is how many seconds a record may have spent in a cache and still count as fresh.
const freshSeconds = 5

// maxName is the longest name, in this package's form.
const maxName = 253

// randomNameQuery is a question about a name that no cache holds and no client will ask for. Its type is
// CNAME so that the resolver does not follow a wildcard's alias, and answer for a real name too.
func randomNameQuery(name string) query {
	label := "ajar-" + strings.ToLower(rand.Text()[:12])
	for len(label)+1+len(name) > maxName {
		_, name, _ = strings.Cut(name, ".")
	}
	return query{name: strings.TrimSuffix(label+"."+name, "."), qtype: dns.TypeCNAME}
}

// uncheckedQuery is the only question that is sent with validation off. A stub such as systemd-resolved
// caches the answer, and gives it to every program on the machine as if it had passed.
func uncheckedQuery(name string) query {
	q := randomNameQuery(name)
	q.unchecked = true
	q.control = true
	return q
}

// resolverReach finds whether the resolver gets an answer from a zone's servers now. It asks
// for a name that no cache can hold, and then for the proof of that answer.
func (s *Session) resolverReach(zone string) reach {
	return s.reaches.Do(zone, func() reach {
		q := uncheckedQuery(zone)
		if _, err := s.askControl(q); err != nil {
			return reachNone
		}
		q.signed = true
		if reply, err := s.client.recurse(s.ctx, s.headStart(), q); err == nil && synthesized(reply) {
			return reachCached
		}
		return reachFresh
	})
}

// synthesized reports whether a resolver may have worked an answer out from NSEC records that it
// already had (RFC 8198). Unbound does so even with validation off.
func synthesized(reply *dns.Msg) bool {
	// The root denies a private TLD, whose names need no Internet.
	if hasSOA(reply.Ns, "") {
		return false
	}
	// Opt-out, as in com, leaves room for unsigned names, so the zone must be asked.
	if slices.ContainsFunc(ofType[*dns.NSEC3](reply.Ns), func(n *dns.NSEC3) bool { return n.Flags&1 != 0 }) {
		return false
	}
	proofs := slices.DeleteFunc(ofType[*dns.RRSIG](reply.Ns), func(sig *dns.RRSIG) bool {
		return sig.TypeCovered != dns.TypeNSEC && sig.TypeCovered != dns.TypeNSEC3
	})
	return len(proofs) > 0 && all(proofs, func(sig *dns.RRSIG) bool { return sig.Hdr.Ttl+freshSeconds < sig.OrigTtl })
}
