// Package ping takes timers' check-ins over HTTP and by mail.
package ping

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"ajar/aggregator/ingest"
	"ajar/internal/connpool"
	"ajar/web/statuspage"
)

// maxBodyBytes is how much of a body is read, and ignored, so that its sender is not cut off.
const maxBodyBytes = 1 << 20

// Register adds /ping/TOKEN and what lies under it. Any body will do, so Alertmanager's webhook works as it is.
func Register(e *echo.Echo, in *ingest.Ingester) {
	methods := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut}
	e.Match(methods, "/ping/*", func(c echo.Context) error { return ping(c, in) })
}

func ping(c echo.Context, in *ingest.Ingester) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	request := c.Request()
	token, action, _ := strings.Cut(strings.TrimSuffix(c.Param("*"), "/"), "/")
	if _, err := in.Timer(token); err != nil {
		return refuse(c, err)
	}
	connpool.MarkRequest(request, connpool.CheckIn)
	signal, known := parseSignal(action, request.URL.Query())
	if !known {
		return c.String(http.StatusBadRequest, "After the token, write start, fail or an exit code from 0 to 255.\n")
	}
	if isLook(request) {
		// Not 200, so that a job that is mistaken for a browser finds out.
		return statuspage.Message(c, nil, http.StatusForbidden, statuspage.Notice{
			Heading: "Nothing was recorded",
			Text: "Opening a timer's address does not count, since link previews and mail scanners do that too. " +
				"A POST always counts.",
			Label: buttonLabels[signal.Kind],
		})
	}
	if err := in.CheckIn(request.Context(), token, signal); err != nil {
		return refuse(c, err)
	}
	_, _ = io.CopyN(io.Discard, request.Body, maxBodyBytes)
	return c.String(http.StatusOK, "ok\n")
}

var buttonLabels = map[ingest.SignalKind]string{
	ingest.SignalSuccess: "Check in now",
	ingest.SignalStart:   "Report a start",
	ingest.SignalFailure: "Report a failure",
}

func refuse(c echo.Context, err error) error {
	if errors.Is(err, ingest.ErrNoTimer) {
		return c.String(http.StatusNotFound, "No timer has that token.\n")
	}
	c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	return c.String(http.StatusServiceUnavailable, "The check-in could not be stored. Try again.\n")
}

// parseSignal reads the path as Healthchecks does, and the query as Uptime Kuma does,
// for which any status but "up" is a failure.
func parseSignal(action string, query url.Values) (signal ingest.Signal, known bool) {
	status := query.Get("status")
	failure := ingest.Signal{Kind: ingest.SignalFailure, Reason: strings.TrimSpace(query.Get("msg"))}
	code, err := strconv.ParseUint(action, 10, 8)
	switch {
	case action == "start":
		return ingest.Signal{Kind: ingest.SignalStart}, true
	case action == "fail":
		return failure, true
	case action != "" && err != nil:
		return ingest.Signal{}, false
	case code != 0:
		failure.Reason = strings.TrimSuffix("exit code "+strconv.FormatUint(code, 10)+": "+failure.Reason, ": ")
		return failure, true
	case status != "" && !strings.EqualFold(status, "up"):
		return failure, true
	}
	return ingest.Signal{Kind: ingest.SignalSuccess}, true
}
