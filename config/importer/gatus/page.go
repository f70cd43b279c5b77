package gatus

import (
	"cmp"
	"slices"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/printable"
	"ajar/internal/xslices"
)

func (c *converter) convertPage() {
	ui := c.root.In("ui")
	for _, key := range []string{"title", "dashboard-heading", "header"} {
		c.setOnPage(ui.Get(key), func(site *config.SiteSpec, text string) { site.Title = text })
	}
	for _, key := range []string{"description", "dashboard-subheading"} {
		c.setOnPage(ui.Get(key), func(site *config.SiteSpec, text string) { site.Intro = text })
	}
	c.setOnPage(ui.Get("dark-mode"), func(site *config.SiteSpec, _ string) {
		site.Theme = "light"
		if ui.Get("dark-mode").Flag(true) {
			site.Theme = "dark"
		}
	})
	c.addLink("Home", ui.Get("link"))
	for _, button := range ui.List("buttons") {
		c.addLink(button.Get("name").Value(), button.Get("link"))
	}
	if logo := ui.Get("logo"); logo.Given() {
		logo.Drop("a page shows no image from another site; save it, and give its path as `logo`")
	}
	for _, security := range xslices.Filter(c.root.In("security"), setting.Given) {
		c.Private = true
		security.Drop("nothing is public, and members see it all after signing in to Ajar")
	}
	c.File.Components = c.components()
}

// setOnPage makes one change to the page, if the setting is given and the page would still load.
func (c *converter) setOnPage(s setting, change func(site *config.SiteSpec, text string)) {
	if !s.Given() {
		return
	}
	site := c.File.SiteSpec
	change(&site, s.Value())
	if err := importer.SiteMistake(site); err != nil {
		s.Drop("%v", err)
		return
	}
	c.File.SiteSpec = site
}

func (c *converter) addLink(title string, link setting) {
	c.setOnPage(link, func(site *config.SiteSpec, url string) {
		site.Links = append(site.Links, config.LinkSpec{Title: title, URL: url})
	})
}

// hidesAddress reports whether an endpoint may be shown only through a component, which has no address.
func hidesAddress(endpoint setting) bool {
	isSet := func(key string) bool {
		option := endpoint.Get("ui").Get(key)
		return importer.HasVariable(option.Value()) || option.Flag(false)
	}
	return slices.ContainsFunc([]string{"hide-hostname", "hide-url", "hide-port"}, isSet)
}

// components shows each endpoint under its group.
func (c *converter) components() []config.ComponentSpec {
	shown := xslices.Filter(c.services, func(s service) bool { return !s.paused })
	if len(shown) > config.MaxComponents {
		return c.groupComponents(shown)
	}
	return xslices.Map(shown, func(s service) config.ComponentSpec {
		return config.ComponentSpec{
			Name:   s.fleet,
			Title:  printable.Line(s.name, config.MaxTitle),
			Group:  printable.Line(s.group, config.MaxGroup),
			Fleets: []string{s.fleet},
		}
	})
}

// groupComponents makes a component of each group.
func (c *converter) groupComponents(shown []service) (components []config.ComponentSpec) {
	c.At("", "").Remark("a page has up to %d components, so each group is one", config.MaxComponents)
	var groups []string
	fleets := map[string][]string{}
	for _, s := range shown {
		group := printable.Line(cmp.Or(s.group, "Other"), config.MaxTitle)
		if fleets[group] == nil {
			groups = append(groups, group)
		}
		fleets[group] = append(fleets[group], s.fleet)
	}
	names := importer.Names{}
	for _, group := range groups {
		for some := range slices.Chunk(fleets[group], config.MaxComponentFleets) {
			if len(components) == config.MaxComponents {
				c.At("", group).Drop("the page has no room for the group, whose fleets are checked all the same")
				break
			}
			components = append(components, config.ComponentSpec{Name: names.Take(group), Title: group, Fleets: some})
		}
	}
	return components
}
