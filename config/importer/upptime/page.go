package upptime

import (
	"bytes"
	"slices"
	"strings"

	"ajar/config"
	"ajar/config/importer"
)

var themes = map[string]string{"light": "light", "dark": "dark", "night": "dark", "ocean": "dark"}

func (c *converter) convertPage() {
	website := c.root.Get("status-website")
	site := config.SiteSpec{
		Title: importer.OneLine(plain(website.Get("name")), config.MaxTitle),
		Theme: themes[website.Get("theme").Value()],
	}
	for _, key := range []string{"introTitle", "introMessage"} {
		addIntro(&site, website.Get(key))
	}
	for _, link := range website.Get("navbar").List() {
		addLink(&site, link)
	}
	site.Components = c.components()
	c.Private = !c.wasPublished(website)
	importer.MakeLiteral(&site)
	c.File.SiteSpec = site
	passOverLook(website)
}

// plain is for text in which Upptime looks for no secret.
func plain(s setting) string {
	s.Cover()
	return s.Text
}

func addIntro(site *config.SiteSpec, s setting) {
	if strings.Contains(strings.ToLower(plain(s)), "upptime") {
		s.Drop("it speaks of Upptime")
		return
	}
	s.Amend(site, func(site *config.SiteSpec) { site.Intro = strings.TrimSpace(site.Intro + "\n\n" + s.Text) })
}

// addLink passes over those within the page, and the one to the repository.
func addLink(site *config.SiteSpec, link setting) {
	link.Cover()
	url := link.Get("href").Text
	if strings.Contains(url, ":") && !strings.Contains(url, "$OWNER") {
		link.Amend(site, func(site *config.SiteSpec) {
			site.Links = append(site.Links, config.LinkSpec{Title: link.Get("title").Text, URL: url})
		})
	}
}

func (c *converter) components() (components []config.ComponentSpec) {
	for _, s := range c.services {
		if len(components) == config.MaxComponents {
			c.At("", s.fleet).Drop("Its row on the page, which has room for %d.", config.MaxComponents)
			continue
		}
		components = append(components, config.ComponentSpec{Name: s.fleet, Title: s.title, Fleets: []string{s.fleet}})
	}
	return components
}

// wasPublished needs proof, since a private repository has no page unless it asks for one, and its files look the same.
func (c *converter) wasPublished(website setting) bool {
	listsBranch := func(refs importer.File) bool {
		data, _ := refs.Read() // what cannot be read proves nothing
		return bytes.Contains(data, []byte("/gh-pages\n"))
	}
	hasBranch := slices.ContainsFunc(c.input.Find(c.file, ".git/packed-refs"), listsBranch)
	if website.Get("publish").Flag(hasBranch) && !c.root.Get("skipGeneratingWebsite").Flag(false) {
		return true
	}
	c.At("", "").Remark("the page is private, since these files do not show that Upptime's was public; " +
		"if it was, add `publish: true` under `status-website`, and convert them again")
	return false
}

func passOverLook(website setting) {
	for _, key := range []string{"baseUrl", "apiBaseUrl", "userContentBaseUrl", "singleCommit"} {
		website.Get(key).Cover()
	}
	if cname := website.Get("cname"); cname.Given() {
		cname.Drop("once that name leads to Ajar, give it as the page's `url`")
	}
	for _, key := range []string{"logoUrl", "favicon", "faviconSvg"} {
		if image := website.Get(key); image.Given() {
			image.Drop("a page shows no image from another site; save it, and give its path as `logo` or `favicon`")
		}
	}
}
