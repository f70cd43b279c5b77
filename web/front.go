package web

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"ajar/account"
	"ajar/aggregator/publish"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/refusal"
	"ajar/store"
)

// publicPages has no private page, so that no route or spelling of a path can reach one.
type publicPages struct{ all *publish.Publisher }

func (p publicPages) Page(slug string) *snapshot.Page {
	if page := p.all.Page(slug); page != nil && !page.Private {
		return page
	}
	return nil
}

// front sends a request to a custom domain's page, to a private page if it is from a member, or to the rest.
type front struct {
	Options
	public, private http.Handler
}

// beside lists what is not part of the operator's page at /.
var beside = []string{"app", "api/v1", "probe", "ping", "healthz", "readyz", "subscription"}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/healthz" && r.URL.Path != "/readyz" && f.serveDomain(w, r) {
		return
	}
	if page := f.pageOf(r); page != nil && page.Private {
		member, err := f.isMember(r, page.Org)
		if err != nil {
			w.Header().Set("Retry-After", "10")
			http.Error(w, "This page is private, and Ajar cannot reach its database to tell who you are.", http.StatusServiceUnavailable)
			return
		}
		if member {
			f.private.ServeHTTP(privateWriter{w}, r)
			return
		}
	}
	f.public.ServeHTTP(w, r)
}

// serveDomain answers a request for a name that a tenant controls, and reports whether it was one.
// Nothing but the tenant's page is served there, and nothing at all once that has gone.
func (f *front) serveDomain(w http.ResponseWriter, r *http.Request) bool {
	host := hostName(r.Host)
	if slug, found := f.Publisher.PageAt(host); found {
		r.URL.Path = "/s/" + slug + r.URL.Path
		r.URL.RawPath = ""
		f.public.ServeHTTP(w, r)
		return true
	}
	if !f.Publisher.GivenUp(host) || f.isOwn(host) {
		return false
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Error(w, "There is no longer a status page at this address.", http.StatusNotFound)
	return true
}

func (f *front) isOwn(host string) bool {
	own, err := url.Parse(f.Accounts.URL)
	return err == nil && hostName(own.Host) == host
}

// isMember takes a member's session, or one of the organisation's API tokens.
func (f *front) isMember(r *http.Request, org fleet.OrgID) (bool, error) {
	memberships, err := f.memberships(r)
	if _, refused := refusal.Of(err); err != nil && !refused {
		return false, err
	}
	return slices.ContainsFunc(memberships, func(m store.Membership) bool { return m.Org == org }), nil
}

func (f *front) memberships(r *http.Request) ([]store.Membership, error) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
		access, err := f.Accounts.AsToken(ctx, token)
		return []store.Membership{access.Membership}, err
	}
	cookies := r.CookiesNamed(account.CookieName(f.Accounts.URL))
	if len(cookies) == 0 {
		return nil, nil
	}
	user, err := f.Accounts.User(ctx, cookies[0].Value)
	if err != nil {
		return nil, err
	}
	return f.Accounts.Orgs(ctx, user)
}

func hostName(host string) string {
	if strings.Contains(host, ":") {
		host, _, _ = net.SplitHostPort(host)
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// pageOf is the page that a request is for. It goes by the path as the router does,
// escapes and all, so that the two cannot disagree about whose page it is.
func (f *front) pageOf(r *http.Request) *snapshot.Page {
	path := r.URL.Path
	if r.URL.RawPath != "" {
		path = r.URL.RawPath
	}
	if rest, ok := strings.CutPrefix(path, "/s/"); ok {
		if slug, _, _ := strings.Cut(rest, "/"); slug != "" {
			return f.Publisher.Page(slug)
		}
		return nil
	}
	for _, name := range beside {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(path, "/"), name); ok && (rest == "" || rest[0] == '/') {
			return nil
		}
	}
	return f.Publisher.Page("")
}

// privateWriter keeps a response out of shared caches and other sites.
type privateWriter struct{ http.ResponseWriter }

func (w privateWriter) WriteHeader(status int) {
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Del("Access-Control-Allow-Origin")
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap is for http.ResponseController.
func (w privateWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
