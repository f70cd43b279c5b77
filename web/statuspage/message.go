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
	r := newRenderer(page, strings.Count(path, "/"), resource{}, nil)
	content, err := r.html(frame{title: m.Heading, static: true, bare: !linked}, message(r, m, linked))
	if err != nil {
		return fmt.Errorf("rendering the message %q: %w", m.Heading, err)
	}
	maps.Copy(c.Response().Header(), content.Header)
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.HTMLBlob(status, content.Body)
}

// requestError is a request for something that does not exist. Its reason never repeats the request.
type requestError struct {
	status int
	reason string
}

func notFound(reason string) *requestError {
	return &requestError{status: http.StatusNotFound, reason: reason}
}

var errNoPage = notFound("There is no status page at this address.")

// errCanceled is for a visitor who has left, and will not read it.
var errCanceled = &requestError{
	status: http.StatusServiceUnavailable,
	reason: "This page is busy. Try again in a moment.",
}

func (e *requestError) Error() string { return e.reason }

func (e *requestError) send(c echo.Context, page *snapshot.Page, asData bool) error {
	if !asData {
		return Message(c, page, e.status, Notice{Heading: "Not found", Text: e.reason})
	}
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.JSON(e.status, struct {
		Error string `json:"error"`
	}{Error: e.reason})
}
