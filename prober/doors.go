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
	p := doorPlan{required: r.job.Fleet.IP}
	p.known = slices.DeleteFunc(slices.Clone(r.known[e.ID]), func(k knownDoor) bool { return !p.allows(k.Family) })
	p.Resolution = r.session.Resolve(r.query(e, p.known))
	p.published = published(p.Routes)
	if p.Indirect && !p.blind() {
		r.indirect.Store(true)
	}
	doors := p.doors(protocolOf(e))
	known := p.known
	switch {
	case !r.job.Unguarded && !r.org.doors.claim(r.job.Key, e.ID, len(doors)):
		overLimit := &dns.Answer{Blindness: fleet.OverLimit}
		doors = []door{newDoor(&dns.Route{IPv4: overLimit, IPv6: overLimit}, knownDoor{Name: e.Name})}
	case len(p.published) > 0:
		known = toKnown(doors)
	}
	for i := range doors {
		r.identify(&doors[i].Door, e)
	}
	return doors, known
}

// query asks for an endpoint's routes. Addresses are tested as they come, unless the endpoint may be over its budget.
func (r *round) query(e *fleet.Endpoint, known []knownDoor) dns.Query {
	q := dns.Query{
		Name:      e.DialName(),
		MX:        e.MX,
		WasPublic: slices.ContainsFunc(known, func(k knownDoor) bool { return k.Provider != fleet.SystemProvider }),
	}
	if protocolOf(e).testAnswer != nil {
		q.Record = e.Record
	}
	if r.job.Unguarded || r.org.doors.holds(r.job.Key, e.ID) {
		q.OnPartial = func(routes []dns.Route) {
			for _, route := range routes {
				task.Go(r.ctx, func() { r.testAll(e, &route, slices.Concat(route.IPv4.Addrs, route.IPv6.Addrs)) })
			}
		}
	}
	return q
}

func toKnown(doors []door) []knownDoor {
	var known []knownDoor
	for _, d := range doors {
		if d.Family != fleet.AnyFamily {
			known = append(known, knownDoor{Name: d.Name, Provider: d.Provider, Family: d.Family})
		}
	}
	return known
}

// doorPlan decides which doors an endpoint has, from what DNS says now and what it said before.
type doorPlan struct {
	dns.Resolution
	// published are the doors that have an address now, and known those of the last round that found any.
	published, known []knownDoor
	// required are the families that the fleet names. With none, it has whichever are published.
	required []fleet.Family
}

func (p doorPlan) allows(family fleet.Family) bool {
	return len(p.required) == 0 || slices.Contains(p.required, family)
}

func published(routes []dns.Route) []knownDoor {
	var doors []knownDoor
	for _, route := range routes {
		for _, family := range dns.Families {
			if route.Over(family).Found() {
				doors = append(doors, knownDoor{Name: route.Name, Provider: route.Provider, Family: family})
			}
		}
	}
	return doors
}

// blind reports whether DNS told this prober nothing, through trouble of its own.
func (p doorPlan) blind() bool {
	return !slices.ContainsFunc(p.Routes, func(r dns.Route) bool { return !r.Blind() })
}

func (p doorPlan) doors(kind protocol) []door {
	if p.providersLost() {
		doors := make([]door, len(p.known))
		for i, k := range p.known {
			doors[i] = newDoor(&p.Routes[0], k)
		}
		return doors
	}
	doorsOf := kind.doorsOf
	if doorsOf == nil {
		doorsOf = doorPlan.doorsOf
	}
	var doors []door
	for i := range p.Routes {
		for _, k := range doorsOf(p, p.Routes[i]) {
			doors = append(doors, newDoor(&p.Routes[i], k))
		}
	}
	return doors
}

func newDoor(route *dns.Route, k knownDoor) door {
	return door{Door: fleet.Door{Name: k.Name, Provider: k.Provider, Family: k.Family}, route: route}
}

// providersLost reports whether DNS failed before it led to the providers last known, as with a
// lapsed domain or a dark parent zone. The endpoint then keeps its known doors, all with that failure.
func (p doorPlan) providersLost() bool {
	if len(p.published) > 0 || len(p.known) == 0 || p.Indirect && !p.blind() {
		return false
	}
	return !slices.ContainsFunc(p.known, func(k knownDoor) bool {
		return slices.ContainsFunc(p.Routes, func(r dns.Route) bool { return r.Provider == k.Provider })
	})
}

// doorsOf lists a route's doors: whatever any provider publishes, and what DNS can no longer confirm.
func (p doorPlan) doorsOf(route dns.Route) []knownDoor {
	var doors []knownDoor
	add := func(name string, family fleet.Family) {
		k := knownDoor{Name: name, Provider: route.Provider, Family: family}
		if !slices.Contains(doors, k) {
			doors = append(doors, k)
		}
	}
	concerns := func(k knownDoor) bool { return route.NoExchangers || k.Name == route.Name }
	for _, k := range p.published {
		if concerns(k) && p.allows(k.Family) {
			add(k.Name, k.Family)
		}
	}
	// A known door stays if no provider publishes the name, or if its own has not denied its family.
	unpublished := len(doors) == 0
	for _, k := range p.known {
		unconfirmed := k.Provider == route.Provider && !route.Over(k.Family).Absent
		if concerns(k) && (unpublished || unconfirmed) {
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
	if !route.NoExchangers && (unpublished || !fleet.IsAddress(route.Name)) {
		for _, family := range p.required {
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
