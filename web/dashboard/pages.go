package dashboard

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"

	"ajar/aggregator/manage"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
	"ajar/web/view"
)

func visibility(p manage.Page) string {
	if p.Private {
		return "private"
	}
	return "public"
}

// pageLink stays on this site, where the session opens a private page, unless the page has a domain.
func (v *visit) pageLink(p manage.Page) string {
	if p.Proved && !p.Private && p.URL != "" {
		return p.URL
	}
	return v.public.Path + "/s/" + p.Slug + "/"
}

// pageAddress is the one to hand out.
func (v *visit) pageAddress(p manage.Page) string {
	own := v.public.String() + "/s/" + p.Slug + "/"
	if p.Private {
		return own
	}
	return cmp.Or(p.URL, own)
}

// pageShowing finds the first page that has an incident.
func (v *visit) pageShowing(i view.Incident) (manage.Page, bool) {
	for _, p := range v.org.Pages {
		if i.Fleet == 0 || i.Of != nil && (len(p.Fleets) == 0 || slices.Contains(p.Fleets, i.Of.Config.Name)) {
			return p, true
		}
	}
	return manage.Page{}, false
}

func (v *visit) page(slug string) (manage.Page, error) {
	if i := slices.IndexFunc(v.org.Pages, func(p manage.Page) bool { return p.Slug == slug }); i >= 0 {
		return v.org.Pages[i], nil
	}
	return manage.Page{}, refusal.NotFound("There is no such page.")
}

func showPages(v *visit) error {
	return v.show(screen{title: "Status pages", section: "/pages"}, pagesPage(v))
}

func showNewPage(v *visit) error {
	return v.show(screen{title: "Add a status page", section: "/pages"}, pageEditor(v, manage.Page{}))
}

func showPage(v *visit) error {
	p, err := v.page(v.c.Param("page"))
	if err != nil {
		return err
	}
	return v.show(screen{title: "Edit " + p.Site.Title, section: "/pages"}, pageEditor(v, p))
}

func addPage(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	var fresh manage.Page
	fresh.Slug = v.text("slug")
	if _, err := v.page(fresh.Slug); err == nil {
		return mistake("slug", "you have a page at that address already")
	}
	return v.putPage(fresh)
}

func savePage(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	p, err := v.page(v.c.Param("page"))
	if err != nil {
		return err
	}
	return v.putPage(p)
}

func (v *visit) putPage(p manage.Page) (err error) {
	edit := manage.PageEdit{KeepLogo: v.text("drop_logo") == "", Private: v.text("visibility") != "public", Domain: v.text("domain")}
	if edit.Fleets, err = v.chosenFleets(); err != nil {
		return err
	}
	if !p.FromFile {
		if edit.Site, err = v.postedSite(p); err != nil {
			return err
		}
	}
	if _, err := v.desk.PutPage(v.ctx, p.Slug, edit); err != nil {
		return err
	}
	return v.done(v.link("/pages/"+p.Slug), "The page is saved.")
}

func (v *visit) postedSite(p manage.Page) ([]byte, error) {
	site := fleetfile.SiteSpec{Title: v.text("title"), URL: p.Site.URL, Zone: v.text("zone"), Accent: v.text("accent"), HideAnalysis: v.text("analysis") == ""}
	if file, header, err := v.c.Request().FormFile("logo"); err == nil {
		defer file.Close()
		image, err := io.ReadAll(file)
		if err != nil {
			return nil, err
		}
		if base64.StdEncoding.EncodedLen(len(image)) > fleetfile.MaxSiteBytes {
			return nil, mistake("logo", "that image is too large; "+logoHint)
		}
		site.Logo = "data:" + header.Header.Get("Content-Type") + ";base64," + base64.StdEncoding.EncodeToString(image)
	}
	return json.Marshal(site)
}

func proveDomain(v *visit) error {
	if err := v.desk.ProveDomain(v.ctx, v.c.Param("page")); err != nil {
		return err
	}
	return v.done(v.link("/pages/"+v.c.Param("page")), "The domain is proved.")
}

func deletePage(v *visit) error {
	if err := v.desk.DeletePage(v.ctx, v.c.Param("page")); err != nil {
		return err
	}
	return v.done(v.link("/pages"), "The page is deleted.")
}
