package dns

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/miekg/dns"

	"ajar/fleet"
)

// provider is one operator's share of a zone's nameservers, for one round.
type provider struct {
	name, zone string
	servers    []Server
	// located returns the servers with their addresses.
	located       func() []Server
	healthChecked sync.Once
	// isSlow is set by the first question that is, which starts the controls for all.
	isSlow atomic.Bool
	// recursive means that the servers are resolvers, which the fleet has pinned.
	recursive bool
}

// believedIn is the zone within which the provider's records are believed.
func (p *provider) believedIn() string {
	if p.recursive {
		return ""
	}
	return p.zone
}

// accepts tells the provider's answers about a name from its lame replies.
func (p *provider) accepts(name string) replyFilter {
	if p.recursive {
		return func(reply *dns.Msg) bool { return reply.RecursionAvailable || reply.Authoritative }
	}
	return answersFor(p.zone, name)
}

// providersOf splits a zone's nameservers by who runs them, sorted by name.
func (s *Session) providersOf(zone Zone) []*provider {
	return s.providers.Do("delegated "+zone.Name, func() []*provider {
		byProvider := map[string][]Server{}
		var unnamed []Server
		for _, server := range zone.Servers {
			if name := s.configuredProvider(server); name != "" {
				byProvider[name] = append(byProvider[name], server)
			} else {
				unnamed = append(unnamed, server)
			}
		}
		for i, name := range operatorsOf(unnamed) {
			byProvider[name] = append(byProvider[name], unnamed[i])
		}
		return s.newProviders(zone.Name, byProvider)
	})
}

// configuredProvider returns the provider that the fleet lists a nameserver under, or "".
func (s *Session) configuredProvider(server Server) string {
	listed := func(text string) bool {
		addr, err := netip.ParseAddrPort(text)
		return canonical(text) == server.Name || err == nil && slices.Contains(server.Addrs, addr)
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
	var byProvider map[string][]Server
	for _, p := range s.round.Providers {
		own := pinnedZone(p, name)
		if len(own) > len(zone) {
			zone = own
			byProvider = map[string][]Server{}
		}
		if own != "" && own == zone {
			byProvider[p.Name] = pinnedServers(p)
		}
	}
	if zone == "" {
		return nil
	}
	return s.providers.Do("pinned "+zone, func() []*provider {
		providers := s.newProviders(zone, byProvider)
		for _, p := range providers {
			isResolver := func(pin fleet.Provider) bool { return pin.Name == p.name && pin.Recursive }
			p.recursive = slices.ContainsFunc(s.round.Providers, isResolver)
		}
		return providers
	})
}

func pinnedZone(p fleet.Provider, name string) (zone string) {
	if !p.Pinned || fleet.IsAddress(name) || IsLocalhost(name) {
		return ""
	}
	if len(p.Zones) == 0 {
		return cmp.Or(registrableDomain(name), name)
	}
	for _, candidate := range p.Zones {
		if inZone(name, candidate) && len(candidate) > len(zone) {
			zone = candidate
		}
	}
	return zone
}

func pinnedServers(p fleet.Provider) []Server {
	servers := make([]Server, len(p.Nameservers))
	for i, text := range p.Nameservers {
		servers[i].Name = canonical(text)
		if addr, err := netip.ParseAddrPort(text); err == nil {
			servers[i].Addrs = []netip.AddrPort{addr}
		}
	}
	return servers
}

// anyProvider is all of a zone's nameservers, whoever runs them.
func (s *Session) anyProvider(zone Zone) *provider {
	return s.providers.Do("any "+zone.Name, func() []*provider {
		return s.newProviders(zone.Name, map[string][]Server{"": zone.Servers})
	})[0]
}

func (s *Session) newProviders(zone string, byProvider map[string][]Server) []*provider {
	var providers []*provider
	for name, servers := range byProvider {
		located := sync.OnceValue(func() []Server { return s.locate(s.ctx, servers, s.findServer) })
		providers = append(providers, &provider{name: name, zone: zone, servers: servers, located: located})
	}
	slices.SortFunc(providers, func(a, b *provider) int { return cmp.Compare(a.name, b.name) })
	return providers
}

// askProvider looks a name up at a provider, following aliases for as long as they stay in its zone.
func (s *Session) askProvider(p *provider, asked string, qtype uint16) *Answer {
	earlier := new(Answer)
	name := asked
	for range maxAliases {
		if !inZone(name, p.believedIn()) {
			return s.askOutsideZone(name, qtype).reachedVia(earlier)
		}
		reply, failed := s.askServers(p, query{name: name, qtype: qtype, recurse: p.recursive, chosen: true})
		if reply == nil {
			return failed
		}
		subzone, _ := referral(reply, p.zone, name)
		if subzone != nil && name == asked {
			return &Answer{subzone: subzone}
		}
		if subzone != nil {
			return s.askOutsideZone(name, qtype).reachedVia(earlier)
		}
		a, end := followAliases(reply, p.believedIn(), name, qtype)
		for _, alias := range a.providerSteps {
			earlier.providerSteps = append(earlier.providerSteps, question{provider: p, name: alias.name, qtype: qtype})
		}
		switch {
		case end == "":
			return aliasLoop(asked)
		case a.Found():
		case end == name:
			a = absentAnswer(reply, name, qtype, p.name)
		default:
			name = end
			continue
		}
		a.providerSteps = []question{{provider: p, name: end, qtype: qtype}}
		return a.reachedVia(earlier)
	}
	return aliasLoop(asked)
}

// askServers asks the nameserver whose turn it is, and the others if that fails or is slow.
// With no reply, it returns the problem.
func (s *Session) askServers(p *provider, q query) (*dns.Msg, *Answer) {
	defer s.startWhenSlow(func() { s.startControls(p) })()
	targets := s.client.targets(s.rotate(p))
	accept := p.accepts(q.name)
	o := s.client.askAny(s.ctx, s.round.Timeout, targets, q, accept)
	if needsFinalRetry(o.err()) {
		last := stagger(s.ctx, s.headStart(), len(targets), s.client.inTurn(targets, q, accept))
		if last.err() == nil {
			o = last
		}
	}
	if err := o.err(); err != nil {
		a := p.failedAnswer(targets, o.failures)
		a.failure = max(failureOf(err), worstLookupFailure(p.located()))
		return nil, s.orCutShort(a)
	}
	s.noteAnswer(p, q, targets, o.winner%len(targets))
	return o.value, nil
}

// answersFor tells an answer, or a referral further down, from the reply of a lame server or a cache.
// Some load balancers never claim authority, and resolvers believe them if they offer no recursion.
func answersFor(zone, name string) replyFilter {
	return func(reply *dns.Msg) bool {
		subzone, _ := referral(reply, zone, name)
		if reply.Authoritative || subzone != nil {
			return true
		}
		return !reply.RecursionAvailable && (len(recordsOf(reply.Answer, name)) > 0 || denies(reply, zone, name))
	}
}

// failedAnswer says how every server failed, in words that do not depend on whose turn it was.
func (p *provider) failedAnswer(targets []target, failures []failure) *Answer {
	worst := map[string]failure{}
	for i, f := range failures {
		server := targets[i%len(targets)].server
		worst[server] = max(worst[server], f)
	}
	a := &Answer{failedProvider: p}
	reasons := make([]string, len(p.servers))
	for i, server := range p.servers {
		reasons[i] = server.Name + " " + max(worst[server.Name], errNoAddress).Error()
		if worst[server.Name] == errFirewalled {
			a.Blindness = fleet.Firewalled
		}
	}
	a.Problem = fmt.Sprintf("no nameserver of %s answers for %s: %s", p.name, p.zone, strings.Join(reasons, "; "))
	return a
}
