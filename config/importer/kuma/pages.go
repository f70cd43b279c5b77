package kuma

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

type statusPage struct {
	ID                                                           number
	Slug, Title, Description, FooterText, Icon, Theme, CustomCSS string
	Password                                                     string
	Published                                                    flag
}

func (p *statusPage) isPublic() bool { return bool(p.Published) && p.Password == "" }

// section is what Kuma calls a page's group, which is a heading and no monitor.
type section struct {
	ID, StatusPageID, Weight number
	Name                     string
	Public                   flag
}

// convertPages makes the main page of the one that Kuma opened with, or else of the first that is public.
func (c *converter) convertPages() {
	names := importer.Names{}
	for _, m := range c.monitors {
		names[m.fleet] = true
	}
	if entry := slices.IndexFunc(c.pages, c.isEntry); entry > 0 {
		c.pages[0], c.pages[entry] = c.pages[entry], c.pages[0]
	}
	c.Private = true
	for _, page := range c.pages {
		c.convertPage(page, names)
	}
	if c.Private {
		c.at("").Remark("no status page was public, so none is here; members see every fleet in the dashboard")
	}
}

func (c *converter) isEntry(p *statusPage) bool { return c.settings.EntryPage == "statusPage-"+p.Slug }

func (c *converter) convertPage(page *statusPage, names importer.Names) {
	at := c.at(cmp.Or(page.Title, page.Slug))
	components := c.componentsOf(page, names)
	if len(components) == 0 {
		at.Drop("A status page with nothing left to show.")
		return
	}
	site := c.siteOf(page, at)
	site.Components = components
	c.convertIncidents(page, components)
	if page.isPublic() && c.Private {
		c.Private = false
		importer.MakeLiteral(&site)
		c.File.SiteSpec = site
	} else {
		slug := cmp.Or(importer.Key(page.Slug), "page")
		further := config.ImportedPage{Slug: slug, Public: page.isPublic(), Site: site}
		c.Imported.Pages = append(c.Imported.Pages, further)
	}
	if slices.ContainsFunc(c.domains, func(l *link) bool { return l.StatusPageID == page.ID }) {
		at.Drop("A page's own domains; add them to it in the dashboard.")
	}
}

// emptyStyle is what Kuma's editor starts with.
var emptyStyle = regexp.MustCompile(`^\s*(body\s*\{\s*\}\s*)?$`)

func (c *converter) siteOf(page *statusPage, at importer.Setting) config.SiteSpec {
	site := config.SiteSpec{Title: importer.OneLine(page.Title, config.MaxTitle)}
	if page.Theme == "light" || page.Theme == "dark" {
		site.Theme = page.Theme
	}
	at.Amend(&site, func(s *config.SiteSpec) { s.Zone = c.settings.ServerTimezone })
	for _, text := range slices.Concat([]string{page.Description}, c.noticesOf(page), []string{page.FooterText}) {
		at.Amend(&site, func(s *config.SiteSpec) { s.Intro = strings.TrimSpace(s.Intro + "\n\n" + text) })
	}
	at.Amend(&site, func(s *config.SiteSpec) { s.Logo = c.logoOf(page, at) })
	if !emptyStyle.MatchString(page.CustomCSS) {
		at.Drop("A page's CSS; `accent`, `logo` and `theme` set the look.")
	}
	return site
}

var uploadedLogo = regexp.MustCompile(`^/(upload/logo\d*\.png)`)

func (c *converter) logoOf(page *statusPage, at importer.Setting) config.Image {
	if page.Icon == "" || page.Icon == "/icon.svg" {
		return ""
	}
	if match := uploadedLogo.FindStringSubmatch(page.Icon); match != nil {
		for _, file := range c.input.Find(c.source, match[1]) {
			if data, err := file.Read(); err == nil {
				return config.Image("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
			}
		}
	}
	at.Drop("A page's logo, which is not among these files; Kuma keeps it in its upload folder.")
	return ""
}

func (c *converter) componentsOf(page *statusPage, names importer.Names) (components []config.ComponentSpec) {
	sections := xslices.Filter(c.sections, func(s *section) bool { return s.StatusPageID == page.ID && bool(s.Public) })
	slices.SortStableFunc(sections, func(a, b *section) int { return cmp.Compare(a.Weight, b.Weight) })
	onPage := importer.Names{}
	for _, s := range sections {
		links := xslices.Filter(c.shown, func(l *link) bool { return l.GroupID == s.ID && c.byID[l.MonitorID] != nil })
		slices.SortStableFunc(links, func(a, b *link) int { return cmp.Compare(a.Weight, b.Weight) })
		for _, l := range links {
			m := c.byID[l.MonitorID]
			if len(components) == config.MaxComponents {
				c.at(m.Name).Drop("Its row on a page, which has room for %d.", config.MaxComponents)
			} else if component, ok := c.componentOf(m, names); ok {
				component.Name = onPage.Take(component.Name)
				component.Group = importer.OneLine(s.Name, config.MaxGroup)
				components = append(components, component)
			}
			if l.SendURL {
				c.at(m.Name).Drop("The link from a page's row to its URL.")
			}
		}
	}
	return components
}

// componentOf makes none that would look well while something that is left out is down.
func (c *converter) componentOf(m *monitor, names importer.Names) (component config.ComponentSpec, ok bool) {
	maxFleets := config.MaxComponentFleets
	fleets := xslices.Map(m.members(), func(member *monitor) string { return member.fleet })
	switch {
	case m.Type == "manual":
		fleets = nil
		c.at(m.Name).Remark("a manual monitor is a component that incidents alone set; open one if it is down now")
	case m.Type == "group" && (len(fleets) == 0 || len(fleets) > maxFleets || slices.Contains(fleets, "")):
		c.at(m.Name).Drop("A group's row on a page, which needs 1 to %d members, all of them checked here.", maxFleets)
		return component, false
	case slices.Contains(fleets, ""):
		return component, false
	}
	m.component = cmp.Or(m.component, m.fleet)
	if m.component == "" {
		m.component = names.Take(m.key())
	}
	title := importer.OneLine(m.Name, config.MaxTitle)
	return config.ComponentSpec{Name: m.component, Title: title, Fleets: fleets}, true
}
