package statuspage

import (
	"net/url"
	"slices"

	"ajar/fleet/customer"
	"ajar/web/badge"
	"ajar/web/respcache"
)

// serviceBadges are the kinds of badge in the customers' view, with the message that names each.
var serviceBadges = []struct {
	name, noun string
	build      func(badge.Service) badge.Badge
}{
	{name: "status", noun: "page.status", build: badge.Service.Status},
	{name: "uptime", noun: "badge.uptime", build: badge.Service.Uptime},
}

// serviceFolders hold badges. Find returns nil for a name that the page does not have.
var serviceFolders = []struct {
	path string
	find func(*customerRenderer) *customer.Component
}{
	{path: pageBadges, find: (*customerRenderer).wholePage},
	{path: "badge/:component/", find: (*customerRenderer).namedComponent},
	{path: "badge/groups/:group/", find: (*customerRenderer).wholeGroup},
}

const pageBadges = "badge/"

func customerBadgeRoutes() []route {
	all := []route{{path: "badges", forCustomers: (*customerRenderer).badges, absolute: true}}
	for _, folder := range serviceFolders {
		for _, kind := range serviceBadges {
			for _, format := range badgeFormats {
				render := func(r *customerRenderer) (respcache.Content, error) {
					s := badge.Service{Page: r.Page, Component: folder.find(r), Window: *r.window}
					s.IsPage = folder.path == pageBadges
					if s.Component == nil {
						return respcache.Content{}, notFound("This page has no component or group of that name.")
					}
					return embeddable(format.mediaType, format.encode(kind.build(s))), nil
				}
				path := folder.path + kind.name + format.extension
				all = append(all, route{path: path, forCustomers: render, data: true, windowed: true})
			}
		}
	}
	return all
}

func (r *customerRenderer) wholePage() *customer.Component {
	all := customer.Group{Title: r.lang.SiteTitle(r.Site), Components: r.Components}
	whole := all.Whole()
	whole.State = r.State()
	return whole
}

func (r *customerRenderer) namedComponent() *customer.Component { return r.Component(r.params[0]) }

func (r *customerRenderer) wholeGroup() *customer.Component {
	i := slices.IndexFunc(r.Groups, func(g *customer.Group) bool { return g.Title == r.params[0] })
	if i < 0 || r.params[0] == "" {
		return nil
	}
	return r.Groups[i].Whole()
}

func (r *customerRenderer) badges() (respcache.Content, error) {
	return r.html(frame{title: r.text("badge.title"), section: "embed"}, customerBadges(r))
}

func groupBadges(g *customer.Group) string { return "badge/groups/" + url.PathEscape(g.Title) + "/" }

func componentBadges(c *customer.Component) string { return "badge/" + url.PathEscape(c.Name) + "/" }

// samples lists the badges in a folder. There is none for uptime unless one of the components is measured.
func (r *customerRenderer) samples(folder, title string, components ...*customer.Component) (samples []sample) {
	measured := slices.ContainsFunc(components, func(c *customer.Component) bool { return c.Measured })
	for _, kind := range serviceBadges {
		if measured || kind.name == "status" {
			samples = append(samples, newSample(r.base, folder+kind.name, "", r.labelled(title, r.text(kind.noun))))
		}
	}
	return samples
}
