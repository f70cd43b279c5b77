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

// presenceAge is how long a provider that has no doors is believed to answer, once it has.
const presenceAge = time.Minute

// reliance is a zone that has a part in looking up a name.
type reliance struct {
	name      string
	providers []*provider
}

// Reliances lists, sorted, the zones that a client must also get an answer from to follow a route:
// those above the provider's own, and those of aliases and mail exchangers outside it.
func (s *Session) Reliances(r Route, family fleet.Family) []fleet.Reliance {
	zones := slices.Clone(r.above)
	for _, asked := range r.Over(family).onward {
		for _, name := range s.trail(asked.name) {
			for _, zone := range s.hop(name).zones {
				zones = append(zones, reliance{name, s.group(zone)})
			}
		}
	}
	reliances := task.Map(s.ctx, zones, s.present)
	slices.SortFunc(reliances, fleet.Reliance.Compare)
	reliances = slices.CompactFunc(reliances, func(a, b fleet.Reliance) bool { return a.Compare(b) == 0 })
	return reliances[:min(len(reliances), fleet.MaxReliances)]
}

// present names a zone's providers without the dark ones. If all seem dark, nothing tells them apart.
func (s *Session) present(zone reliance) fleet.Reliance {
	dark := task.Map(s.ctx, zone.providers, func(p *provider) bool { return len(zone.providers) > 1 && s.dark(p, zone.name) })
	someAnswer := slices.Contains(dark, false)
	found := fleet.Reliance{Domain: registrable(zone.name)}
	for i, p := range zone.providers {
		if !dark[i] || !someAnswer {
			found.Providers = append(found.Providers, p.name)
		}
	}
	return found
}

// dark reports whether none of a provider's nameservers answers for a name, through no trouble of the prober's own.
func (s *Session) dark(p *provider, name string) bool {
	return s.darkness.Do(question{provider: p, name: name}, func() bool {
		// Fleets may group the same nameservers differently.
		key := []string{name, p.zone}
		for _, server := range p.servers {
			key = append(key, server.Name)
		}
		load := func(ctx context.Context) (bool, time.Duration, error) { return s.callOn(ctx, p, name) }
		unheard, _ := s.client.unheard.get(s.ctx, strings.Join(key, " "), headStart(s.round.Patience), load)
		return unheard && s.blindTo(p.zone, p.located()) == ""
	})
}

// callOn asks a provider for a name, only to see whether it answers.
func (s *Session) callOn(ctx context.Context, p *provider, name string) (unheard bool, ttl time.Duration, err error) {
	servers := s.locate(ctx, p.servers, s.findServer)
	o := s.client.askAny(ctx, s.round.Patience, s.client.targets(servers), query{name: name, kind: dns.TypeA}, serving(p.zone, name))
	if o.err() == nil {
		return false, presenceAge, nil
	}
	switch own := max(ownFailure(o.err()), unsought(servers)); {
	case own != suspected:
		return false, 0, own
	case slices.Contains(o.failures, barred):
		return false, 0, barred
	}
	return true, retryAge, nil
}
