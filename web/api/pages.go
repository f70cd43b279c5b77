package api

import (
	"cmp"
	"context"
	"encoding/json"

	"ajar/config"
	"ajar/internal/refusal"
	"ajar/manage"
)

func (r routes) pages() {
	answer(r, operation("list-pages", "GET /pages", "List the status pages"), caller.listPages)
	add(r, operation("get-page", "GET /pages/{slug}", "Read a status page's settings"), caller.getPage)
	add(r, taking(config.MaxSiteBytes, operation("put-page", "PUT /pages/{slug}", "Add or replace a status page")), caller.putPage)
	documentCreation(r, "/pages/{slug}")
	act(r, operation("delete-page", "DELETE /pages/{slug}", "Remove a status page and its subscribers"), caller.deletePage)
	add(r, operation("prove-domain", "POST /pages/{slug}/prove", "Look for the TXT record that proves a page's domain"), caller.proveDomain)
}

// Page is a status page's settings. What GET gives can be PUT back.
type Page struct {
	Site    *config.SiteSpec `json:"site,omitempty" doc:"Its title and look. With none, they stay as they are."`
	Fleets  []string         `json:"fleets,omitempty" maxItems:"1000" doc:"The fleets to show. With none, all of them."`
	Private bool             `json:"private" doc:"It has no default, so that no page is made public by an oversight."`
	Domain  string           `json:"domain,omitempty" doc:"The page's own domain, which has to be proved."`
	Version string           `json:"version,omitempty" doc:"The version that was read. A PUT that has it is refused with 409 if the page has changed since."`

	Slug     string `json:"slug" readOnly:"true"`
	URL      string `json:"url,omitempty" readOnly:"true"`
	Main     bool   `json:"main" readOnly:"true" doc:"The main page cannot be deleted."`
	FromFile bool   `json:"from_file" readOnly:"true" doc:"The operator's file sets its site, so a PUT must leave that out."`
	Proof    *Proof `json:"proof,omitempty" readOnly:"true"`
}

// Proof is the TXT record that proves a domain.
type Proof struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Proved bool   `json:"proved"`
}

// PublicPage is a page that anybody can see.
type PublicPage struct {
	Slug string `json:"slug"`
	URL  string `json:"url,omitempty"`
}

func publicOn(o manage.Overview, fleet string) []PublicPage {
	return each(o.PublicOn(fleet), func(p manage.Page) PublicPage { return PublicPage{Slug: p.Slug, URL: p.URL} })
}

func showPage(p manage.Page) Page {
	page := Page{
		Site: new(config.DescribeSite(p.Site)), Fleets: p.Fleets, Private: p.Private, Domain: p.Domain, Version: p.Version(),
		Slug: p.Slug, URL: p.URL, Main: p.Main, FromFile: p.FromFile,
	}
	if p.Domain != "" {
		page.Proof = &Proof{Proved: p.Proved}
		page.Proof.Name, page.Proof.Value = p.ProofRecord()
	}
	return page
}

func (c caller) listPages(ctx context.Context, in *Paging) (List[Page], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Page]{}, err
	}
	return pageOf(in, o.Pages, func(p manage.Page) string { return p.Slug }, showPage)
}

type bySlug struct {
	Slug string `path:"slug"`
}

func (c caller) getPage(ctx context.Context, in *bySlug) (*versioned[Page], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return nil, err
	}
	for _, page := range o.Pages {
		if page.Slug == in.Slug {
			return withVersion(page.Version(), showPage(page)), nil
		}
	}
	return nil, refusal.NotFound("There is no such page.")
}

type pageInput struct {
	Slug string `path:"slug"`
	Precondition
	Body Page
}

func (c caller) putPage(ctx context.Context, in *pageInput) (*put[Page], error) {
	edit := manage.PageEdit{Fleets: in.Body.Fleets, Private: in.Body.Private, Domain: in.Body.Domain}
	if in.Body.Site != nil {
		edit.Site, _ = json.Marshal(in.Body.Site) // it has just come from JSON
	}
	var added bool
	err := in.on(c.Caller, func(d manage.Caller) (err error) {
		if in.guardedByBody() {
			d = d.Expecting(in.Body.Version)
		}
		added, err = d.PutPage(ctx, in.Slug, edit)
		return err
	})
	if err != nil {
		return nil, err
	}
	page, err := c.getPage(ctx, &bySlug{in.Slug})
	return putting(added, page, err)
}

// guardedByBody reports whether the body's version counts. That of a copy of another page does not.
func (in *pageInput) guardedByBody() bool {
	ownVersion := in.Body.Version != "" && cmp.Or(in.Body.Slug, in.Slug) == in.Slug
	return ownVersion && len(in.versions()) == 0
}

type pageDeletion struct {
	Slug string `path:"slug"`
	Precondition
}

func (c caller) deletePage(ctx context.Context, in *pageDeletion) error {
	return in.on(c.Caller, func(d manage.Caller) error { return d.DeletePage(ctx, in.Slug) })
}

func (c caller) proveDomain(ctx context.Context, in *bySlug) (*versioned[Page], error) {
	if err := c.ProveDomain(ctx, in.Slug); err != nil {
		return nil, err
	}
	page, err := c.getPage(ctx, in)
	return page, readingBack(err)
}
