package dns

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// suffix finds the servers of a TLD, or of the root, through the resolver.
func (s *Session) suffix(ctx context.Context, name string) (Zone, error) {
	return s.client.suffixes.get(ctx, name, 0, func(ctx context.Context) (Zone, time.Duration, error) {
		reply, err := s.client.recurse(ctx, s.round.Patience, query{name: name, kind: dns.TypeNS, unchecked: true})
		if err != nil {
			return Zone{}, 0, err
		}
		zone, _ := zoneFrom(recordsOf(reply.Answer, name), nil, name)
		// Resolvers answer for reserved TLDs themselves, under the name localhost (RFC 6761).
		if zone == nil || zone.Servers[0].Name == "localhost" {
			return Zone{}, 0, errNotPublic
		}
		located, err := s.withAddresses(ctx, *zone)
		return located, maxAge, err
	})
}

// withAddresses returns a registry's zone with a few servers, whose addresses are known.
func (s *Session) withAddresses(ctx context.Context, zone Zone) (Zone, error) {
	zone.Servers = s.locate(ctx, zone.Servers[:min(len(zone.Servers), registryServers)], s.resolveServer)
	if len(s.client.targets(zone.Servers)) == 0 {
		return Zone{}, max(addressless, unsought(zone.Servers))
	}
	return zone, nil
}

// locate fills in the addresses of servers that came without glue. Once one server can be
// asked, it waits only briefly for the others.
func (s *Session) locate(ctx context.Context, servers []Server, find func(context.Context, string) ([]netip.AddrPort, error)) []Server {
	servers = slices.Clone(servers)
	found := make(chan func(), len(servers))
	pending := 0
	for i, server := range servers {
		if len(server.Addrs) == 0 {
			pending++
			go func() {
				addrs, err := find(ctx, server.Name)
				found <- func() { servers[i].Addrs, servers[i].unsought = addrs, ownFailure(err) }
			}()
		}
	}
	var enough <-chan time.Time
	for range pending {
		if enough == nil && len(s.client.targets(servers)) > 0 {
			enough = time.After(headStart(s.round.Patience))
		}
		select {
		case fill := <-found:
			fill()
		case <-enough:
			return servers
		}
	}
	return servers
}

// ownFailure returns an error's failure if that is the asker's own trouble, or else the least failure.
func ownFailure(err error) failure {
	if f := failureOf(err); f.ownTrouble() != "" {
		return f
	}
	return suspected
}

func unsought(servers []Server) (worst failure) {
	for _, server := range servers {
		worst = max(worst, server.unsought)
	}
	return worst
}

func (s *Session) resolveServer(ctx context.Context, name string) ([]netip.AddrPort, error) {
	answers := each(bothFamilies, func(family fleet.Family) Answer {
		reply, err := s.client.recurse(ctx, s.round.Patience, query{name: name, kind: kindOf(family), unchecked: true})
		if err != nil {
			return Answer{failure: ownFailure(err)}
		}
		a, _ := read(reply, "", name, kindOf(family))
		return a
	})
	addrs := serverAddrs(answers[0].Addrs, answers[1].Addrs)
	if failed := max(addressless, answers[0].failure, answers[1].failure); failed > addressless || len(addrs) == 0 {
		return nil, failed
	}
	return addrs, nil
}

// findServer returns the addresses of a provider's nameserver. The resolver cannot find those
// of a dark provider, but the registry of their own domain still has them as glue.
func (s *Session) findServer(ctx context.Context, name string) ([]netip.AddrPort, error) {
	if addrs := s.client.local(name); addrs != nil {
		return serverAddrs(addrs), nil
	}
	sources := []func(context.Context, string) ([]netip.AddrPort, error){s.resolveServer, s.glue}
	return s.client.nameservers.get(ctx, name, 0, func(ctx context.Context) ([]netip.AddrPort, time.Duration, error) {
		o := race(ctx, s.round.Patience, len(sources), func(ctx context.Context, i int) ([]netip.AddrPort, error) {
			return sources[i](ctx, name)
		})
		return o.value, maxAge, o.err()
	})
}

func (s *Session) glue(ctx context.Context, name string) ([]netip.AddrPort, error) {
	if domain := registrable(name); domain != "" {
		zone, _ := s.domain(ctx, domain)
		for _, server := range zone.Servers {
			if server.Name == name && len(server.Addrs) > 0 {
				return server.Addrs, nil
			}
		}
	}
	return nil, addressless
}

// target is one address of a nameserver.
type target struct {
	server string
	addr   netip.AddrPort
}

func (t target) family() fleet.Family { return FamilyOf(t.addr.Addr()) }

// targets lists the servers' addresses in their order, over the family that last worked first.
// The other family's first address comes third, in case the family is what has failed.
func (c *Client) targets(servers []Server) []target {
	var first, second []target
	preferIPv6 := c.preferIPv6.Load()
	for _, server := range servers {
		for _, addr := range server.Addrs {
			if addr.Addr().Is6() == preferIPv6 {
				first = append(first, target{server.Name, addr})
			} else {
				second = append(second, target{server.Name, addr})
			}
		}
	}
	early := min(len(second), 1)
	return append(slices.Insert(first, min(len(first), 2), second[:early]...), second[early:]...)
}

// askAny returns the first sound reply from any of the targets. Try i went to targets[i%len(targets)].
func (c *Client) askAny(ctx context.Context, patience time.Duration, targets []target, q query, sound func(*dns.Msg) bool) outcome[*dns.Msg] {
	return race(ctx, patience, withRetries(len(targets)), func(ctx context.Context, i int) (*dns.Msg, error) {
		reply, err := c.exchange(ctx, targets[i%len(targets)].addr, q)
		if err == nil && !sound(reply) {
			return nil, lame
		}
		return reply, err
	})
}
