package statuspage

import (
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"ajar/fleet/customer"
	"ajar/fleet/snapshot"
	"ajar/internal/locale"
	"ajar/web/respcache"
)

// Notice is a short message to a visitor.
type Notice struct {
	Heading, Text string
	// Label, if set, adds a button that POSTs to Action. Action is relative to the
	// request's address, and empty means that same address with its query.
	Action, Label string
	// More, if set, comes below the rest.
	More templ.Component
}

// Message answers with a notice in the page's design, which for a customers' view must be in its language.
// The page may be nil.
func Message(c echo.Context, page *snapshot.Page, status int, m Notice) error {
	content, err := m.render(page, c.Request().URL.EscapedPath())
	if err != nil {
		return fmt.Errorf("rendering the message %q: %w", m.Heading, err)
	}
	maps.Copy(c.Response().Header(), content.Header)
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.HTMLBlob(status, content.Body)
}

// Error is Message for a failure in English words. A customers' view says it in general words of its own.
func Error(c echo.Context, page *snapshot.Page, status int, m Notice) error {
	if page != nil && page.Site.ForCustomers() {
		id := "page.error"
		if status == http.StatusNotFound {
			id = "page.not_found"
		}
		lang := locale.For(page.Site.Language)
		m = Notice{Heading: lang.Text(id), Text: lang.Text(id + "_text")}
	}
	return Message(c, page, status, m)
}

func (m Notice) render(page *snapshot.Page, path string) (respcache.Content, error) {
	f := frame{title: m.Heading, static: true, bare: page == nil}
	if page == nil {
		page = &snapshot.Page{}
	}
	if page.Slug != "" {
		path = strings.TrimPrefix(path, "/s/"+page.Slug)
	}
	depth := strings.Count(strings.TrimPrefix(path, "/"), "/")
	if page.Site.ForCustomers() {
		r := newCustomerRenderer(customer.EmptyPage(page), depth, resource{})
		return r.html(f, customerMessage(r, m))
	}
	r := newRenderer(page, depth, resource{}, nil)
	return r.html(f, message(r, m, !f.bare))
}
