package prober

import (
	"slices"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/task"
)

// knownDoor is what is remembered of an endpoint's door.
type knownDoor struct {
	Name     string       `json:"name"`
	Provider string       `json:"provider"`
	Family   fleet.Family `json:"ip"`
}

// findDoors resolves an endpoint, and returns its doors and those to remember.
func (r *round) findDoors(e *fleet.Endpoint) ([]door, []knownDoor) {
	known := slices.DeleteFunc(slices.Clone(r.known[e.ID]), func(k knownDoor) bool {
		return len(r.job.Fleet.IP) > 0 && !slices.Contains(r.job.Fleet.IP, k.Family)
	})
	found := r.session.Resolve(r.query(e, known))
	p := plan{Resolution: found, known: known, demanded: r.job.Fleet.IP, published: published(found.Routes), records: e.Protocol == fleet.DNS}
	if found.Indirect && !p.blind() {
		r.indirect.Store(true)
	}
	doors := p.doors()
	switch {
	case !r.job.Unguarded && !r.realm.share.claim(r.job.Key, e.ID, len(doors)):
		doors = []door{newDoor(&dns.Route{IPv4: dns.Answer{Blindness: fleet.OverLimit}}, knownDoor{Name: e.Name})}
	case len(p.published) > 0:
		known = remember(doors)
	}
	for i := range doors {
		d := &doors[i]
		d.Endpoint = e.ID
		d.Host = e.Host
		d.Protocol = e.Protocol
		if e.MX {
			d.Host = r.job.Fleet.ExchangerHost(r.endpoints, d.Name)
		}
	}
	return doors, known
}

func (r *round) query(e *fleet.Endpoint, known []knownDoor) dns.Query {
	q := dns.Query{
		Name: e.Name, MX: e.MX, Record: e.Record,
		WasPublic: slices.ContainsFunc(known, func(k knownDoor) bool { return k.Provider != fleet.SystemProvider }),
	}
	if r.job.Unguarded || r.realm.share.holds(r.job.Key, e.ID) {
		q.OnPartial = func(routes []dns.Route) {
			for _, route := range routes {
				task.Go(r.ctx, func() { r.testAll(e, &route, slices.Concat(route.IPv4.Addrs, route.IPv6.Addrs)) })
			}
		}
	}
	return q
}

func remember(doors []door) []knownDoor {
	var known []knownDoor
	for _, d := range doors {
		if d.Family != fleet.AnyFamily {
			known = append(known, knownDoor{d.Name, d.Provider, d.Family})
		}
	}
	return known
}

// plan decides which doors an endpoint has, from what DNS says now and what it said before.
type plan struct {
	dns.Resolution
	// published are the doors that have an address now.
	published, known []knownDoor
	demanded         []fleet.Family
	// records marks a dns: target.
	records bool
}

var families = []fleet.Family{fleet.IPv4, fleet.IPv6}

func published(routes []dns.Route) []knownDoor {
	var doors []knownDoor
	for _, route := range routes {
		for _, family := range families {
			if route.Over(family).Found() {
				doors = append(doors, knownDoor{route.Name, route.Provider, family})
			}
		}
	}
	return doors
}

// blind reports whether DNS told this prober nothing, through trouble of its own.
func (p plan) blind() bool {
	return !slices.ContainsFunc(p.Routes, func(r dns.Route) bool { return r.Found() || r.Over(fleet.AnyFamily).Blindness == "" })
}

func (p plan) doors() []door {
	if p.providersLost() {
		doors := make([]door, len(p.known))
		for i, k := range p.known {
			doors[i] = newDoor(&p.Routes[0], k)
		}
		return doors
	}
	doorsOf := p.doorsOf
	if p.records {
		doorsOf = p.recordDoorsOf
	}
	var doors []door
	for i := range p.Routes {
		for _, k := range doorsOf(p.Routes[i]) {
			doors = append(doors, newDoor(&p.Routes[i], k))
		}
	}
	return doors
}

func newDoor(route *dns.Route, k knownDoor) door {
	return door{Door: fleet.Door{Name: k.Name, Provider: k.Provider, Family: k.Family}, route: route}
}

// providersLost reports whether DNS failed before it led to the providers last known, as with a
// lapsed domain or a dark parent zone. What the resolver says in their stead is no news of them.
func (p plan) providersLost() bool {
	if len(p.published) > 0 || len(p.known) == 0 || p.Indirect && !p.blind() {
		return false
	}
	return !slices.ContainsFunc(p.known, func(k knownDoor) bool {
		return slices.ContainsFunc(p.Routes, func(r dns.Route) bool { return r.Provider == k.Provider })
	})
}

// doorsOf lists a route's doors: whatever any provider publishes, and what DNS can no longer confirm.
func (p plan) doorsOf(route dns.Route) []knownDoor {
	var doors []knownDoor
	add := func(name string, family fleet.Family) {
		if k := (knownDoor{name, route.Provider, family}); !slices.Contains(doors, k) {
			doors = append(doors, k)
		}
	}
	concerns := func(k knownDoor) bool { return route.NoExchangers || k.Name == route.Name }
	for _, k := range p.published {
		if concerns(k) && (len(p.demanded) == 0 || slices.Contains(p.demanded, k.Family)) {
			add(k.Name, k.Family)
		}
	}
	nowhere := len(doors) == 0
	for _, k := range p.known {
		if concerns(k) && (nowhere || k.Provider == route.Provider && !route.Over(k.Family).Absent) {
			add(k.Name, k.Family)
		}
	}
	if len(doors) == 0 && route.Provider == fleet.SystemProvider && p.blind() {
		return []knownDoor{{Name: route.Name}}
	}
	if family := failedFamily(route); family != fleet.AnyFamily {
		add(route.Name, family)
	}
	// An IP address is not asked for a family that it cannot have.
	if !route.NoExchangers && (nowhere || !fleet.IsAddress(route.Name)) {
		for _, family := range p.demanded {
			add(route.Name, family)
		}
	}
	if len(doors) == 0 {
		add(route.Name, fleet.AnyFamily)
	}
	return doors
}

// failedFamily returns the family that has a door although only the other was answered, or else AnyFamily.
func failedFamily(route dns.Route) fleet.Family {
	switch {
	// Only a clear answer shows that a name has no IPv4. With IPv6, load balancers often give none (RFC 4074).
	case route.IPv6.Found() && !route.IPv4.Absent:
		return fleet.IPv4
	// Validating resolvers refuse AAAA records that are there, and so never show them.
	case route.IPv4.Found() && route.IPv6.Bogus:
		return fleet.IPv6
	}
	return fleet.AnyFamily
}
