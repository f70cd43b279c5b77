// Package ping takes timers' check-ins over HTTP.
package ping

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"ajar/aggregator"
)

// mostBodyBytes is how much of a body is read, and ignored, so that its sender is not cut off.
const mostBodyBytes = 1 << 20

// Register adds /ping/TOKEN. Any body will do, so Alertmanager's webhook works as it is.
func Register(e *echo.Echo, a *aggregator.Aggregator) {
	e.Match([]string{http.MethodGet, http.MethodPost}, "/ping/:token", func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		err := a.CheckIn(c.Request().Context(), c.Param("token"))
		switch {
		case errors.Is(err, aggregator.ErrNoTimer):
			return c.String(http.StatusNotFound, "No timer has that token.\n")
		case err != nil:
			c.Response().Header().Set(echo.HeaderRetryAfter, "1")
			return c.String(http.StatusServiceUnavailable, "The check-in could not be stored. Try again.\n")
		}
		_, _ = io.CopyN(io.Discard, c.Request().Body, mostBodyBytes)
		return c.String(http.StatusOK, "ok\n")
	})
}
