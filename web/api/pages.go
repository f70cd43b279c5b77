package api

import (
	"cmp"
	"context"

	"ajar/client"
	"ajar/config"
	"ajar/internal/refusal"
	"ajar/manage"
)

func (r routes) pages() {
	registerBody(r, "list-pages", "GET /pages", caller.listPages,
		"List the status pages")
	register(r, "get-page", "GET /pages/{slug}", caller.getPage,
		"Read a status page's settings")
	register(r, "put-page", "PUT /pages/{slug}", caller.putPage,
		"Add or replace a status page", maxBody(config.MaxSiteBytes))
	documentCreation(r, "/pages/{slug}")
	registerAction(r, "delete-page", "DELETE /pages/{slug}", caller.deletePage,
		"Remove a status page and its subscribers")
	register(r, "prove-domain", "POST /pages/{slug}/prove", caller.proveDomain,
		"Look for the TXT record that proves a page's domain")
}

func showPublicPage(p manage.Page) client.PublicPage {
	return client.PublicPage{Slug: p.Slug, URL: p.URL}
}

func showPage(p manage.Page) client.Page {
	page := client.Page{
		Site:     new(config.DescribeSite(p.Site)),
		Fleets:   p.Fleets,
		Private:  p.Private,
		Domain:   p.Domain,
		Version:  p.Version(),
		Slug:     p.Slug,
		URL:      p.URL,
		Main:     p.Main,
		FromFile: p.FromFile,
	}
	if p.Domain != "" {
		name, value := p.ProofRecord()
		page.Proof = &client.Proof{Name: name, Value: value, Proved: p.Proved}
	}
	return page
}

func (c caller) listPages(ctx context.Context, in *Paging) (client.List[client.Page], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return client.List[client.Page]{}, err
	}
	return pageOf(in, o.Pages, func(p manage.Page) string { return p.Slug }, showPage)
}

type bySlug struct {
	Slug string `path:"slug"`
}

func (c caller) getPage(ctx context.Context, in *bySlug) (*versioned[client.Page], error) {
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
	Body client.Page
}

func (c caller) putPage(ctx context.Context, in *pageInput) (*putResponse[client.Page], error) {
	edit := manage.PageEdit{Site: in.Body.Site, Fleets: in.Body.Fleets, Private: in.Body.Private, Domain: in.Body.Domain}
	if in.hasBodyVersion() {
		c.Caller = c.Expecting(in.Body.Version)
	}
	added, err := c.PutPage(ctx, in.Slug, edit)
	if err != nil {
		return nil, err
	}
	page, err := c.getPage(ctx, &bySlug{Slug: in.Slug})
	return newPutResponse(added, page, err)
}

// hasBodyVersion reports whether the body's version counts. That of a copy of another page does not.
func (in *pageInput) hasBodyVersion() bool {
	ownVersion := in.Body.Version != "" && cmp.Or(in.Body.Slug, in.Slug) == in.Slug
	return ownVersion && len(in.versions()) == 0
}

type pageDeletion struct {
	Slug string `path:"slug"`
	Precondition
}

func (c caller) deletePage(ctx context.Context, in *pageDeletion) error {
	return c.DeletePage(ctx, in.Slug)
}

func (c caller) proveDomain(ctx context.Context, in *bySlug) (*versioned[client.Page], error) {
	if err := c.ProveDomain(ctx, in.Slug); err != nil {
		return nil, err
	}
	page, err := c.getPage(ctx, in)
	if err != nil {
		return nil, errReadBack
	}
	return page, nil
}
