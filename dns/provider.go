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
	"ajar/internal/task"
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
		var unnamed []Server
		for _, server := range zone.Servers {
			if name := s.givenName(server); name != "" {
				shares[name] = append(shares[name], server)
			} else {
				unnamed = append(unnamed, server)
			}
		}
		for i, name := range operatorsOf(unnamed) {
			shares[name] = append(shares[name], unnamed[i])
		}
		return s.newProviders(zone.Name, shares)
	})
}

// givenName returns the provider that the fleet lists a nameserver under, or "".
func (s *Session) givenName(server Server) string {
	listed := func(text string) bool {
		addr, err := netip.ParseAddrPort(text)
		return plain(text) == server.Name || err == nil && slices.Contains(server.Addrs, addr)
	}
	for _, p := range s.round.Providers {
		if !p.Pinned && slices.ContainsFunc(p.Nameservers, listed) {
			return p.Name
		}
	}
	return ""
}

// pinned returns the providers that the fleet pins for a name: those of its closest zone.
func (s *Session) pinned(name string) []*provider {
	var zone string
	var shares map[string][]Server
	for _, p := range s.round.Providers {
		own := pinnedZone(p, name)
		if len(own) > len(zone) {
			zone = own
			shares = map[string][]Server{}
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
	var way Answer
	name := asked
	for range maxAliases {
		if !within(name, p.zone) {
			return s.askOnward(name, kind).after(way)
		}
		reply, failed := s.askInTurn(p, query{name: name, kind: kind})
		if reply == nil {
			return failed
		}
		if subzone, _ := referral(reply, p.zone, name); subzone != nil && name == asked {
			return Answer{subzone: subzone}
		} else if subzone != nil {
			return s.askOnward(name, kind).after(way)
		}
		a, end := read(reply, p.zone, name, kind)
		for _, alias := range a.steps {
			way.steps = append(way.steps, question{p, alias.name, kind})
		}
		switch {
		case end == "":
			return looping(asked)
		case a.Found():
		case end == name:
			a = absent(reply, name, kind, p.name)
		default:
			name = end
			continue
		}
		a.steps = []question{{p, end, kind}}
		return a.after(way)
	}
	return looping(asked)
}

// askInTurn asks the nameserver whose turn it is, and the others if that fails or is slow.
// With no reply, it returns the problem.
func (s *Session) askInTurn(p *provider, q query) (*dns.Msg, Answer) {
	defer s.whenSlow(func() {
		task.Go(s.ctx, func() { s.resolverReaches(p.zone) })
		s.blindTo(p.zone, p.located())
	})()
	targets := s.client.targets(s.inTurn(p))
	o := s.client.askAny(s.ctx, s.round.Patience, targets, q, serving(p.zone, q.name))
	if patience, due := s.lastCall(o.err()); due {
		if last := s.client.askAny(s.ctx, patience, targets, q, serving(p.zone, q.name)); last.err() == nil {
			o = last
		}
	}
	if err := o.err(); err != nil {
		a := p.unanswered(targets, o.failures)
		a.failure = max(failureOf(err), unsought(p.located()))
		return nil, s.failed(a)
	}
	s.noteAnswer(p, q, targets, o.winner%len(targets))
	return o.value, Answer{}
}

// serving tells an answer, or a referral further down, from the reply of a lame server or a cache.
// Some load balancers never claim authority, and resolvers believe them if they offer no recursion.
func serving(zone, name string) func(*dns.Msg) bool {
	return func(reply *dns.Msg) bool {
		subzone, _ := referral(reply, zone, name)
		return reply.Authoritative || subzone != nil ||
			!reply.RecursionAvailable && (len(recordsOf(reply.Answer, name)) > 0 || denies(reply, zone, name))
	}
}

// unanswered says how every server failed, in words that do not depend on whose turn it was.
func (p *provider) unanswered(targets []target, failures []failure) Answer {
	worst := map[string]failure{}
	for i, f := range failures {
		server := targets[i%len(targets)].server
		worst[server] = max(worst[server], f)
	}
	a := Answer{unheard: p}
	reasons := make([]string, len(p.servers))
	for i, server := range p.servers {
		reasons[i] = server.Name + " " + max(worst[server.Name], addressless).Error()
		if worst[server.Name] == barred {
			a.Blindness = fleet.Firewalled
		}
	}
	a.Problem = fmt.Sprintf("no nameserver of %s answers for %s: %s", p.name, p.zone, strings.Join(reasons, "; "))
	return a
}
