package statuspage

import (
	"regexp"

	"ajar/fleet/snapshot"
)

// address is a path with its route in each view. A view that lacks it has nil.
type address struct {
	path             string
	doors, customers *route
}

var parameter = regexp.MustCompile(`:[^/]+`)

// addresses pairs the two views' routes, since the router cannot know which view a page has.
func addresses() (all []*address) {
	byShape := map[string]*address{}
	at := func(path string) *address {
		shape := parameter.ReplaceAllString(path, ":")
		if byShape[shape] == nil {
			byShape[shape] = &address{path: path}
			all = append(all, byShape[shape])
		}
		return byShape[shape]
	}
	for _, r := range routes() {
		at(r.path).doors = &r
	}
	for _, r := range customerRoutes() {
		at(r.path).customers = &r
	}
	return all
}

// routeFor returns the route that the page has at the address, or nil.
func (a *address) routeFor(page *snapshot.Page) *route {
	if page != nil && page.Site.ForCustomers() {
		return a.customers
	}
	return a.doors
}

// isData reports whether programs read the address in either view.
func (a *address) isData() bool {
	return a.doors != nil && a.doors.data || a.customers != nil && a.customers.data
}
