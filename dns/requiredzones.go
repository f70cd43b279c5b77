package dns

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// providerUpTTL is how long a provider that has no doors is believed to answer, once it has.
const providerUpTTL = time.Minute

// requiredZone is a zone that has a part in looking up a name.
type requiredZone struct {
	name      string
	providers []*provider
}

// RequiredZones lists, sorted, the zones that a client must also get an answer from to follow a route:
// those above the provider's own, and those of aliases and mail exchangers outside it.
func (s *Session) RequiredZones(r Route, family fleet.Family) []fleet.RequiredZone {
	zones := slices.Clone(r.parents)
	for _, asked := range r.Over(family).resolverSteps {
		for _, name := range s.aliasChain(asked.name) {
			for _, zone := range s.nameInfo(name).zones {
				zones = append(zones, requiredZone{name: name, providers: s.providersOf(zone)})
			}
		}
	}
	requiredZones := task.Map(s.ctx, zones, s.liveProviders)
	slices.SortFunc(requiredZones, fleet.RequiredZone.Compare)
	requiredZones = slices.CompactFunc(requiredZones, func(a, b fleet.RequiredZone) bool { return a.Compare(b) == 0 })
	return requiredZones[:min(len(requiredZones), fleet.MaxRequiredZones)]
}

// liveProviders names a zone's providers without those that are down. If all seem down, nothing tells them apart.
func (s *Session) liveProviders(zone requiredZone) fleet.RequiredZone {
	down := task.Map(s.ctx, zone.providers, func(p *provider) bool {
		return len(zone.providers) > 1 && s.providerDown(p, zone.name)
	})
	someAnswer := slices.Contains(down, false)
	found := fleet.RequiredZone{Domain: registrableDomain(zone.name)}
	for i, p := range zone.providers {
		if !down[i] || !someAnswer {
			found.Providers = append(found.Providers, p.name)
		}
	}
	return found
}

// providerDown reports whether none of a provider's nameservers answers for a name,
// through no trouble of the prober's own.
func (s *Session) providerDown(p *provider, name string) bool {
	return s.providersDown.Do(question{provider: p, name: name}, func() bool {
		// Fleets may group the same nameservers differently.
		key := []string{name, p.zone}
		for _, server := range p.servers {
			key = append(key, server.Name)
		}
		load := func(ctx context.Context) (bool, time.Duration, error) { return s.pingProvider(ctx, p, name) }
		down, _ := s.client.providersDown.get(s.ctx, strings.Join(key, " "), s.headStart(), load)
		return down && s.blindnessFor(p.zone, p.located()) == ""
	})
}

// pingProvider asks a provider for a name, only to see whether it is down. It is a loader for providersDown.
func (s *Session) pingProvider(ctx context.Context, p *provider, name string) (bool, time.Duration, error) {
	servers := s.locate(ctx, p.servers, s.findServer)
	q := query{name: name, qtype: dns.TypeA}
	o := s.client.askAny(ctx, s.round.Timeout, s.client.targets(servers), q, answersFor(p.zone, name))
	if o.err() == nil {
		return false, providerUpTTL, nil
	}
	switch own := max(ownFailure(o.err()), worstLookupFailure(servers)); {
	case own != noFailure:
		return false, 0, own
	case slices.Contains(o.failures, errFirewalled):
		return false, 0, errFirewalled
	}
	return true, retryTTL, nil
}
