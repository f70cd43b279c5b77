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
		return zone, addressTTL(zone.Servers...), err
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
	o := race(ctx, s.round.Timeout, 2, func(ctx context.Context, i int) (Zone, error) {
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
	case ownFailure(err) != noFailure:
		return Zone{}, err
	case err != nil && rootDenies.Load(), err == nil && len(o.value.Servers) == 0 && !rootDenies.Load():
		return Zone{}, errNotPublic
	}
	return o.value, err
}

// tldFromRoot does not say why the root gave no reply: what counts then is how the resolver fares.
func (s *Session) tldFromRoot(ctx context.Context, tld string) (Zone, error) {
	root, err := s.suffix(ctx, "")
	if err != nil {
		return Zone{}, errUnreachable
	}
	reply, err := s.ask(ctx, root.Servers, query{name: tld, qtype: dns.TypeNS}, fromRegistry("", tld))
	if err != nil {
		return Zone{}, errUnreachable
	}
	zone, _ := delegated(reply, "", tld)
	if zone == nil {
		return Zone{}, errNotPublic
	}
	return *zone, nil
}

// resolverLacks reports whether the resolver has no zone for a TLD, or only an empty one of its own (RFC 6761).
// The question has two labels, so the answer is not LLMNR's.
func (s *Session) resolverLacks(ctx context.Context, tld string) bool {
	// This is no control, and draws on a tenant's budget, since a tenant can name any number of TLDs.
	reply, err := s.recurse(ctx, randomNameQuery(tld))
	if err != nil || len(reply.Answer) > 0 {
		return false
	}
	soa := ofType[*dns.SOA](recordsOf(reply.Ns, tld))
	return len(soa) == 0 || canonical(soa[0].Ns) == "localhost"
}

func (s *Session) suffixFromResolver(ctx context.Context, name string) (Zone, error) {
	reply, err := s.recurse(ctx, query{name: name, qtype: dns.TypeNS})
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
		return Zone{}, max(errNoAddress, worstLookupFailure(zone.Servers))
	}
	return zone, nil
}

// addressTTL is how long the addresses of servers may be kept.
func addressTTL(servers ...Server) time.Duration {
	if slices.ContainsFunc(servers, func(s Server) bool { return s.partial || len(s.Addrs) == 0 }) {
		return retryTTL
	}
	return maxTTL
}
