package manage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/prober"
	"ajar/store"
)

// MaxPages is how many status pages an organisation may have.
const MaxPages = 10

// Page is a status page and where it is.
type Page struct {
	store.Page
	// URL is empty when the installation's public address is not known; the page is at /s/SLUG/ all the same.
	URL string
	// Main pages have the organisation's slug, and cannot be deleted.
	Main bool
}

// Version is for Caller.Expecting.
func (p Page) Version() string { return pageVersion(p.Page) }

func pageVersion(p store.Page) string {
	settings, _ := json.Marshal(p) // a page holds nothing that JSON cannot
	return versionOf(append(settings, p.Slug...))
}

// ProofRecord is the TXT record that proves the page's domain.
func (p Page) ProofRecord() (name, value string) { return "_ajar." + p.Domain, "ajar-page=" + p.Proof }

// PageEdit is what a member sets of a page.
type PageEdit struct {
	// Site is the page's title and look. Nil leaves them as they are.
	Site *config.SiteSpec
	// Fleets names those to show. Empty means all, also those added later.
	Fleets  []string
	Private bool
	// ShowDoors lets a public page lose its last component, and so show its fleets and their hosts.
	ShowDoors bool
	// Domain is the page's own, or empty. A new one has to be proved.
	Domain string
}

func findPage(setup *store.Setup, slug string) int {
	return slices.IndexFunc(setup.Pages, func(p store.Page) bool { return p.Slug == slug })
}

var errNoPage = refusal.NotFound("There is no such page.")

// PutPage adds or changes a page, and reports whether it is new.
func (c Caller) PutPage(ctx context.Context, slug string, edit PageEdit) (added bool, err error) {
	if err := c.need(store.Editor); err != nil {
		return false, err
	}
	var site fleet.Site
	if edit.Site != nil {
		site, err = c.compileSite(ctx, slug, *edit.Site)
		if err != nil {
			return false, err
		}
	}
	edit.Domain, err = c.checkDomain(edit.Domain)
	if err != nil {
		return false, err
	}
	err = c.edit(ctx, store.Editor, "page.save", edit.subject(slug), func(setup *store.Setup) error {
		i := findPage(setup, slug)
		added = i < 0
		version := Absent
		if added {
			if err := checkNotMoved(setup.Pages, slug); err != nil {
				return err
			}
			i = len(setup.Pages)
			setup.Pages = append(setup.Pages, store.Page{Slug: slug, Site: fleet.Site{Title: setup.Name}})
		} else {
			version = pageVersion(setup.Pages[i])
		}
		if err := c.checkVersion("the page "+slug, version); err != nil {
			return err
		}
		if len(setup.Pages) > MaxPages {
			return refusal.Forbidden("An organisation has at most %d pages.", MaxPages)
		}
		named := slices.Concat(setup.Pages[i].Fleets, setup.Pages[i].Site.ComponentFleets())
		for _, name := range slices.Concat(edit.Fleets, site.ComponentFleets()) {
			if setup.Find(name) < 0 && !slices.Contains(named, name) {
				return refusal.Invalid("There is no fleet %.80q to show.", name)
			}
		}
		return edit.applyTo(&setup.Pages[i], site)
	})
	return added, err
}

// subject tells the audit log which view the page was given.
func (edit PageEdit) subject(slug string) string {
	switch {
	case edit.Site != nil && len(edit.Site.Components) > 0:
		return slug + ", with " + fleet.Count(len(edit.Site.Components), "component")
	case edit.ShowDoors:
		return slug + ", as the doors' view"
	}
	return slug
}

func (edit PageEdit) applyTo(page *store.Page, site fleet.Site) error {
	before := *page
	if edit.Site != nil {
		if page.FromFile {
			return readOnly("This page's title and look")
		}
		page.Scopes = scopesAfter(*page, site)
		page.Site = site
	}
	if edit.Domain != page.Domain {
		page.Domain = edit.Domain
		page.Proof = strings.ToLower(rand.Text())
		page.Proved = false
	}
	page.Fleets = xslices.Set(edit.Fleets)
	page.Private = edit.Private
	if edit.ShowDoors {
		return nil
	}
	return keepFleetsHidden(before, *page, "Keep a component, make the page private, or confirm with show_doors.")
}

func (c Caller) checkDomain(domain string) (string, error) {
	domain = strings.TrimSpace(domain)
	if domain == "" {
		return "", nil
	}
	name, err := fleet.ASCIIName(domain)
	if err != nil || fleet.IsAddress(name) || !strings.Contains(name, ".") {
		return "", refusal.Invalid("%.80q is not a domain. Write it like status.example.com.", domain)
	}
	if own, err := url.Parse(c.Live.URL); err == nil && strings.EqualFold(own.Hostname(), name) {
		return "", refusal.Invalid("%s is the address of Ajar itself.", name)
	}
	return name, nil
}

// DeletePage removes a page, and its subscribers.
func (c Caller) DeletePage(ctx context.Context, slug string) error {
	return c.edit(ctx, store.Editor, "page.delete", slug, func(setup *store.Setup) error {
		switch i := findPage(setup, slug); {
		case i < 0:
			return errNoPage
		case i == 0:
			return refusal.Conflict("The main page cannot be deleted, but it can be made private.")
		default:
			version := pageVersion(setup.Pages[i])
			setup.Pages = slices.Delete(setup.Pages, i, i+1)
			return c.checkVersion("the page "+slug, version)
		}
	})
}

// ProveDomain looks for the page's ProofRecord, and serves the page at its domain if it is there.
func (c Caller) ProveDomain(ctx context.Context, slug string) error {
	if err := c.allowOutbound(); err != nil {
		return err
	}
	org, err := c.Store.Org(ctx, c.Org)
	if err != nil {
		return err
	}
	i := findPage(&store.Setup{Org: org}, slug)
	if i < 0 {
		return errNoPage
	}
	page := org.Pages[i]
	if err := c.findProof(ctx, Page{Page: page}); err != nil {
		return err
	}
	return c.edit(ctx, store.Editor, "domain.prove", page.Domain, func(setup *store.Setup) error {
		for i := range setup.Pages {
			if p := &setup.Pages[i]; p.Domain == page.Domain {
				p.Proved = p.Proof == page.Proof
			}
		}
		return nil
	})
}

func (c Caller) findProof(ctx context.Context, page Page) error {
	if page.Domain == "" {
		return refusal.Invalid("The page has no domain of its own to prove.")
	}
	name, value := page.ProofRecord()
	// Asking the domain's own providers finds a new record at once, whatever resolvers have cached.
	question := &fleet.Fleet{Name: "proof", Interval: 9 * time.Second, Timeout: 3 * time.Second, Need: 1,
		Targets: []fleet.Target{{URL: "dns:" + name + "?type=TXT", Expect: []string{value}}}}
	ctx, cancel := context.WithTimeout(ctx, question.Interval)
	defer cancel()
	findings, _ := c.Prober.Probe(ctx, prober.Job{Key: "proof " + page.Slug, Fleet: question, Org: c.Org})
	if !slices.ContainsFunc(findings.Doors, func(r fleet.DoorResult) bool { return r.State == fleet.Open }) {
		return refusal.Invalid("%s should have one TXT record, %q. What Ajar found: %s",
			name, value, findings.Doors[0].Detail)
	}
	return nil
}
