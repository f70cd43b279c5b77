package config

import (
	"strings"

	"ajar/fleet"
)

// The values of a component's need.
const (
	NeedAll = "all"
	NeedAny = "any"
)

func compileComponents(list *place, specs []ComponentSpec, fleets fleetNames) (components []fleet.Component) {
	taken := map[string]bool{}
	for i, s := range specs {
		p := list.item(i)
		p.check(&s, Keys[ComponentSpec](), "a component must be a map, like `{name: api, title: API, fleets: [api]}`")
		if s.Name != "" || !p.failed {
			checkComponentName(p.at(&s.Name), s.Name, taken)
		}
		components = append(components, fleet.Component{
			Name:        s.Name,
			Title:       s.Title,
			Group:       s.Group,
			Description: s.Description,
			Fleets:      fleets.compile(p.at(&s.Fleets), s.Fleets),
			NeedAny:     compileNeed(p.at(&s.Need), s.Need),
		})
	}
	return components
}

// checkComponentName adds the name to those that are taken.
func checkComponentName(p *place, name string, taken map[string]bool) {
	switch {
	case name == "":
		p.fail("the component has no name; give it one for its addresses, like api")
	case !namePattern.MatchString(name) || len(name) > maxNameBytes:
		p.fail("a component's name is part of URLs, so use up to %d of a-z, A-Z, 0-9, `_`, `.` and `-`, "+
			"starting with neither of the last two; `title` takes any text", maxNameBytes)
	case taken[strings.ToLower(name)]:
		p.fail("an earlier component has the name %s; rename one", p.quoted())
	}
	taken[strings.ToLower(name)] = true
}

func compileNeed(p *place, text string) (needAny bool) {
	need := strings.ToLower(text)
	if need != "" && need != NeedAll && need != NeedAny {
		p.fail("%s is neither all nor any; write `need: any` if one working fleet is enough", p.quoted())
	}
	return need == NeedAny
}

func describeComponent(c fleet.Component) ComponentSpec {
	spec := ComponentSpec{Name: c.Name, Title: c.Title, Group: c.Group, Description: c.Description, Fleets: c.Fleets}
	if c.NeedAny {
		spec.Need = NeedAny
	}
	return spec
}
