package importer

import (
	"reflect"
	"slices"
	"strings"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
)

// hideAll keeps everything off the page of a fleet file, which is public. A component would show its fleets there,
// so the components get a private page of their own.
func (c *Conversion) hideAll() {
	for _, section := range []config.Map[config.Spec]{c.File.Fleets, c.File.Timers} {
		for i := range section {
			section[i].Value.Public = new(false)
		}
	}
	if len(c.File.Components) == 0 {
		return
	}
	page := config.ImportedPage{Slug: "private", Site: c.plainSite(c.File.SiteSpec)}
	c.Imported.Pages = append(c.Imported.Pages, page)
	c.File.SiteSpec = config.SiteSpec{}
	// An incident that names nothing would show on every page.
	all := xslices.Map(page.Site.Components, func(component config.ComponentSpec) string { return component.Name })
	for i, incident := range c.Imported.Incidents {
		if len(incident.Fleets)+len(incident.Components) == 0 {
			c.Imported.Incidents[i].Components = all
		}
	}
}

// plainSite turns a fleet file's settings into an imported page's, which have no variables or escapes.
func (c *Conversion) plainSite(site config.SiteSpec) config.SiteSpec {
	if names := variablesOf(site); len(names) > 0 {
		c.At("", "").Drop("The private page's texts and links that use %s; set them in the dashboard.",
			fleet.List(names))
	}
	replaceTexts(reflect.ValueOf(&site).Elem(), func(text string) string {
		if HasVariable(strings.ReplaceAll(text, "$${", "")) {
			return ""
		}
		return strings.ReplaceAll(text, "$${", "${")
	})
	site.Links = slices.DeleteFunc(site.Links, func(l config.LinkSpec) bool { return l.Title == "" || l.URL == "" })
	return site
}
