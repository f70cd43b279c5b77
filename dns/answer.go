package dns

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// The limits on one answer. What lies beyond them is left out, the same way each round.
const (
	// MaxAddresses is the most addresses of one family that a door has.
	MaxAddresses = 16
	// MaxExchangers is the most mail exchangers that a domain has.
	MaxExchangers = 16
	// maxAliases is the longest chain of CNAME records, as in common resolvers.
	maxAliases = 12
)

// Answer is what a provider or the resolver said to one question. Once returned it is shared,
// and is changed only in a copy. Passed by value, it would double the stack of every waiting lookup.
type Answer struct {
	// Addrs are sorted.
	Addrs []netip.Addr
	// Values are the records that a Query asked for, as a sorted set in the form of fleet.RecordValue.
	Values []string
	// Recursive means that the records came from the resolver.
	Recursive bool
	// Took is how long the lookup took.
	Took time.Duration
	// Problem says why there are no records.
	Problem string
	// Absent means that DNS worked, and there are none.
	Absent bool
	// Bogus means that the problem is the signatures of records that the name has, or leads through.
	Bogus bool
	// Blindness is set when the problem may be the asker's own.
	Blindness fleet.Blindness

	records []dns.RR
	// These are the names on the way that the provider answered for, and those that were left to the resolver.
	providerSteps, resolverSteps []question
	// nxdomain means that the name does not exist at all.
	nxdomain bool
	// dnssecRefused means that the resolver failed the name for its DNSSEC.
	dnssecRefused bool
	// subzone is set when the name is delegated further down.
	subzone *Zone
	// If either is set, the problem counts only after a control: of the network path to the
	// provider that gave no usable reply, or of the resolver's work on the name.
	failedProvider *provider
	suspectName    string
	failure        failure
}

// question is one lookup at a provider, or with none at the resolver.
type question struct {
	provider *provider
	name     string
	qtype    uint16
}

// Found reports whether the answer has any address or other record.
func (a *Answer) Found() bool { return len(a.Addrs)+len(a.records) > 0 }

// notAsked reports whether the answer stands for a family that was not looked up.
func (a *Answer) notAsked() bool { return a.Absent && a.Problem == "" }

// reachedVia returns an answer that a client comes to only by way of an earlier one.
func (a *Answer) reachedVia(earlier *Answer) *Answer {
	if len(earlier.providerSteps)+len(earlier.resolverSteps) == 0 {
		return a
	}
	a = new(*a)
	a.providerSteps = slices.Concat(earlier.providerSteps, a.providerSteps)
	a.resolverSteps = slices.Concat(earlier.resolverSteps, a.resolverSteps)
	return a
}

func addressType(family fleet.Family) uint16 {
	if family == fleet.IPv4 {
		return dns.TypeA
	}
	return dns.TypeAAAA
}

// followAliases follows a name's aliases through a reply, believing only records within the zone.
// It returns the records at the end of the chain, and the name there: none for a loop.
// The answer's providerSteps are the names before that one.
func followAliases(reply *dns.Msg, zone, name string, qtype uint16) (a *Answer, end string) {
	a = new(Answer)
	for range maxAliases {
		if !inZone(name, zone) {
			return a, name
		}
		records := recordsOf(reply.Answer, name)
		if aliases := ofType[*dns.CNAME](records); len(aliases) > 0 && qtype != dns.TypeCNAME {
			a.providerSteps = append(a.providerSteps, question{name: name, qtype: qtype})
			name = canonical(aliases[0].Target)
			continue
		}
		a.Addrs = addresses(records, qtype)
		if len(a.Addrs) > 0 || qtype != dns.TypeA && qtype != dns.TypeAAAA {
			a.records = slices.DeleteFunc(records, func(rr dns.RR) bool { return rr.Header().Rrtype != qtype })
		}
		return a, name
	}
	return &Answer{}, ""
}

func absentAnswer(reply *dns.Msg, name string, qtype uint16, source string) *Answer {
	a := &Answer{Absent: true, nxdomain: reply.Rcode == dns.RcodeNameError}
	if a.nxdomain {
		a.Problem = fmt.Sprintf("%s does not exist, according to %s", name, source)
	} else {
		a.Problem = fmt.Sprintf("%s has no %s record, according to %s", name, dns.Type(qtype), source)
	}
	return a
}

func aliasLoop(name string) *Answer {
	return &Answer{Problem: "the CNAME records of " + name + " loop or lead nowhere"}
}

func recordsOf(section []dns.RR, name string) []dns.RR {
	return slices.DeleteFunc(slices.Clone(section), func(rr dns.RR) bool { return canonical(rr.Header().Name) != name })
}

// aliasOf returns the target of a name's CNAME record in a reply, or "".
func aliasOf(reply *dns.Msg, name string) string {
	if aliases := ofType[*dns.CNAME](recordsOf(reply.Answer, name)); len(aliases) > 0 {
		return canonical(aliases[0].Target)
	}
	return ""
}

func hasSOA(section []dns.RR, zone string) bool {
	return len(ofType[*dns.SOA](recordsOf(section, zone))) > 0
}

func ofType[T dns.RR](records []dns.RR) []T {
	var found []T
	for _, rr := range records {
		if typed, ok := rr.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func addresses(records []dns.RR, qtype uint16) []netip.Addr {
	var addrs []netip.Addr
	for _, rr := range records {
		var addr netip.Addr
		switch rr := rr.(type) {
		case *dns.A:
			addr, _ = netip.AddrFromSlice(rr.A.To4())
		case *dns.AAAA:
			addr, _ = netip.AddrFromSlice(rr.AAAA)
		}
		// A mapped address would be dialled over IPv4, and so says nothing of IPv6.
		if addr.IsValid() && !addr.Is4In6() && rr.Header().Rrtype == qtype {
			addrs = append(addrs, addr)
		}
	}
	return sortAndLimit(addrs)
}

func sortAndLimit(addrs []netip.Addr) []netip.Addr {
	slices.SortFunc(addrs, netip.Addr.Compare)
	addrs = slices.Compact(addrs)
	return addrs[:min(len(addrs), MaxAddresses)]
}

// exchangers lists the most preferred first. A null MX is the empty name.
func exchangers(records []*dns.MX) []string {
	slices.SortFunc(records, func(a, b *dns.MX) int {
		return cmp.Or(cmp.Compare(a.Preference, b.Preference), cmp.Compare(canonical(a.Mx), canonical(b.Mx)))
	})
	var names []string
	for _, mx := range records {
		if name := canonical(mx.Mx); len(names) < MaxExchangers && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
