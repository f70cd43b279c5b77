package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/client"
	"ajar/config"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
	"ajar/web/statuspage"
	"ajar/web/view"
)

// request is one HTTP request, with all that its page needs to know.
type request struct {
	echo.Context
	*server
	// ctx is the request's context, limited to requestTimeout.
	ctx context.Context

	// session is the browser's, which may still wait for its second factor.
	session account.Session
	// user and orgs are set once signed in, and access and caller under an organisation's address.
	user   store.User
	orgs   []store.Membership
	access account.Access
	caller manage.Caller
	// org, parts and mutes are set for an organisation's pages.
	org   manage.Overview
	parts statuspage.Parts
	mutes []store.Mute

	posted url.Values
	// files are what was chosen in each file field, under its name.
	files map[string]chosenFiles
	// upload has them whole, on a route that takes large ones.
	upload *manage.Upload
	status int
	// problem is why the posted form was refused, until something has shown it.
	problem *refusal.Error
	// again shows the posted form as it was typed, and trial is what came of trying it.
	again bool
	trial *client.Trial
	// preview is the HTML of the posted update.
	preview string
	// secret was just made, and is shown this once.
	secret *secret
}

// secret is a token, link or key that is shown only once.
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
	// livePart is the id of the only element that they refresh, which leaves a form or a secret alone.
	livePart string
}

// runPage runs a page's handler, after reading the organisation afresh.
func (r *request) runPage(page handler) error {
	if r.access.Role > 0 {
		if err := r.readOrg(); err != nil {
			return err
		}
		if address := r.movedTo(); address != "" {
			return r.redirect(address)
		}
	}
	return page(r)
}

func (r *request) readOrg() (err error) {
	r.org, err = r.caller.Overview(r.ctx)
	if err == nil {
		r.parts = statuspage.NewParts(r.org.Live, r.link("/"))
		r.mutes, err = r.caller.Mutes(r.ctx)
	}
	return err
}

// show draws the body first, so that the layout can show a problem that no form there took.
func (r *request) show(s screen, body templ.Component) error {
	html, err := templ.ToGoHTML(context.Background(), body)
	if err != nil {
		return err
	}
	s.live = s.live && (r.posted == nil || s.livePart != "" && r.here() == r.link(s.section))
	page, err := templ.ToGoHTML(context.Background(), layout(r, s, r.takeFlash(), templ.Raw(html)))
	if err != nil {
		return err
	}
	return r.HTML(r.status, string(page))
}

func (r *request) redirect(to string) error { return r.Redirect(http.StatusSeeOther, to) }

// flash redirects, with a message that the next page shows once.
func (r *request) flash(to, message string) error {
	r.setCookie(flashCookie, url.QueryEscape(message), flashTTL)
	return r.redirect(to)
}

// warningMark starts a flashed message that is no good news.
const warningMark = "!"

func (r *request) flashWarning(to, message string) error { return r.flash(to, warningMark+message) }

// flashed is a message from the request before.
type flashed struct {
	text string
	tone view.Tone
}

func (r *request) takeFlash() flashed {
	text, _ := url.QueryUnescape(r.cookie(flashCookie)) // one that does not decode is not shown
	if text != "" {
		r.dropCookie(flashCookie)
	}
	if warning, isWarning := strings.CutPrefix(text, warningMark); isWarning {
		return flashed{text: warning, tone: view.Degraded}
	}
	return flashed{text: text, tone: view.Up}
}

// app is the address of a path under /app, behind any prefix that a proxy adds.
func (r *request) app(path string) string { return r.public.Path + "/app" + path }

func (r *request) orgLink(slug string) string { return r.app("/o/" + slug) }

// link is the address of a path in the organisation.
func (r *request) link(path string) string { return r.orgLink(r.access.Slug) + path }

func (r *request) fleetLink(name, path string) string { return r.link("/fleets/" + name + path) }

// here is the address of this request, without its query.
func (r *request) here() string { return r.public.Path + r.Request().URL.EscapedPath() }

func (r *request) canEdit() bool { return r.access.Role >= store.Editor }

func (r *request) isOwner() bool { return r.access.Role >= store.Owner }

// text is a posted field without the space around it, and with plain line ends.
func (r *request) text(name string) string { return strings.TrimSpace(r.lines(name)) }

func (r *request) lines(name string) string {
	return strings.ReplaceAll(r.posted.Get(name), "\r\n", "\n")
}

// words reads a list, whether it came from tick boxes or was typed with spaces or commas.
func (r *request) words(name string) []string { return config.Words(strings.Join(r.posted[name], " ")) }
