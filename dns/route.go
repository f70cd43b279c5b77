package dns

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// Families lists both IP families, IPv4 first. It must not be changed.
var Families = []fleet.Family{fleet.IPv4, fleet.IPv6}

// Route is where one provider says that one name is.
type Route struct {
	Provider string
	// Name is the name asked for, or one of a mail domain's exchangers.
	Name       string
	IPv4, IPv6 *Answer
	// NoExchangers means that Name is a mail domain whose exchangers were not learned.
	// Both answers say why.
	NoExchangers bool
	// Families are those over which a provider was asked for a Query's Record.
	Families []fleet.Family
	// Took is how long finding the addresses took.
	Took time.Duration

	// record means that the answers are to a Query's Record.
	record bool
	// publicQuery is the query, if the route came of the public delegation and so is subject to CheckRoute.
	publicQuery *Query
	// parents are the zones that delegate to the provider's.
	parents []requiredZone
}

// Found reports whether the route has any address or other record.
func (r Route) Found() bool { return r.IPv4.Found() || r.IPv6.Found() }

// Blind reports whether the route has nothing, through trouble that may be the asker's own.
func (r Route) Blind() bool { return !r.Found() && r.Over(fleet.AnyFamily).Blindness != "" }

// failedProvider is the one that gave no usable reply, if that best explains the route.
func (r Route) failedProvider() *provider { return r.Over(fleet.AnyFamily).failedProvider }

func (r Route) hasPrivateAddress() bool {
	return slices.ContainsFunc(slices.Concat(r.IPv4.Addrs, r.IPv6.Addrs), netip.Addr.IsPrivate)
}

// Over returns the answer for a family. For AnyFamily it is the one that best explains a route with no address.
func (r Route) Over(family fleet.Family) *Answer {
	switch {
	case family == fleet.IPv4:
		return r.IPv4
	case family == fleet.IPv6, r.IPv4.Absent && !r.IPv6.Absent:
		return r.IPv6
	case r.IPv4.Absent && !r.IPv4.nxdomain && !r.NoExchangers && !r.record:
		return &Answer{Absent: true, Problem: r.IPv4.Problem + ", and no AAAA record either"}
	}
	return r.IPv4
}

// lookup answers a question once in the round: at a provider, or with none at the resolver.
func (s *Session) lookup(p *provider, name string, qtype uint16) *Answer {
	return s.answers.Do(question{provider: p, name: name, qtype: qtype}, func() (a *Answer) {
		start := time.Now()
		if p == nil {
			a = s.askResolver(name, qtype)
		} else {
			a = s.askProvider(p, name, qtype)
		}
		a.Took = time.Since(start)
		return a
	})
}

func nameOf(p *provider) string {
	if p == nil {
		return fleet.SystemProvider
	}
	return p.name
}

// route looks up a name's addresses at a provider, or with none at the resolver.
func (s *Session) route(p *provider, name string, families []fleet.Family) Route {
	r := s.routeBy(name, families, func(qtype uint16) *Answer { return s.lookup(p, name, qtype) })
	r.Provider = nameOf(p)
	return r
}

// routeBy looks up each family of a name. One that is not asked for is absent.
func (s *Session) routeBy(name string, families []fleet.Family, lookup func(qtype uint16) *Answer) Route {
	answers := task.Map(s.ctx, Families, func(family fleet.Family) *Answer {
		if len(families) > 0 && !slices.Contains(families, family) {
			return &Answer{Absent: true}
		}
		return lookup(addressType(family))
	})
	return Route{Name: name, IPv4: answers[0], IPv6: answers[1], Took: max(answers[0].Took, answers[1].Took)}
}

// routes returns what one provider, or with none the resolver, says of a query.
func (s *Session) routes(p *provider, q Query) []Route {
	switch {
	case q.Record != "":
		return []Route{s.recordRoute(p, q)}
	case !q.MX:
		return []Route{s.route(p, q.Name, s.round.Families)}
	}
	return s.mailRoutes(p, q)
}

// mailRoutes returns a route to each of a mail domain's exchangers.
func (s *Session) mailRoutes(p *provider, q Query) []Route {
	mx := s.lookup(p, q.Name, dns.TypeMX)
	names := slices.DeleteFunc(exchangers(ofType[*dns.MX](mx.records)), func(name string) bool { return name == "" })
	switch {
	case mx.Absent && !mx.nxdomain: // RFC 5321 §5.1: the domain is its own exchanger
		names = []string{q.Name}
	case mx.Found() && len(names) == 0: // RFC 7505
		mx = &Answer{Problem: q.Name + " takes no mail: it has a null MX record", Took: mx.Took}
	}
	if len(names) == 0 {
		return []Route{failedRoute(nameOf(p), q, mx)}
	}
	routes := task.Map(s.ctx, names, func(name string) Route {
		r := s.route(p, name, s.round.Families)
		if r.subzone() != nil {
			r = s.routeBy(name, s.round.Families, func(qtype uint16) *Answer { return s.askOutsideZone(name, qtype) })
		}
		r.IPv4 = r.IPv4.reachedVia(mx)
		r.IPv6 = r.IPv6.reachedVia(mx)
		r.Provider = nameOf(p)
		r.Took += mx.Took
		return r
	})
	if mx.Recursive && s.Forbidden(routes...) {
		// Even the names of internal exchangers are none of a tenant's business.
		return []Route{failedRoute(nameOf(p), q, cutShort(errForbidden))}
	}
	return routes
}

// failedRoute is the route of a query that failed as a whole.
func failedRoute(provider string, q Query, why *Answer) Route {
	r := Route{Provider: provider, Name: q.Name, IPv4: why, IPv6: why, NoExchangers: q.MX, record: q.Record != ""}
	if !r.record {
		r.Took = why.Took
	}
	return r
}

func (r Route) subzone() *Zone { return cmp.Or(r.IPv4.subzone, r.IPv6.subzone) }
