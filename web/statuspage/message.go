package statuspage

import (
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"ajar/fleet/snapshot"
)

// Notice is a short message to a visitor.
type Notice struct {
	Heading, Text string
	// Label, if set, adds a button that POSTs to Action. Action is relative to the
	// request's address, and empty means that same address with its query.
	Action, Label string
}

// Message answers with a notice in the page's design. The page may be nil.
func Message(c echo.Context, page *snapshot.Page, status int, m Notice) error {
	path := strings.TrimPrefix(c.Request().URL.EscapedPath(), "/")
	linked := page != nil
	if page == nil {
		page = &snapshot.Page{}
	}
	if page.Slug != "" {
		path = strings.TrimPrefix(path, "s/"+page.Slug+"/")
	}
	r := newRendering(page, strings.Count(path, "/"), resource{}, nil)
	content, err := r.html(frame{title: m.Heading, bare: !linked}, message(r, m, linked))
	if err != nil {
		return fmt.Errorf("rendering the message %q: %w", m.Heading, err)
	}
	maps.Copy(c.Response().Header(), content.Header)
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.HTMLBlob(status, content.Body)
}

// refusal is a request for something that does not exist. Its reason never repeats the request.
type refusal struct {
	status int
	reason string
}

func notFound(reason string) *refusal { return &refusal{status: http.StatusNotFound, reason: reason} }

var errNoPage = notFound("There is no status page at this address.")

// errGaveUp is for a visitor who has left, and will not read it.
var errGaveUp = &refusal{status: http.StatusServiceUnavailable, reason: "This page is busy. Try again in a moment."}

func (r *refusal) Error() string { return r.reason }

func (r *refusal) send(c echo.Context, page *snapshot.Page, asData bool) error {
	if !asData {
		return Message(c, page, r.status, Notice{Heading: "Not found", Text: r.reason})
	}
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.JSON(r.status, struct {
		Error string `json:"error"`
	}{r.reason})
}
