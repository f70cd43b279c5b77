package dashboard

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"ajar/config"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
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

// pageDraft is a page in its editor. A new one has no slug yet.
type pageDraft struct {
	manage.Page
	version string
}

// newPageDraft is private, so that it is published only by choice.
func newPageDraft(slug string) pageDraft {
	return pageDraft{Page: manage.Page{Page: store.Page{Slug: slug, Private: true}}, version: manage.Absent}
}

// editedPage is the one that the address names. A form that was posted outlives its page.
func (v *visit) editedPage() (pageDraft, error) {
	p, err := v.page(v.c.Param("page"))
	if err != nil && v.posted.Has("version") {
		return newPageDraft(v.c.Param("page")), nil
	}
	return pageDraft{Page: p, version: p.Version()}, err
}

func showNewPage(v *visit) error {
	return v.show(screen{title: "Add a status page", section: "/pages"}, pageEditor(v, newPageDraft("")))
}

func showPage(v *visit) error {
	d, err := v.editedPage()
	if err != nil {
		return err
	}
	// Somebody who left a page's form at public has not chosen to publish what is now private.
	if d.Private && v.text("opened_as") == "public" {
		v.posted.Set("visibility", "private")
	}
	return v.show(screen{title: "Edit " + cmp.Or(d.Site.Title, d.Slug), section: "/pages"}, pageEditor(v, d))
}

func addPage(v *visit) error {
	err := v.putPage(v.caller.Expecting(manage.Absent), newPageDraft(v.text("slug")))
	if errors.Is(err, manage.ErrChanged) {
		return mistake("slug", "you have a page at that address already")
	}
	return err
}

func savePage(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	d, err := v.editedPage()
	if err != nil {
		return err
	}
	return v.putPage(v.guarded(), d)
}

func (v *visit) putPage(caller manage.Caller, d pageDraft) (err error) {
	edit := manage.PageEdit{KeepLogo: v.text("drop_logo") == "", Private: v.text("visibility") != "public", Domain: v.text("domain")}
	if !d.FromFile {
		edit.Site, err = v.postedSite(d.Page)
		if err != nil {
			return err
		}
	}
	edit.Fleets, err = v.chosenFleets()
	if err != nil {
		return err
	}
	if _, err := caller.PutPage(v.ctx, d.Slug, edit); err != nil {
		return err
	}
	if edit.Private {
		return v.done(v.link("/pages/"+d.Slug), "The page is saved. Only members can see it.")
	}
	return v.done(v.link("/pages/"+d.Slug), "The page is saved. Anybody can see it.")
}

func (v *visit) postedSite(p manage.Page) ([]byte, error) {
	logo, err := v.postedLogo()
	if err != nil {
		return nil, err
	}
	return json.Marshal(config.SiteSpec{
		Title: v.text("title"), URL: p.Site.URL, Zone: v.text("zone"), Accent: v.text("accent"),
		Logo: logo, HideAnalysis: v.text("analysis") == "",
	})
}

// postedLogo returns the upload as a data: URL. A browser does not fill in a file again,
// so a form that was refused carries it on in the field new_logo.
func (v *visit) postedLogo() (string, error) {
	file, header, err := v.c.Request().FormFile("logo")
	if err != nil {
		return v.text("new_logo"), nil // no file was chosen
	}
	defer file.Close()
	image, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	if base64.StdEncoding.EncodedLen(len(image)) > config.MaxSiteBytes {
		return "", mistake("logo", "that image is too large; "+logoHint)
	}
	logo := "data:" + header.Header.Get("Content-Type") + ";base64," + base64.StdEncoding.EncodeToString(image)
	v.posted.Set("new_logo", logo)
	return logo, nil
}

// pendingLogo is the upload of a form that was refused for some other reason.
func (f *form) pendingLogo() string {
	if f.refusal == nil || slices.ContainsFunc(f.mistakes, func(p config.Problem) bool { return p.Field == "logo" }) {
		return ""
	}
	return f.v.text("new_logo")
}

// privateFleets names those that no public page shows.
func (v *visit) privateFleets() []string {
	return only(v.fleetNames(nil), func(name string) bool { return len(v.org.PublicOn(name)) == 0 })
}

// pickedForPrivate names the fleets that another, private page has picked, and no public one shows.
func (v *visit) pickedForPrivate(except string) []string {
	return only(v.privateFleets(), func(name string) bool {
		return slices.ContainsFunc(v.org.Pages, func(p manage.Page) bool {
			return p.Slug != except && slices.Contains(p.Fleets, name)
		})
	})
}

func proveDomain(v *visit) error {
	if err := v.caller.ProveDomain(v.ctx, v.c.Param("page")); err != nil {
		return err
	}
	return v.done(v.link("/pages/"+v.c.Param("page")), "The domain is proved.")
}

func deletePage(v *visit) error {
	if err := v.caller.DeletePage(v.ctx, v.c.Param("page")); err != nil {
		return err
	}
	return v.done(v.link("/pages"), "The page is deleted.")
}
