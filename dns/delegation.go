package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"
)

const (
	// maxServers is the most nameservers of one zone that are used.
	maxServers = 16
	// registryServers is how many of a TLD's or the root's are.
	registryServers = 4
	// maxDepth is the most delegations followed, above the registrable domain and below it.
	maxDepth = 6
)

// Zone is a delegation.
type Zone struct {
	Name    string   `json:"name"`
	Servers []Server `json:"servers,omitempty"`
	// Anchors are set if the zone's signatures can be checked.
	Anchors []Anchor `json:"anchors,omitempty"`
}

// Server is a nameserver, with its addresses where they are known.
type Server struct {
	Name  string           `json:"name"`
	Addrs []netip.AddrPort `json:"addrs,omitempty"`
	// unsought is the asker's own trouble that kept it from finding the addresses, if any.
	unsought failure
	// partial means that the question for one family's addresses failed.
	partial bool
}

type delegation struct {
	zone Zone
	err  error
}

// errNotPublic is a name with no registry above it.
var errNotPublic = errors.New("the name is under no TLD")

// delegation finds the zone of a name's registrable domain. It asks the registry alone,
// so it works while the zone's providers are dark. The error is errGone if there is no delegation.
func (s *Session) delegation(name string) (Zone, error) {
	domain := registrable(name)
	if domain == "" {
		return Zone{}, errNotPublic
	}
	d := s.delegations.Do(domain, func() delegation {
		zone, err := s.domain(s.ctx, domain)
		return delegation{zone, err}
	})
	return d.zone, d.err
}

func (s *Session) domain(ctx context.Context, domain string) (Zone, error) {
	return s.client.domains.get(ctx, domain, headStart(s.round.Patience), func(ctx context.Context) (Zone, time.Duration, error) {
		return s.askRegistry(ctx, domain)
	})
}

// justLapsed asks the registry afresh whether a name's domain is still delegated.
func (s *Session) justLapsed(name string) bool {
	s.client.domains.expire(registrable(name))
	_, err := s.domain(s.ctx, registrable(name))
	return errors.Is(err, errGone)
}

func notDelegated(name string) string {
	return fmt.Sprintf("%s is not delegated by its registry; check that it is registered and has nameservers", registrable(name))
}

func (s *Session) askRegistry(ctx context.Context, domain string) (Zone, time.Duration, error) {
	parent, err := s.suffix(ctx, lastLabel(domain))
	for depth := 0; err == nil && depth < maxDepth; depth++ {
		q := query{name: domain, kind: dns.TypeNS, signed: true}
		o := s.client.askAny(ctx, s.round.Patience, s.client.targets(parent.Servers), q,
			func(reply *dns.Msg) bool { return fromRegistry(reply, parent.Name, domain) })
		if err = o.err(); err != nil {
			break
		}
		child, ttl := delegated(o.value, parent.Name, domain)
		if child != nil && (depth == 0 || len(parent.Anchors) > 0) {
			child.Anchors = anchorsIn(o.value.Ns, child.Name, s.client.config.Now())
		}
		switch {
		case child != nil && child.Name == domain:
			return *child, ttl, nil
		case child != nil:
			parent, err = s.withAddresses(ctx, *child)
		case depth > 0 && o.value.Rcode == dns.RcodeSuccess:
			// A suffix such as gov.uk keeps some names in its own zone.
			return parent, maxAge, nil
		default:
			return Zone{}, 0, errGone
		}
	}
	return Zone{}, 0, cmp.Or(err, error(lame))
}

// fromRegistry tells a parent zone's reply from one made up on the way, as by a captive portal.
func fromRegistry(reply *dns.Msg, parent, domain string) bool {
	child, _ := delegated(reply, parent, domain)
	return child != nil || reply.Authoritative && (denies(reply, parent, domain) || len(only[*dns.CNAME](reply.Answer)) > 0)
}

// denies reports whether a reply has the SOA record of a zone from the parent down to the name.
// One server may have several of them, as those of uk have co.uk.
func denies(reply *dns.Msg, parent, name string) bool {
	return slices.ContainsFunc(only[*dns.SOA](reply.Ns), func(soa *dns.SOA) bool {
		zone := plain(soa.Hdr.Name)
		return within(zone, parent) && within(name, zone)
	})
}

// delegated is like referral, but also reads the answer of a server that has both zones.
func delegated(reply *dns.Msg, parent, domain string) (*Zone, time.Duration) {
	if reply.Authoritative && len(reply.Answer) > 0 {
		return zoneFrom(recordsOf(reply.Answer, domain), reply.Extra, parent)
	}
	return referral(reply, parent, domain)
}

// referral returns the zone between a parent and a name that a reply refers to, or nil.
func referral(reply *dns.Msg, parent, name string) (*Zone, time.Duration) {
	if reply.Rcode != dns.RcodeSuccess || len(reply.Answer) > 0 || len(only[*dns.SOA](reply.Ns)) > 0 {
		return nil, 0
	}
	child, ttl := zoneFrom(reply.Ns, reply.Extra, parent)
	if child == nil || child.Name == parent || !within(child.Name, parent) || !within(name, child.Name) {
		return nil, 0
	}
	return child, ttl
}

// zoneFrom reads a set of NS records, and the glue that a parent has the right to give.
func zoneFrom(section, extra []dns.RR, parent string) (*Zone, time.Duration) {
	records := only[*dns.NS](section)
	if len(records) == 0 {
		return nil, 0
	}
	zone := &Zone{Name: plain(records[0].Hdr.Name)}
	var names []string
	for _, ns := range only[*dns.NS](recordsOf(section, zone.Name)) {
		names = append(names, plain(ns.Ns))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names[:min(len(names), maxServers)] {
		server := Server{Name: name}
		if glue := recordsOf(extra, name); within(name, parent) {
			server.Addrs = serverAddrs(addresses(glue, dns.TypeA), addresses(glue, dns.TypeAAAA))
		}
		zone.Servers = append(zone.Servers, server)
	}
	return zone, time.Duration(records[0].Hdr.Ttl) * time.Second
}

// serverAddrs keeps two addresses of each family, which bounds the queries that one name can cause.
func serverAddrs(families ...[]netip.Addr) []netip.AddrPort {
	var addrs []netip.AddrPort
	for _, family := range families {
		for _, addr := range family[:min(len(family), 2)] {
			addrs = append(addrs, netip.AddrPortFrom(addr, port))
		}
	}
	return addrs
}
