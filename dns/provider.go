package dns

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// provider is one operator's share of a zone's nameservers, for one round.
type provider struct {
	name, zone string
	servers    []Server
	// located returns the servers with their addresses.
	located func() []Server
	audited sync.Once
}

// group splits a zone's nameservers by who runs them, sorted by name.
func (s *Session) group(zone Zone) []*provider {
	return s.providers.Do("delegated "+zone.Name, func() []*provider {
		shares := map[string][]Server{}
		for _, server := range zone.Servers {
			name := s.providerName(server)
			shares[name] = append(shares[name], server)
		}
		return s.newProviders(zone.Name, shares)
	})
}

func (s *Session) providerName(server Server) string {
	listed := func(text string) bool {
		addr, err := netip.ParseAddrPort(text)
		return plain(text) == server.Name || err == nil && slices.Contains(server.Addrs, addr)
	}
	for _, p := range s.round.Providers {
		if !p.Pinned && slices.ContainsFunc(p.Nameservers, listed) {
			return p.Name
		}
	}
	return operator(server.Name)
}

// pinned returns the providers that the fleet pins for a name: those of its closest zone.
func (s *Session) pinned(name string) []*provider {
	var zone string
	var shares map[string][]Server
	for _, p := range s.round.Providers {
		own := pinnedZone(p, name)
		if len(own) > len(zone) {
			zone, shares = own, map[string][]Server{}
		}
		if own != "" && own == zone {
			shares[p.Name] = pinnedServers(p)
		}
	}
	if zone == "" {
		return nil
	}
	return s.providers.Do("pinned "+zone, func() []*provider { return s.newProviders(zone, shares) })
}

func pinnedZone(p fleet.Provider, name string) (zone string) {
	if !p.Pinned || fleet.IsAddress(name) || IsLocalhost(name) {
		return ""
	}
	if len(p.Zones) == 0 {
		return cmp.Or(registrable(name), name)
	}
	for _, candidate := range p.Zones {
		if within(name, candidate) && len(candidate) > len(zone) {
			zone = candidate
		}
	}
	return zone
}

func pinnedServers(p fleet.Provider) []Server {
	servers := make([]Server, len(p.Nameservers))
	for i, text := range p.Nameservers {
		servers[i].Name = plain(text)
		if addr, err := netip.ParseAddrPort(text); err == nil {
			servers[i].Addrs = []netip.AddrPort{addr}
		}
	}
	return servers
}

func (s *Session) newProviders(zone string, shares map[string][]Server) []*provider {
	var providers []*provider
	for name, servers := range shares {
		located := sync.OnceValue(func() []Server { return s.locate(s.ctx, servers, s.findServer) })
		providers = append(providers, &provider{name: name, zone: zone, servers: servers, located: located})
	}
	slices.SortFunc(providers, func(a, b *provider) int { return cmp.Compare(a.name, b.name) })
	return providers
}

// askProvider looks a name up at a provider, following aliases for as long as they stay in its zone.
func (s *Session) askProvider(p *provider, asked string, kind uint16) Answer {
	name := asked
	for range maxAliases {
		if !within(name, p.zone) {
			return s.lookup(nil, name, kind)
		}
		reply, failed := s.askInTurn(p, query{name: name, kind: kind})
		if reply == nil {
			return failed
		}
		if subzone, _ := referral(reply, p.zone, name); subzone != nil && name == asked {
			return Answer{subzone: subzone}
		} else if subzone != nil {
			return s.lookup(nil, name, kind)
		}
		a, end := read(reply, p.zone, name, kind)
		switch {
		case a.Found():
			return a
		case end == "":
			return looping(asked)
		case end == name:
			return absent(reply, name, kind, p.name)
		}
		name = end
	}
	return looping(asked)
}

// askInTurn asks the nameserver whose turn it is, and the others if that fails or is slow.
// With no reply, it returns the problem.
func (s *Session) askInTurn(p *provider, q query) (*dns.Msg, Answer) {
	defer s.whenSlow(func() {
		go s.resolverReaches(p.zone)
		s.blindTo(p.zone, p.located())
	})()
	targets := s.client.targets(s.inTurn(p))
	o := s.client.askAny(s.ctx, s.round.Patience, targets, q, p.serves(q.name))
	if patience, due := s.lastCall(o.err()); due {
		if last := s.client.askAny(s.ctx, patience, targets, q, p.serves(q.name)); last.err() == nil {
			o = last
		}
	}
	if err := o.err(); err != nil {
		return nil, s.failed(Answer{Problem: p.describe(targets, o.failures), unheard: p, failure: max(failureOf(err), unsought(p.located()))})
	}
	s.noteAnswer(p, q, targets, o.winner%len(targets))
	return o.value, Answer{}
}

// serves tells an answer, or a referral further down, from the reply of a lame server or a cache.
// Some load balancers never claim authority, and resolvers believe them if they offer no recursion.
func (p *provider) serves(name string) func(*dns.Msg) bool {
	return func(reply *dns.Msg) bool {
		subzone, _ := referral(reply, p.zone, name)
		return reply.Authoritative || subzone != nil ||
			!reply.RecursionAvailable && (len(recordsOf(reply.Answer, name)) > 0 || denies(reply, p.zone, name))
	}
}

// describe says how every server failed, in words that do not depend on whose turn it was.
func (p *provider) describe(targets []target, failures []failure) string {
	worst := map[string]failure{}
	for i, f := range failures {
		server := targets[i%len(targets)].server
		worst[server] = max(worst[server], f)
	}
	reasons := make([]string, len(p.servers))
	for i, server := range p.servers {
		reasons[i] = server.Name + " " + max(worst[server.Name], addressless).Error()
	}
	return fmt.Sprintf("no nameserver of %s answers for %s: %s", p.name, p.zone, strings.Join(reasons, "; "))
}
