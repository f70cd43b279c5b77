package dns

import (
	"cmp"
	"errors"
	"slices"

	"ajar/fleet"
	"ajar/internal/task"
)

// Query is an endpoint's name.
type Query struct {
	Name string
	// MX asks for the routes to a mail domain's exchangers.
	MX bool
	// Record asks for the values of that type, such as "TXT", and not for addresses to dial.
	Record string
	// WasPublic says that providers have answered for the name before. If they no longer do,
	// it is gone, even though the resolver may still have it in its cache.
	WasPublic bool
	// Early, if set, is given each provider's routes while others have yet to answer, so that
	// a dark provider delays nobody. They may not all be in the resolution.
	OnPartial func([]Route)
}

func (q Query) wantsAddresses() bool { return !q.MX && q.Record == "" }

// Resolution holds every provider's routes, and at least one.
type Resolution struct {
	Routes []Route
	// Indirect means that the resolver stood in for providers that this network cannot ask.
	Indirect bool
}

// Resolve finds a name's providers and asks each of them.
func (s *Session) Resolve(q Query) Resolution {
	if providers := s.pinned(q.Name); providers != nil {
		return Resolution{Routes: s.viaProviders(providers, q)}
	}
	if !q.wantsAddresses() {
		return s.viaDNS(q)
	}
	return s.hostsFirst(q, s.viaDNS)
}

// hostsFirst looks in the hosts file, and calls resolve for a name that is not there.
func (s *Session) hostsFirst(q Query, resolve func(Query) Resolution) Resolution {
	addrs, hostsErr := s.client.local(q.Name)
	switch {
	case addrs != nil:
		return Resolution{Routes: []Route{localRoute(q.Name, addrs)}}
	case failureOf(hostsErr) == errExhausted:
		return failedResolution(q, cutShort(errExhausted))
	}
	found := resolve(q)
	if hostsErr != nil && !q.WasPublic && !slices.ContainsFunc(found.Routes, Route.Found) {
		return failedResolution(q, noHostsFile())
	}
	return found
}

// failedResolution is the resolution of a query that led to no provider.
func failedResolution(q Query, why *Answer) Resolution {
	return Resolution{Routes: []Route{failedRoute(fleet.SystemProvider, q, why)}}
}

func (s *Session) viaDNS(q Query) Resolution {
	zone, err := s.delegation(q.Name)
	switch {
	case ownFailure(err) != noFailure:
		return failedResolution(q, cutShort(failureOf(err)))
	case errors.Is(err, errNotPublic):
		return Resolution{Routes: s.viaMachine(q)}
	case errors.Is(err, errNoEntry):
		return Resolution{Routes: s.undelegated(q)}
	case err != nil:
		return Resolution{Routes: s.viaMachine(q), Indirect: true}
	}
	return s.viaDelegation(zone, q)
}

// undelegated returns the routes to a name whose domain the registry does not have. It may be a private one.
func (s *Session) undelegated(q Query) []Route {
	if !q.WasPublic {
		if routes := s.viaMachine(q); mayExist(routes) {
			return routes
		}
	}
	return failedResolution(q, &Answer{Problem: notDelegated(q.Name)}).Routes
}

func (s *Session) viaDelegation(zone Zone, q Query) Resolution {
	routes := s.viaProviders(s.providersOf(zone), q)
	if slices.ContainsFunc(routes, func(r Route) bool { return r.failedProvider() != nil }) {
		// The domain may have moved, so the next round asks the registry again.
		s.client.domains.expire(registrableDomain(q.Name))
	}
	if s.directDNSBlocked(routes) {
		return Resolution{Routes: s.viaResolver(q), Indirect: true}
	}
	if private := s.splitHorizonRoutes(routes, q); private != nil {
		return Resolution{Routes: private}
	}
	for i := range routes {
		s.startRouteChecks(&routes[i], q)
	}
	return Resolution{Routes: routes}
}

// mayExist reports whether the resolver has a name that the public DNS lacks, or could not be asked for it.
func mayExist(routes []Route) bool {
	return slices.ContainsFunc(routes, func(r Route) bool { return r.Found() || r.Blind() })
}

// splitHorizonRoutes returns the resolver's routes to a private name under a public domain, or nil.
func (s *Session) splitHorizonRoutes(public []Route, q Query) []Route {
	absent := func(r Route) bool { return r.IPv4.Absent && r.IPv6.Absent }
	unanswered := func(r Route) bool { return !r.Found() && r.failedProvider() != nil }
	switch {
	case q.WasPublic:
		return nil
	case all(public, absent):
		if routes := s.viaResolver(q); mayExist(routes) {
			return routes
		}
	case !all(public, unanswered):
		return nil
	case s.resolverReach(public[0].failedProvider().zone) == reachFresh:
		// Nobody serves the domain in public. A public address would only show that
		// the resolver still uses the nameservers from before a bad move.
		if routes := s.viaResolver(q); slices.ContainsFunc(routes, Route.hasPrivateAddress) {
			return routes
		}
	case !s.resolverWorks(q.Name):
		return failedResolution(q, &Answer{Blindness: fleet.NoResolver, Problem: resolverFailed(q.Name)}).Routes
	}
	return nil
}

// viaProviders asks every provider, and starts again further down if one delegates the name.
func (s *Session) viaProviders(providers []*provider, q Query) []Route {
	var parents []requiredZone
	for range maxDepth {
		routes, subzone := s.askProviders(providers, q)
		if subzone == nil {
			for i := range routes {
				routes[i].parents = parents
			}
			return s.runAllControls(routes)
		}
		parents = append(parents, requiredZone{name: q.Name, providers: providers})
		providers = s.providersOf(*subzone)
	}
	return []Route{failedRoute(providers[0].name, q, &Answer{Problem: q.Name + " is delegated too many times"})}
}

// askProviders returns every provider's routes, sorted by provider, or else the first subzone that one refers to.
func (s *Session) askProviders(providers []*provider, q Query) (routes []Route, subzone *Zone) {
	if len(providers) == 1 {
		routes = s.routes(providers[0], q)
		return routes, routes[0].subzone()
	}
	results := make(chan []Route, len(providers))
	for _, p := range providers {
		go func() {
			some := []Route{failedRoute(p.name, q, cutShort(errPanicked))}
			task.Run(s.ctx, func() { some = s.routes(p, q) })
			results <- some
		}()
	}
	for pending := len(providers); pending > 0; pending-- {
		some := <-results
		if subzone := some[0].subzone(); subzone != nil {
			return nil, subzone
		}
		if pending > 1 && q.OnPartial != nil {
			q.OnPartial(some)
		}
		routes = append(routes, some...)
	}
	slices.SortStableFunc(routes, func(a, b Route) int { return cmp.Compare(a.Provider, b.Provider) })
	return routes, nil
}

// directDNSBlocked reports whether no provider answered, for a reason that clients here would not meet:
// the registry cannot be asked either, or the resolver still gets through to them.
func (s *Session) directDNSBlocked(routes []Route) bool {
	var answers []*Answer
	for _, r := range routes {
		answers = append(answers, r.IPv4, r.IPv6)
	}
	answers = slices.DeleteFunc(answers, (*Answer).notAsked)
	if !all(answers, func(a *Answer) bool { return a.failedProvider != nil }) {
		return false
	}
	if slices.ContainsFunc(answers, func(a *Answer) bool { return a.Blindness != "" }) {
		return true
	}
	// Any greater failure is a reply, which shows that the way is open.
	noReply := all(answers, func(a *Answer) bool { return a.failure <= errTruncated })
	return noReply && s.resolverReach(answers[0].failedProvider.zone) == reachFresh
}

func (s *Session) viaResolver(q Query) []Route { return s.runAllControls(s.routes(nil, q)) }

// viaMachine also tries the search domains and whatever else the machine knows.
func (s *Session) viaMachine(q Query) []Route {
	routes := s.routes(nil, q)
	if q.wantsAddresses() {
		routes[0] = s.lookupLocal(routes[0])
	}
	return s.runAllControls(routes)
}

func (s *Session) runAllControls(routes []Route) []Route {
	return task.Map(s.ctx, routes, s.runControls)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
