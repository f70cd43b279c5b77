package dns

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"
)

// hop is where the public DNS has one name. It comes from the registry and the nameservers,
// never from the resolver, so it shows no internal name.
type hop struct {
	// zones run from the name's domain down to its own zone. There are none if the name does not exist.
	zones []Zone
	// alias is the target of the name's CNAME record, if it has one.
	alias string
}

// hop finds a name's zones. While their servers cannot be asked it gives what was last known, or else the domain alone.
func (s *Session) hop(name string) hop {
	return s.hops.Do(name, func() hop {
		domain, err := s.delegation(name)
		if err != nil {
			return hop{}
		}
		h, err := s.client.hops.get(s.ctx, name, headStart(s.round.Patience), func(ctx context.Context) (hop, time.Duration, error) {
			h, err := s.descend(ctx, domain, name)
			if err != nil && s.client.hops.last(name).zones == nil {
				// With this at hand, later rounds do not wait long for servers that cannot be asked from here.
				return hop{zones: []Zone{domain}}, 0, nil
			}
			return h, maxAge, err
		})
		if err != nil || len(h.zones) > 0 && h.zones[0].Name != domain.Name {
			return hop{zones: []Zone{domain}}
		}
		if len(h.zones) > 0 {
			h.zones = slices.Concat([]Zone{domain}, h.zones[1:])
		}
		return h
	})
}

// descend follows the delegations from a domain down to a name.
func (s *Session) descend(ctx context.Context, zone Zone, name string) (hop, error) {
	var h hop
	for range maxDepth {
		h.zones = append(h.zones, zone)
		targets := s.client.targets(s.locate(ctx, zone.Servers, s.findServer))
		// Load balancers may answer nothing but A.
		q := query{name: name, kind: dns.TypeA, signed: len(zone.Anchors) > 0}
		o := s.client.askAny(ctx, s.round.Patience, targets, q, serving(zone.Name, name))
		if err := o.err(); err != nil {
			return hop{}, err
		}
		if child, _ := referral(o.value, zone.Name, name); child != nil {
			child.Anchors = anchorsIn(o.value.Ns, child.Name, s.client.config.Now())
			zone = *child
			continue
		}
		if aliases := only[*dns.CNAME](recordsOf(o.value.Answer, name)); len(aliases) > 0 {
			h.alias = plain(aliases[0].Target)
		} else if o.value.Rcode == dns.RcodeNameError {
			return hop{}, nil
		}
		break
	}
	return h, nil
}

// trail returns a name and the aliases that it leads through.
func (s *Session) trail(name string) []string {
	var names []string
	for name != "" && len(names) < maxAliases && !slices.Contains(names, name) {
		names = append(names, name)
		name = s.hop(name).alias
	}
	return names
}

// anyProvider is all of a zone's nameservers, whoever runs them.
func (s *Session) anyProvider(zone Zone) *provider {
	return s.providers.Do("any "+zone.Name, func() []*provider {
		located := sync.OnceValue(func() []Server { return s.locate(s.ctx, zone.Servers, s.findServer) })
		return []*provider{{zone: zone.Name, servers: zone.Servers, located: located}}
	})[0]
}
