package api

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"ajar/config"
	"ajar/internal/refusal"
)

// Problem is every error's body (RFC 9457).
type Problem = huma.ErrorModel

func newProblem(status int, detail string) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Detail: detail}
}

// problem is the one place where errors become responses.
func (r routes) problem(operation string, err error) *Problem {
	refused, deliberate := refusal.Of(err)
	if !deliberate {
		r.Log.Error("an API request failed", "operation", operation, "error", err)
	}
	p := newProblem(refused.Status, refused.Message)
	if mistakes, ok := errors.AsType[*config.Error](err); ok {
		for _, mistake := range mistakes.Problems {
			p.Errors = append(p.Errors, &huma.ErrorDetail{Location: strings.TrimSuffix("body."+mistake.Field, "."), Message: mistake.Message})
		}
	}
	return p
}

func headersFor(status int) http.Header {
	header := http.Header{}
	switch status {
	case http.StatusUnauthorized:
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set(echo.HeaderRetryAfter, "10")
	}
	return header
}

func writeProblem(c echo.Context, p *Problem) {
	maps.Copy(c.Response().Header(), headersFor(p.Status))
	c.Response().Header().Set(echo.HeaderContentType, "application/problem+json")
	_ = c.JSON(p.Status, p) // it fails only once the client has gone
}

// refuseTheRest keeps unknown paths and methods from getting the status page's HTML errors.
func refuseTheRest(e *echo.Echo) {
	allowed := map[string][]string{}
	for _, route := range e.Routes() {
		if strings.HasPrefix(route.Path, Root+"/") {
			allowed[route.Path] = append(allowed[route.Path], route.Method)
		}
	}
	for path, methods := range allowed {
		others := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
		others = slices.DeleteFunc(others, func(method string) bool { return slices.Contains(methods, method) })
		allow := strings.Join(slices.Sorted(slices.Values(methods)), ", ")
		e.Match(others, path, func(c echo.Context) error {
			c.Response().Header().Set(echo.HeaderAllow, allow)
			writeProblem(c, newProblem(http.StatusMethodNotAllowed, "This route takes "+allow+"."))
			return nil
		})
	}
	for _, path := range []string{Root, Root + "/*"} {
		e.RouteNotFound(path, func(c echo.Context) error {
			writeProblem(c, newProblem(http.StatusNotFound, "There is no such route. "+documentPath+" lists them."))
			return nil
		})
	}
}
