package statuspage

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"ajar/fleet/snapshot"
)

// requestError is a request for something that does not exist. Its reason never repeats the request.
type requestError struct {
	status int
	reason string
	// translated, if set, is what a customers' view says in place of general words.
	translated *Notice
}

func notFound(reason string) *requestError {
	return &requestError{status: http.StatusNotFound, reason: reason}
}

var (
	errNoPage  = notFound("There is no status page at this address.")
	errNoRoute = notFound("There is nothing at this address.")
)

// errCanceled is for a visitor who has left, and will not read it.
var errCanceled = &requestError{
	status: http.StatusServiceUnavailable,
	reason: "This page is busy. Try again in a moment.",
}

func (e *requestError) Error() string { return e.reason }

func (e *requestError) send(c echo.Context, page *snapshot.Page, asData bool) error {
	if e.translated != nil {
		return Message(c, page, e.status, *e.translated)
	}
	if !asData {
		return Error(c, page, e.status, Notice{Heading: "Not found", Text: e.reason})
	}
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.JSON(e.status, struct {
		Error string `json:"error"`
	}{Error: e.reason})
}
