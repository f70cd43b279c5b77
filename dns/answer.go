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

// Answer is what a provider or the resolver said to one question.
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
	// steps are the names that the provider answered for on the way, and onward those left to the resolver.
	steps, onward []question
	// missing means that the name does not exist at all.
	missing bool
	// refused means that the resolver failed the name for its DNSSEC.
	refused bool
	// subzone is set when the name is delegated further down.
	subzone *Zone
	// The problem counts only after a control: of the way to the provider that went unheard,
	// or of the resolver's work on the doubted name.
	unheard *provider
	doubted string
	failure failure
}

// question is one lookup at a provider, or with none at the resolver.
type question struct {
	provider *provider
	name     string
	kind     uint16
}

// Found reports whether the answer has any address or other record.
func (a Answer) Found() bool { return len(a.Addrs)+len(a.records) > 0 }

func (a Answer) unasked() bool { return a.Absent && a.Problem == "" }

// after returns an answer that a client comes to only by way of an earlier one.
func (a Answer) after(earlier Answer) Answer {
	a.steps = slices.Concat(earlier.steps, a.steps)
	a.onward = slices.Concat(earlier.onward, a.onward)
	return a
}

func kindOf(family fleet.Family) uint16 {
	if family == fleet.IPv4 {
		return dns.TypeA
	}
	return dns.TypeAAAA
}

// read follows a name's aliases through a reply, believing only records within the zone.
// It returns the records at the end of the chain, and the name there: none for a loop.
// The answer's steps are the names before that one.
func read(reply *dns.Msg, zone, name string, kind uint16) (a Answer, end string) {
	for range maxAliases {
		if !within(name, zone) {
			return a, name
		}
		records := recordsOf(reply.Answer, name)
		if aliases := only[*dns.CNAME](records); len(aliases) > 0 && kind != dns.TypeCNAME {
			a.steps = append(a.steps, question{name: name, kind: kind})
			name = plain(aliases[0].Target)
			continue
		}
		a.Addrs = addresses(records, kind)
		if len(a.Addrs) > 0 || kind != dns.TypeA && kind != dns.TypeAAAA {
			a.records = slices.DeleteFunc(records, func(rr dns.RR) bool { return rr.Header().Rrtype != kind })
		}
		return a, name
	}
	return Answer{}, ""
}

func absent(reply *dns.Msg, name string, kind uint16, source string) Answer {
	if reply.Rcode == dns.RcodeNameError {
		return Answer{Absent: true, missing: true, Problem: fmt.Sprintf("%s does not exist, according to %s", name, source)}
	}
	return Answer{Absent: true, Problem: fmt.Sprintf("%s has no %s record, according to %s", name, dns.Type(kind), source)}
}

func looping(name string) Answer {
	return Answer{Problem: "the CNAME records of " + name + " loop or lead nowhere"}
}

func recordsOf(section []dns.RR, name string) []dns.RR {
	return slices.DeleteFunc(slices.Clone(section), func(rr dns.RR) bool { return plain(rr.Header().Name) != name })
}

func only[T dns.RR](records []dns.RR) []T {
	var found []T
	for _, rr := range records {
		if typed, ok := rr.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func addresses(records []dns.RR, kind uint16) []netip.Addr {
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
		if addr.IsValid() && !addr.Is4In6() && rr.Header().Rrtype == kind {
			addrs = append(addrs, addr)
		}
	}
	return tidy(addrs)
}

func tidy(addrs []netip.Addr) []netip.Addr {
	slices.SortFunc(addrs, netip.Addr.Compare)
	addrs = slices.Compact(addrs)
	return addrs[:min(len(addrs), MaxAddresses)]
}

// exchangers lists the most preferred first. A null MX is the empty name.
func exchangers(records []*dns.MX) []string {
	slices.SortFunc(records, func(a, b *dns.MX) int {
		return cmp.Or(cmp.Compare(a.Preference, b.Preference), cmp.Compare(plain(a.Mx), plain(b.Mx)))
	})
	var names []string
	for _, mx := range records {
		if name := plain(mx.Mx); len(names) < MaxExchangers && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
