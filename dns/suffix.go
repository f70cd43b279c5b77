package dns

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/miekg/dns"
)

// suffix finds the servers of a TLD, or of the root.
func (s *Session) suffix(ctx context.Context, name string) (Zone, error) {
	zone, err := s.client.suffixes.get(ctx, name, 0, func(ctx context.Context) (Zone, time.Duration, error) {
		find := s.findTLD
		if name == "" {
			find = s.suffixFromResolver
		}
		zone, err := find(ctx, name)
		if err == nil && len(zone.Servers) > 0 {
			zone, err = s.withAddresses(ctx, zone)
		}
		return zone, ageOf(zone.Servers...), err
	})
	if err == nil && len(zone.Servers) == 0 {
		return Zone{}, errNotPublic
	}
	return zone, err
}

// findTLD asks the root's servers, and the resolver only if they cannot tell: systemd-resolved
// takes a name of one label for a neighbour's, and asks the local network for it (LLMNR).
// The zone has no servers if both deny the TLD. The word of one alone is an error, and is not kept.
func (s *Session) findTLD(ctx context.Context, tld string) (Zone, error) {
	var rootDenies atomic.Bool
	o := race(ctx, s.round.Patience, 2, func(ctx context.Context, i int) (Zone, error) {
		if i == 0 {
			zone, err := s.tldFromRoot(ctx, tld)
			rootDenies.Store(errors.Is(err, errNotPublic))
			return zone, err
		}
		if rootDenies.Load() && s.resolverLacks(ctx, tld) {
			return Zone{}, nil
		}
		zone, err := s.suffixFromResolver(ctx, tld)
		if errors.Is(err, errNotPublic) && s.resolverLacks(ctx, tld) {
			return Zone{}, nil
		}
		return zone, err
	})
	err := o.err()
	switch {
	case ownFailure(err) != suspected:
		return Zone{}, err
	case err != nil && rootDenies.Load(), err == nil && len(o.value.Servers) == 0 && !rootDenies.Load():
		return Zone{}, errNotPublic
	}
	return o.value, err
}

// tldFromRoot does not say why the root went unheard: what counts then is how the resolver fares.
func (s *Session) tldFromRoot(ctx context.Context, tld string) (Zone, error) {
	root, err := s.suffix(ctx, "")
	if err != nil {
		return Zone{}, unreachable
	}
	o := s.client.askAny(ctx, s.round.Patience, s.client.targets(root.Servers), query{name: tld, kind: dns.TypeNS},
		func(reply *dns.Msg) bool { return fromRegistry(reply, "", tld) })
	if o.err() != nil {
		return Zone{}, unreachable
	}
	zone, _ := delegated(o.value, "", tld)
	if zone == nil {
		return Zone{}, errNotPublic
	}
	return *zone, nil
}

// resolverLacks reports whether the resolver has no zone for a TLD, or only an empty one of its own (RFC 6761).
// The question has two labels, so the answer is not LLMNR's.
func (s *Session) resolverLacks(ctx context.Context, tld string) bool {
	q := madeUpBelow(tld)
	q.control = false // a tenant can name any number of TLDs
	reply, err := s.client.recurse(ctx, s.round.Patience, q)
	if err != nil || len(reply.Answer) > 0 {
		return false
	}
	soa := only[*dns.SOA](recordsOf(reply.Ns, tld))
	return len(soa) == 0 || plain(soa[0].Ns) == "localhost"
}

func (s *Session) suffixFromResolver(ctx context.Context, name string) (Zone, error) {
	reply, err := s.client.recurse(ctx, s.round.Patience, query{name: name, kind: dns.TypeNS})
	if err != nil {
		return Zone{}, err
	}
	zone, _ := zoneFrom(recordsOf(reply.Answer, name), nil, name)
	// Resolvers answer for reserved TLDs themselves, under the name localhost (RFC 6761).
	if zone == nil || zone.Servers[0].Name == "localhost" {
		return Zone{}, errNotPublic
	}
	return *zone, nil
}

// withAddresses returns a registry's zone with a few servers, whose addresses are known.
func (s *Session) withAddresses(ctx context.Context, zone Zone) (Zone, error) {
	zone.Servers = s.locate(ctx, zone.Servers[:min(len(zone.Servers), registryServers)], s.resolveServer)
	if len(s.client.targets(zone.Servers)) == 0 {
		return Zone{}, max(addressless, unsought(zone.Servers))
	}
	return zone, nil
}

// ageOf is how long the addresses of servers may be kept.
func ageOf(servers ...Server) time.Duration {
	if slices.ContainsFunc(servers, func(s Server) bool { return s.partial || len(s.Addrs) == 0 }) {
		return retryAge
	}
	return maxAge
}
