package statuspage

import (
	"cmp"
	"slices"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

type component struct {
	ID, Name, Description, Status string
	Position                      float64
	IsGroup                       bool      `json:"group"`
	GroupID                       string    `json:"group_id"`
	OnlyShowIfDegraded            bool      `json:"only_show_if_degraded"`
	CreatedAt                     time.Time `json:"created_at"`
}

// entry is a line at the top level of the page: a component, or a group with its members.
type entry struct {
	component
	members []component
}

// listComponents takes the latest list or, with none, those that incidents name.
func (c *converter) listComponents() (all []component) {
	if i := slices.IndexFunc(c.documents, func(d document) bool { return d.Components != nil }); i >= 0 {
		return c.documents[i].Components
	}
	c.At("", "").Remark("only the components that incidents name are here, with no groups; give summary.json too")
	listed := map[string]bool{}
	for _, i := range slices.Concat(c.incidents(), c.maintenances()) {
		for _, named := range i.Components {
			if !listed[named.ID] {
				all = append(all, named)
			}
			listed[named.ID] = true
		}
	}
	return all
}

func entriesOf(all []component) (entries []entry) {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b component) int { return cmp.Compare(a.Position, b.Position) })
	isGroup := map[string]bool{}
	members := map[string][]component{}
	for _, each := range all {
		isGroup[each.ID] = each.IsGroup
		members[each.GroupID] = append(members[each.GroupID], each)
	}
	for _, each := range all {
		if each.IsGroup {
			entries = append(entries, entry{each, members[each.ID]})
		} else if !isGroup[each.GroupID] {
			entries = append(entries, entry{component: each})
		}
	}
	return entries
}

func (c *converter) convertComponents() (specs []config.ComponentSpec) {
	c.components = c.listComponents()
	entries := entriesOf(c.components)
	merged := groupsToMerge(entries)
	names := importer.Names{}
	add := func(group string, shown component, members ...component) {
		if len(specs) == config.MaxComponents {
			c.At("", shown.Name).Drop("A component, since a page has room for %d.", config.MaxComponents)
			return
		}
		specs = append(specs, c.specOf(group, shown, names))
		for _, each := range append(members, shown) {
			c.shown[each.ID] = specs[len(specs)-1].Name
		}
	}
	for _, e := range entries {
		switch {
		case merged[e.ID]:
			c.At("", e.Name).Remark("a page has room for %d components, so this group is one", config.MaxComponents)
			add("", e.component, e.members...)
		case e.IsGroup:
			for _, member := range e.members {
				add(e.Name, member)
			}
		default:
			add("", e.component)
		}
	}
	return specs
}

// groupsToMerge picks the largest, until the rest fit on a page.
func groupsToMerge(entries []entry) map[string]bool {
	rows := 0
	for _, e := range entries {
		rows += max(1, len(e.members))
	}
	groups := xslices.Filter(entries, func(e entry) bool { return len(e.members) > 1 })
	slices.SortStableFunc(groups, func(a, b entry) int { return len(b.members) - len(a.members) })
	merged := map[string]bool{}
	for _, group := range groups {
		merged[group.ID] = rows > config.MaxComponents
		rows -= len(group.members) - 1
	}
	return merged
}

func (c *converter) specOf(group string, from component, names importer.Names) config.ComponentSpec {
	if from.OnlyShowIfDegraded {
		c.At("", from.Name).Remark("a component that was shown only in trouble is now always shown")
	}
	if states[from.Status] != "" {
		c.At("", from.Name).Remark("it was in trouble there, but is operational here unless an open incident names it")
	}
	name := importer.Key(from.Name)
	isNamesake := func(other component) bool { return other.Name == from.Name && other.ID != from.ID }
	if slices.ContainsFunc(c.components, isNamesake) {
		name = importer.Key(group + " " + name)
	}
	return config.ComponentSpec{
		Name:        names.Take(cmp.Or(name, from.ID)),
		Title:       importer.OneLine(from.Name, config.MaxTitle),
		Group:       importer.OneLine(group, config.MaxGroup),
		Description: importer.OneLine(from.Description, config.MaxDescription),
	}
}
