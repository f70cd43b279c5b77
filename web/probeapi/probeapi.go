// Package probeapi is the aggregator's end of the protocol in package wire.
package probeapi

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"ajar/aggregator"
	"ajar/fleet/wire"
	"ajar/internal/connpool"
	"ajar/store"
)

type api struct {
	aggregator *aggregator.Aggregator
	source     func(*http.Request) netip.Addr
}

// Register adds the routes that probers call. Source says where a request came from, if that is certain.
func Register(e *echo.Echo, a *aggregator.Aggregator, source func(*http.Request) netip.Addr) {
	routes := api{a, source}
	e.GET(wire.AssignmentPath, routes.asRegion(routes.assignment))
	e.POST(wire.UploadPath, routes.asRegion(routes.upload))
	e.Any("/probe/*", func(c echo.Context) error {
		return refuse(c, http.StatusNotFound, fmt.Sprintf("this aggregator speaks version 1: GET %s and POST %s", wire.AssignmentPath, wire.UploadPath))
	})
}

func refuse(c echo.Context, status int, message string) error {
	return c.JSON(status, wire.Receipt{Message: message})
}

// asRegion works out who is calling, and turns a handler's errors into answers.
func (api api) asRegion(handle func(c echo.Context, region store.Region, backlog int) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		header := c.Response().Header()
		header.Set(echo.HeaderCacheControl, "no-store")
		c.Response().Before(func() { header.Set(wire.TimeHeader, strconv.FormatInt(api.aggregator.Now().UnixMilli(), 10)) })
		token, _ := strings.CutPrefix(request.Header.Get(echo.HeaderAuthorization), "Bearer ")
		backlog, _ := strconv.ParseUint(request.Header.Get(wire.BacklogHeader), 10, 31) // none given is none waiting
		region, err := api.aggregator.Authenticate(request.Context(), token)
		if err == nil {
			connpool.MarkRequest(request, connpool.Region)
			err = handle(c, region, int(backlog))
		}
		switch {
		case err == nil || c.Response().Committed:
			return nil
		case errors.Is(err, aggregator.ErrUnauthorised):
			header.Set(echo.HeaderWWWAuthenticate, "Bearer")
			return refuse(c, http.StatusUnauthorized, err.Error())
		case errors.Is(err, aggregator.ErrOtherInstallation):
			return refuse(c, http.StatusConflict, err.Error())
		}
		header.Set(echo.HeaderRetryAfter, "1")
		return refuse(c, http.StatusServiceUnavailable, "the aggregator cannot use its database; nothing was stored, so try again")
	}
}

func (api api) assignment(c echo.Context, region store.Region, backlog int) error {
	request := c.Request()
	api.aggregator.NoteSources(request.Context(), region, wire.ParseAddrs(request.Header.Get(wire.SourcesHeader)), api.source(request))
	assignment, err := api.aggregator.Assignment(region, strings.TrimPrefix(request.Header.Get("If-None-Match"), "W/"), backlog)
	if err != nil {
		return err
	}
	if assignment == nil {
		return c.NoContent(http.StatusNotModified)
	}
	c.Response().Header().Set("ETag", assignment.Version)
	return c.JSON(http.StatusOK, assignment)
}

func (api api) upload(c echo.Context, region store.Region, backlog int) error {
	tooLarge := fmt.Sprintf("an upload holds at most %d reports and %d bytes", wire.MaxUploadReports, wire.MaxUploadBytes)
	if c.Request().ContentLength > wire.MaxUploadBytes {
		return refuse(c, http.StatusRequestEntityTooLarge, tooLarge)
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, wire.MaxUploadBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return refuse(c, http.StatusRequestEntityTooLarge, tooLarge)
	} else if err != nil {
		// Not 400, which would tell the prober that its reports are at fault.
		return refuse(c, http.StatusRequestTimeout, "the upload was cut off")
	}
	upload, err := wire.Unmarshal[wire.Upload](body)
	if err != nil {
		return refuse(c, http.StatusBadRequest, "the body is not an upload in CBOR: "+err.Error())
	}
	if max(len(upload.Reports), len(upload.Findings)) > wire.MaxUploadReports {
		return refuse(c, http.StatusRequestEntityTooLarge, tooLarge)
	}
	receipt, err := api.aggregator.Ingest(c.Request().Context(), region, upload, backlog)
	switch {
	case err != nil:
		return err
	case len(receipt.Refused) == 0:
		return c.JSON(http.StatusOK, receipt)
	case slices.ContainsFunc(receipt.Refused, func(r wire.Refusal) bool { return !r.Expired }):
		return c.JSON(http.StatusUnprocessableEntity, receipt)
	default:
		return c.JSON(http.StatusGone, receipt)
	}
}
