package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// The two views that a page's form offers.
const (
	customersView = "customers"
	doorsView     = "doors"
)

// changeButton names the buttons that add, move and remove rows. They bring the form back, and save nothing.
const changeButton = "change"

// maxRows bounds the work that one form makes. It is above the limits of a page, which have their own message.
const maxRows = 250

// pageRows are the lists of a page's form.
type pageRows struct {
	components []config.ComponentSpec
	links      []config.LinkSpec
	// focus names the field or the button that the last change leaves the keyboard on.
	focus string
}

func componentField(i int, key string) string { return fmt.Sprintf("components[%d].%s", i, key) }

func linkField(i int, key string) string { return fmt.Sprintf("links[%d].%s", i, key) }

func (r *request) postedRows() (rows pageRows) {
	for i := 0; i < maxRows && r.posted.Has(componentField(i, "title")); i++ {
		rows.components = append(rows.components, config.ComponentSpec{
			Name:        r.text(componentField(i, "name")),
			Title:       r.text(componentField(i, "title")),
			Group:       r.text(componentField(i, "group")),
			Description: r.text(componentField(i, "description")),
			Fleets:      r.words(componentField(i, "fleets")),
			Need:        r.text(componentField(i, "need")),
		})
	}
	for i := 0; i < maxRows && r.posted.Has(linkField(i, "title")); i++ {
		link := config.LinkSpec{Title: r.text(linkField(i, "title")), URL: r.text(linkField(i, "url"))}
		rows.links = append(rows.links, link)
	}
	return rows
}

// filled leaves out the rows in which nothing was typed.
func (rows pageRows) filled() pageRows {
	return pageRows{
		components: fleet.Without(rows.components, func(c config.ComponentSpec) bool {
			return c.Name+c.Title+c.Description == "" && len(c.Fleets) == 0
		}),
		links: fleet.Without(rows.links, func(l config.LinkSpec) bool { return l == config.LinkSpec{} }),
	}
}

// rows are those that the form shows. After a refusal they are numbered as its problems are.
func (f *form) rows(stored fleet.Site) pageRows {
	switch {
	case !f.resent:
		spec := config.DescribeSite(stored)
		return pageRows{components: spec.Components, links: spec.Links}
	case f.refusal != nil:
		return f.req.postedRows().filled()
	}
	return f.req.changedRows()
}

// changedRows applies the button that was pressed, whose value is a verb and perhaps a row's number.
func (r *request) changedRows() pageRows {
	rows := r.postedRows()
	verb, number, _ := strings.Cut(r.text(changeButton), " ")
	i, _ := strconv.Atoi(number) // without one, it is the first row or none
	hasComponent := 0 <= i && i < len(rows.components)
	switch {
	case verb == "add":
		rows.addComponent()
	case verb == "add-fleets":
		rows = rows.filled()
		rows.focus = componentField(len(rows.components), "title")
		rows.components = append(rows.components, r.componentsForRest(rows.components)...)
	case verb == "up" && hasComponent:
		rows.move(i, max(i-1, 0), verb)
	case verb == "down" && hasComponent:
		rows.move(i, min(i+1, len(rows.components)-1), verb)
	case verb == "remove" && hasComponent:
		rows.components = slices.Delete(rows.components, i, i+1)
		rows.focus = componentField(min(i, len(rows.components)-1), "title")
	case verb == "add-link":
		rows.focus = linkField(len(rows.links), "title")
		rows.links = append(rows.links, config.LinkSpec{})
	case verb == "remove-link" && 0 <= i && i < len(rows.links):
		rows.links = slices.Delete(rows.links, i, i+1)
		rows.focus = "add-link"
	}
	return rows
}

// addComponent continues the last group.
func (rows *pageRows) addComponent() {
	var added config.ComponentSpec
	if count := len(rows.components); count > 0 {
		added.Group = rows.components[count-1].Group
	}
	rows.focus = componentField(len(rows.components), "title")
	rows.components = append(rows.components, added)
}

func (rows *pageRows) move(from, to int, verb string) {
	rows.components[from], rows.components[to] = rows.components[to], rows.components[from]
	rows.focus = rowButton(verb, to)
}

func rowButton(verb string, i int) string { return verb + " " + strconv.Itoa(i) }

// componentsForRest proposes one for each public fleet that is in none. Its description is for members, and stays out.
func (r *request) componentsForRest(components []config.ComponentSpec) (proposed []config.ComponentSpec) {
	used := map[string]bool{}
	for _, c := range components {
		for _, name := range c.Fleets {
			used[name] = true
		}
	}
	for _, f := range r.org.Fleets {
		if !used[f.Config.Name] && !f.Config.Private && len(components)+len(proposed) < config.MaxComponents {
			proposed = append(proposed, config.ComponentSpec{Title: titleOf(f.Config), Fleets: []string{f.Config.Name}})
		}
	}
	return proposed
}

// named gives each component that has no name one from its title, which is public anyway.
func named(components []config.ComponentSpec) []config.ComponentSpec {
	components = slices.Clone(components)
	taken := importer.Names{}
	for _, c := range components {
		taken[strings.ToLower(c.Name)] = true
	}
	for i, c := range components {
		if c.Name == "" && c.Title != "" {
			components[i].Name = taken.Take(cmp.Or(importer.Key(c.Title), "component"))
		}
	}
	return components
}

// componentSummary says what decides a component's state.
func componentSummary(c config.ComponentSpec) string {
	switch {
	case len(c.Fleets) == 0:
		return "No fleet: incidents alone set it"
	case len(c.Fleets) > 1 && c.Need == config.NeedAny:
		return "Any of " + strings.Join(c.Fleets, ", ")
	}
	return "From " + strings.Join(c.Fleets, ", ")
}

// lostFleets names those of a page's components that have gone with the operator's file.
func (r *request) lostFleets(site fleet.Site) []string {
	names := r.fleetNames(site.ComponentFleets())
	return names[:len(names)-len(r.org.Fleets)]
}
