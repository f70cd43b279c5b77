package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
	"ajar/web/statuspage"
	"ajar/web/view"
)

// visit is one request, and all that its page needs to know.
type visit struct {
	*server
	c   echo.Context
	ctx context.Context

	// user and orgs are set once signed in, and access and caller under an organisation's address.
	user   store.User
	orgs   []store.Membership
	access account.Access
	caller manage.Caller
	// org and parts are set for an organisation's pages.
	org   manage.Overview
	parts statuspage.Parts

	posted url.Values
	status int
	// problem is why the posted form was refused, until something has shown it.
	problem *refusal.Error
	// secret was just made, and is shown this once.
	secret *secret
}

type secret struct{ heading, advice, value string }

// screen is what the layout needs to know of a page.
type screen struct {
	title string
	// section is the path of the navigation link that the page belongs under.
	section string
	// tone colours the tab's icon.
	tone view.Tone
	// live pages keep themselves current.
	live bool
}

// display runs a page's handler, with the organisation as it is now.
func (v *visit) display(page handler) error {
	if v.access.Role > 0 {
		if err := v.readOrg(); err != nil {
			return err
		}
	}
	return page(v)
}

func (v *visit) readOrg() (err error) {
	v.org, err = v.caller.Overview(v.ctx)
	if err == nil {
		v.parts = statuspage.NewParts(v.org.Live, v.link("/"))
	}
	return err
}

// show draws the body first, so that the layout can show a problem that no form there took.
func (v *visit) show(s screen, body templ.Component) error {
	drawn, err := templ.ToGoHTML(context.Background(), body)
	if err != nil {
		return err
	}
	s.live = s.live && v.posted == nil
	page, err := templ.ToGoHTML(context.Background(), layout(v, s, v.takeNote(), templ.Raw(drawn)))
	if err != nil {
		return err
	}
	return v.c.HTML(v.status, string(page))
}

func (v *visit) redirect(to string) error { return v.c.Redirect(http.StatusSeeOther, to) }

// done leaves a note for the page that it leads to.
func (v *visit) done(to, note string) error {
	v.setCookie(noteCookie, url.QueryEscape(note), noteLife)
	return v.redirect(to)
}

func (v *visit) takeNote() string {
	note, _ := url.QueryUnescape(v.cookie(noteCookie)) // one that does not decode is not shown
	if note != "" {
		v.dropCookie(noteCookie)
	}
	return note
}

// app is the address of a path under /app, behind any prefix that a proxy adds.
func (v *visit) app(path string) string { return v.public.Path + "/app" + path }

func (v *visit) orgLink(slug string) string { return v.app("/o/" + slug) }

// link is the address of a path in the organisation.
func (v *visit) link(path string) string { return v.orgLink(v.access.Slug) + path }

func (v *visit) fleetLink(name, path string) string { return v.link("/fleets/" + name + path) }

// here is the address of this request, without its query.
func (v *visit) here() string { return v.public.Path + v.c.Request().URL.EscapedPath() }

func (v *visit) canEdit() bool { return v.access.Role >= store.Editor }

func (v *visit) isOwner() bool { return v.access.Role >= store.Owner }

// text is a posted field without the space around it, and with plain line ends.
func (v *visit) text(name string) string { return strings.TrimSpace(v.lines(name)) }

func (v *visit) lines(name string) string {
	return strings.ReplaceAll(v.posted.Get(name), "\r\n", "\n")
}

// words reads a list, whether it came from tick boxes or was typed with spaces or commas.
func (v *visit) words(name string) []string { return split(strings.Join(v.posted[name], " ")) }

// split also takes a list in brackets, as the file's messages suggest it.
func split(list string) []string {
	if inner, bracketed := strings.CutPrefix(list, "["); bracketed && strings.HasSuffix(inner, "]") {
		list = strings.TrimSuffix(inner, "]")
	}
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}
