package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// route is what the doors in one group of columns have in common, whatever their host.
type route struct {
	protocol fleet.Protocol
	// site is the doors' name less the host's, or the mail domain.
	site string
	// rest tells apart routes that are otherwise the same, and is empty if none are.
	rest     string
	provider string
}

func routeOf(d fleet.Door) route {
	r := route{protocol: d.Protocol, site: withoutHost(d), provider: d.Provider}
	if target, ok := strings.CutPrefix(d.Endpoint, "mx:"); ok {
		domain, repeat, _ := strings.Cut(target, " ")
		r.rest = strings.TrimSpace(r.site + " " + repeat)
		r.site = domain
	} else {
		_, afterScheme, _ := strings.Cut(d.URL(), "://")
		_, afterName, _ := strings.Cut(afterScheme, d.Name)
		r.rest = strings.TrimPrefix(afterName, "]")
	}
	return r
}

func withoutHost(d fleet.Door) string {
	host := strings.ToLower(d.Host)
	if strings.Contains(host, d.Name) && d.Origin == "" {
		return ""
	}
	if domain, ok := strings.CutPrefix(d.Name, host+"."); ok {
		return domain
	}
	if d.Origin != "" {
		return d.Name
	}
	return strings.Replace(d.Name, host, "*", 1)
}

func (r route) short() route {
	r.rest = ""
	return r
}

func (r route) compare(other route) int {
	return cmp.Or(cmp.Compare(r.protocol, other.protocol), cmp.Compare(r.site, other.site),
		cmp.Compare(r.rest, other.rest), cmp.Compare(r.provider, other.provider))
}

// cellKey is a host's cell within a group.
type cellKey struct {
	host   string
	family fleet.Family
}

// group is a route's columns, one for each family.
type group struct {
	route    route
	families []fleet.Family
	doors    map[cellKey]*fleet.DoorVerdict
}

// groupsOf gives each door a cell of its own.
func groupsOf(v *fleet.Verdict) []*group {
	type cell struct {
		route  route
		host   string
		family fleet.Family
	}
	taken := map[cell]bool{}
	// ambiguous has the short routes that would put two doors in one cell.
	ambiguous := map[route]bool{}
	for _, d := range v.Doors {
		c := cell{route: routeOf(d.Door).short(), host: d.Door.Host, family: d.Door.Family}
		ambiguous[c.route] = ambiguous[c.route] || taken[c]
		taken[c] = true
	}
	groups := map[route]*group{}
	for i, d := range v.Doors {
		r := routeOf(d.Door)
		if !ambiguous[r.short()] {
			r = r.short()
		}
		if groups[r] == nil {
			groups[r] = &group{route: r, doors: map[cellKey]*fleet.DoorVerdict{}}
		}
		g := groups[r]
		g.doors[cellKey{host: d.Door.Host, family: d.Door.Family}] = &v.Doors[i]
		g.families = xslices.Set(append(g.families, d.Door.Family))
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *group) int { return a.route.compare(b.route) })
}
