package dns

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// recordRoute asks a provider for a query's records over each family that its nameservers have.
// With no provider it asks the resolver, once.
func (s *Session) recordRoute(p *provider, q Query) Route {
	if p == nil || len(s.client.targets(p.located())) == 0 {
		return failedRoute(nameOf(p), q, s.records(p, q))
	}
	answers := task.Map(s.ctx, Families, func(family fleet.Family) *Answer {
		demanded := slices.Contains(s.round.Families, family)
		switch part := s.forFamily(p, family); {
		case len(s.round.Families) > 0 && !demanded:
		case len(s.client.targets(part.servers)) > 0:
			return s.records(part, q)
		case demanded:
			return &Answer{Absent: true, Problem: fmt.Sprintf("no nameserver of %s has an %s address", p.name, family)}
		}
		return &Answer{Absent: true}
	})
	r := Route{Provider: p.name, Name: q.Name, IPv4: answers[0], IPv6: answers[1], record: true}
	r.Families = slices.DeleteFunc(slices.Clone(Families), func(f fleet.Family) bool { return r.Over(f).notAsked() })
	return r
}

// forFamily returns the part of a provider that one family reaches. Its servers have names of
// their own, since one may be healthy over one family and dead over the other.
func (s *Session) forFamily(p *provider, family fleet.Family) *provider {
	return s.providerFamilies.Do(providerFamily{provider: p, family: family}, func() *provider {
		var servers []Server
		otherFamily := func(a netip.AddrPort) bool { return FamilyOf(a.Addr()) != family }
		for _, server := range p.located() {
			own := slices.DeleteFunc(slices.Clone(server.Addrs), otherFamily)
			if len(own) > 0 {
				servers = append(servers, Server{Name: fmt.Sprintf("%s (%s)", server.Name, family), Addrs: own})
			} else if len(server.Addrs) == 0 {
				servers = append(servers, server)
			}
		}
		located := func() []Server { return servers }
		return &provider{name: p.name, zone: p.zone, servers: servers, located: located, recursive: p.recursive}
	})
}

type providerFamily struct {
	provider *provider
	family   fleet.Family
}

// records returns an answer with Values in place of addresses to dial.
func (s *Session) records(p *provider, q Query) *Answer {
	a := s.lookup(p, q.Name, dns.StringToType[q.Record])
	if a.Recursive && slices.ContainsFunc(a.records, s.client.forbidsRecord) {
		return cutShort(errForbidden)
	}
	a = new(*a)
	a.Values = valuesOf(a.records)
	a.Addrs = nil
	return a
}

func valuesOf(records []dns.RR) []string {
	var values []string
	for _, rr := range records {
		values = append(values, valueOf(rr))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (c *Client) forbidsRecord(rr dns.RR) bool {
	return slices.ContainsFunc(addresses([]dns.RR{rr}, rr.Header().Rrtype), c.forbids)
}

// escape is how package dns writes a byte that is special in a zone file (RFC 1035 §5.1).
var escape = regexp.MustCompile(`\\(\d{3}|.)`)

func valueOf(rr dns.RR) string {
	if txt, ok := rr.(*dns.TXT); ok {
		return escape.ReplaceAllStringFunc(strings.Join(txt.Txt, ""), func(escaped string) string {
			if code, err := strconv.ParseUint(escaped[1:], 10, 8); err == nil {
				return string([]byte{byte(code)})
			}
			return escaped[1:]
		})
	}
	text := strings.TrimPrefix(rr.String(), rr.Header().String())
	if value, ok := fleet.RecordValue(dns.Type(rr.Header().Rrtype).String(), text); ok {
		return value
	}
	return text
}
