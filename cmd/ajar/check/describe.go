package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ajar/fleet"
)

// facet is one way of telling doors apart. It has a format for a list of its values.
type facet struct {
	format string
	value  func(fleet.Door) string
}

// facets are in the order in which they are printed. The last ones are dropped first.
var facets = []facet{
	{format: "for %s", value: func(d fleet.Door) string { return d.Protocol.Label() }},
	{format: "on %s", value: func(d fleet.Door) string { return d.Host }},
	{format: "over %s", value: func(d fleet.Door) string { return d.Family.String() }},
	{format: "via %s", value: func(d fleet.Door) string { return cmp.Or(d.Provider, "an unknown provider") }},
	{format: "at %s", value: func(d fleet.Door) string { return d.Endpoint }},
}

// describe names a set of doors by the fewest facets that pick out just those, or else lists them.
func describe(v *fleet.Verdict, doors []*fleet.DoorVerdict) string {
	if len(doors) > 1 {
		if len(doors) == len(v.Doors) {
			return "all of them"
		}
		if text, ok := selection(v, doors); ok {
			return text
		}
	}
	names := make([]string, len(doors))
	for i, d := range doors {
		names[i] = doorName(d.Door)
	}
	return fleet.List(names)
}

func selection(v *fleet.Verdict, doors []*fleet.DoorVerdict) (string, bool) {
	type filter struct {
		facet
		values  []string
		allowed map[string]bool
	}
	filters := make([]filter, len(facets))
	for i, f := range facets {
		filters[i] = filter{facet: f, allowed: map[string]bool{}}
		for _, d := range doors {
			if value := f.value(d.Door); !filters[i].allowed[value] {
				filters[i].allowed[value] = true
				filters[i].values = append(filters[i].values, value)
			}
		}
	}
	exact := func(filters []filter) bool {
		picked := 0
		for i := range v.Doors {
			if !slices.ContainsFunc(filters, func(f filter) bool { return !f.allowed[f.value(v.Doors[i].Door)] }) {
				picked++
			}
		}
		return picked == len(doors)
	}
	if !exact(filters) {
		return "", false
	}
	for i := range slices.Backward(facets) {
		if fewer := slices.Delete(slices.Clone(filters), i, i+1); exact(fewer) {
			filters = fewer
		}
	}
	words := []string{"those"}
	for _, f := range filters {
		words = append(words, fmt.Sprintf(f.format, fleet.List(f.values)))
	}
	return strings.Join(words, " "), true
}

func doorName(d fleet.Door) string {
	name := d.Endpoint
	if domain, ok := strings.CutPrefix(name, "mx:"); ok && domain != d.Name {
		name += " at " + d.Name
	}
	if d.Family != fleet.AnyFamily {
		name += " over " + d.Family.String()
	}
	if d.Provider != "" && d.Provider != fleet.SystemProvider {
		name += " via " + d.Provider
	}
	return name
}
