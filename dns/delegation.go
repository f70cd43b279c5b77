package dns

import (
	"cmp"
	"context"
	"errors"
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
	// lookupFailure is the asker's own trouble that kept it from finding the addresses, if any.
	lookupFailure failure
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
// so it works while the zone's providers are dark. The error is errNoEntry if there is no delegation.
func (s *Session) delegation(name string) (Zone, error) {
	domain := registrableDomain(name)
	if domain == "" {
		return Zone{}, errNotPublic
	}
	d := s.delegations.Do(domain, func() delegation {
		zone, err := s.domain(s.ctx, domain)
		return delegation{zone: zone, err: err}
	})
	return d.zone, d.err
}

func (s *Session) domain(ctx context.Context, domain string) (Zone, error) {
	load := func(ctx context.Context) (Zone, time.Duration, error) { return s.askRegistry(ctx, domain) }
	return s.client.domains.get(ctx, domain, s.headStart(), load)
}

// delegationLapsed asks the registry again whether a name's domain is still delegated.
func (s *Session) delegationLapsed(name string) bool {
	s.client.domains.expire(registrableDomain(name))
	_, err := s.domain(s.ctx, registrableDomain(name))
	return errors.Is(err, errNoEntry)
}

func notDelegated(name string) string {
	const advice = "check that it is registered and has nameservers"
	return registrableDomain(name) + " is not delegated by its registry; " + advice
}

func (s *Session) askRegistry(ctx context.Context, domain string) (Zone, time.Duration, error) {
	parent, err := s.suffix(ctx, lastLabel(domain))
	for depth := 0; err == nil && depth < maxDepth; depth++ {
		var reply *dns.Msg
		q := query{name: domain, qtype: dns.TypeNS, signed: true}
		reply, err = s.ask(ctx, parent.Servers, q, fromRegistry(parent.Name, domain))
		if err != nil {
			break
		}
		child, ttl := delegated(reply, parent.Name, domain)
		if child != nil && (depth == 0 || len(parent.Anchors) > 0) {
			child.Anchors = anchorsIn(reply.Ns, child.Name, s.client.config.Now())
		}
		switch {
		case child != nil && child.Name == domain:
			return *child, ttl, nil
		case child != nil:
			parent, err = s.withAddresses(ctx, *child)
		case depth > 0 && reply.Rcode == dns.RcodeSuccess:
			// A suffix such as gov.uk keeps some names in its own zone.
			return parent, maxTTL, nil
		default:
			return Zone{}, 0, errNoEntry
		}
	}
	return Zone{}, 0, cmp.Or(err, error(errLame))
}

// fromRegistry tells a parent zone's reply from one made up on the way, as by a captive portal.
func fromRegistry(parent, domain string) replyFilter {
	return func(reply *dns.Msg) bool {
		if child, _ := delegated(reply, parent, domain); child != nil {
			return true
		}
		return reply.Authoritative && (denies(reply, parent, domain) || len(ofType[*dns.CNAME](reply.Answer)) > 0)
	}
}

// denies reports whether a reply has the SOA record of a zone from the parent down to the name.
// One server may have several of them, as those of uk have co.uk.
func denies(reply *dns.Msg, parent, name string) bool {
	return slices.ContainsFunc(ofType[*dns.SOA](reply.Ns), func(soa *dns.SOA) bool {
		zone := canonical(soa.Hdr.Name)
		return inZone(zone, parent) && inZone(name, zone)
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
	if reply.Rcode != dns.RcodeSuccess || len(reply.Answer) > 0 || len(ofType[*dns.SOA](reply.Ns)) > 0 {
		return nil, 0
	}
	child, ttl := zoneFrom(reply.Ns, reply.Extra, parent)
	if child == nil || child.Name == parent || !inZone(child.Name, parent) || !inZone(name, child.Name) {
		return nil, 0
	}
	return child, ttl
}

// zoneFrom reads a set of NS records, and the glue that a parent has the right to give.
func zoneFrom(section, extra []dns.RR, parent string) (*Zone, time.Duration) {
	records := ofType[*dns.NS](section)
	if len(records) == 0 {
		return nil, 0
	}
	zone := &Zone{Name: canonical(records[0].Hdr.Name)}
	var names []string
	for _, ns := range ofType[*dns.NS](recordsOf(section, zone.Name)) {
		names = append(names, canonical(ns.Ns))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names[:min(len(names), maxServers)] {
		server := Server{Name: name}
		if glue := recordsOf(extra, name); inZone(name, parent) {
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
