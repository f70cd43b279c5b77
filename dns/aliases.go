package dns

import (
	"context"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// nameInfo is where the public DNS has one name. It comes from the registry and the nameservers,
// never from the resolver, so it shows no internal name.
type nameInfo struct {
	// zones run from the name's domain down to its own zone. There are none if the name does not exist.
	zones []Zone
	// alias is the target of the name's CNAME record, if it has one.
	alias string
}

// nameInfo finds a name's zones. While their servers cannot be asked, it gives
// what was last known, or else the domain alone.
func (s *Session) nameInfo(name string) nameInfo {
	return s.nameInfos.Do(name, func() nameInfo {
		domain, err := s.delegation(name)
		if err != nil {
			return nameInfo{}
		}
		load := func(ctx context.Context) (nameInfo, time.Duration, error) {
			info, err := s.followDelegations(ctx, domain, name)
			if err != nil && s.client.nameInfos.last(name).zones == nil {
				// With this at hand, later rounds do not wait long for servers that cannot be asked from here.
				return nameInfo{zones: []Zone{domain}}, 0, nil
			}
			return info, maxTTL, err
		}
		info, err := s.client.nameInfos.get(s.ctx, name, s.headStart(), load)
		if err != nil || len(info.zones) > 0 && info.zones[0].Name != domain.Name {
			return nameInfo{zones: []Zone{domain}}
		}
		if len(info.zones) > 0 {
			info.zones = slices.Concat([]Zone{domain}, info.zones[1:])
		}
		return info
	})
}

// followDelegations follows the delegations from a domain down to a name.
func (s *Session) followDelegations(ctx context.Context, zone Zone, name string) (nameInfo, error) {
	var info nameInfo
	for range maxDepth {
		info.zones = append(info.zones, zone)
		// Load balancers may answer nothing but A.
		q := query{name: name, qtype: dns.TypeA, signed: len(zone.Anchors) > 0}
		reply, err := s.ask(ctx, s.locate(ctx, zone.Servers, s.findServer), q, answersFor(zone.Name, name))
		if err != nil {
			return nameInfo{}, err
		}
		if child, _ := referral(reply, zone.Name, name); child != nil {
			child.Anchors = anchorsIn(reply.Ns, child.Name, s.client.config.Now())
			zone = *child
			continue
		}
		info.alias = aliasOf(reply, name)
		if info.alias == "" && reply.Rcode == dns.RcodeNameError {
			return nameInfo{}, nil
		}
		break
	}
	return info, nil
}

// aliasChain returns a name and the aliases that it leads through.
func (s *Session) aliasChain(name string) []string {
	var names []string
	for name != "" && len(names) < maxAliases && !slices.Contains(names, name) {
		names = append(names, name)
		name = s.nameInfo(name).alias
	}
	return names
}
