package web

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"ajar/aggregator/assign"
	"ajar/aggregator/ingest"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/internal/connpool"
	"ajar/store"
)

// probeRoutes are the aggregator's end of the protocol in package wire.
type probeRoutes struct {
	assigner *assign.Assigner
	ingester *ingest.Ingester
	// source says where a request came from, if that is certain.
	source func(*http.Request) netip.Addr
}

func (r probeRoutes) register(e *echo.Echo) {
	e.GET(wire.AssignmentPath, r.asRegion(r.assignment))
	e.POST(wire.UploadPath, r.asRegion(r.upload))
	usage := fmt.Sprintf("this aggregator speaks version 1: GET %s and POST %s", wire.AssignmentPath, wire.UploadPath)
	e.Any("/probe/*", func(c echo.Context) error { return refuseProber(c, http.StatusNotFound, usage) })
}

func refuseProber(c echo.Context, status int, message string) error {
	return c.JSON(status, wire.Receipt{Message: message})
}

// asRegion works out who is calling, and turns a handler's errors into answers.
func (r probeRoutes) asRegion(handle func(c echo.Context, region store.Region, backlog int) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		header := c.Response().Header()
		header.Set(echo.HeaderCacheControl, "no-store")
		c.Response().Before(func() {
			header.Set(wire.TimeHeader, strconv.FormatInt(r.ingester.Now().UnixMilli(), 10))
		})
		token := strings.TrimPrefix(request.Header.Get(echo.HeaderAuthorization), "Bearer ")
		backlog, _ := strconv.ParseUint(request.Header.Get(wire.BacklogHeader), 10, 31) // none given is none waiting
		region, err := r.assigner.Authenticate(request.Context(), token)
		if err == nil {
			err = r.inTurn(request, region, func() error { return handle(c, region, int(backlog)) })
		}
		unauthorised, isUnauthorised := errors.AsType[wire.UnauthorisedError](err)
		switch {
		case err == nil || c.Response().Committed:
			return nil
		case isUnauthorised:
			header.Set(wire.InstallationHeader, unauthorised.Installation)
			header.Set(echo.HeaderWWWAuthenticate, "Bearer")
			return refuseProber(c, http.StatusUnauthorized, err.Error())
		case errors.Is(err, ingest.ErrOtherInstallation):
			return refuseProber(c, http.StatusConflict, err.Error())
		case errors.Is(err, ingest.ErrTooMuch):
			header.Set(echo.HeaderRetryAfter, "2")
			return refuseProber(c, http.StatusTooManyRequests, err.Error())
		}
		header.Set(echo.HeaderRetryAfter, "1")
		return refuseProber(c, http.StatusServiceUnavailable,
			"the aggregator cannot use its database; nothing was stored, so try again")
	}
}

// inTurn gives the operator's regions the connections that are kept for them, and holds tenants' to their limits.
func (r probeRoutes) inTurn(request *http.Request, region store.Region, handle func() error) error {
	if region.Trusted() {
		connpool.MarkRequest(request, connpool.Region)
	}
	done, err := r.ingester.Admit(request.Context(), region, request.ContentLength)
	if err != nil {
		return err
	}
	defer done()
	return handle()
}

// maxFeaturesBytes is several times what a prober has to say.
const maxFeaturesBytes = 4 << 10

func (r probeRoutes) assignment(c echo.Context, region store.Region, backlog int) error {
	request := c.Request()
	features := request.Header.Get(wire.FeaturesHeader)
	if len(features) > maxFeaturesBytes || !utf8.ValidString(features) {
		return refuseProber(c, http.StatusBadRequest, "the header "+wire.FeaturesHeader+" is not a short list of words")
	}
	prober := request.Header.Get(wire.ProberHeader)
	if !wire.IsProberID(prober) {
		return refuseProber(c, http.StatusBadRequest, "the header "+wire.ProberHeader+" is not a short name")
	}
	caller := wire.Caller{
		Prober:   prober,
		Backlog:  backlog,
		Sources:  wire.ParseAddrs(request.Header.Get(wire.SourcesHeader)),
		Features: fleet.Features(features),
	}
	r.ingester.NoteCall(request.Context(), region, caller, r.source(request))
	version := strings.TrimPrefix(request.Header.Get("If-None-Match"), "W/")
	assignment, err := r.assigner.Assignment(region, caller, version)
	if err != nil {
		return err
	}
	if assignment == nil {
		return c.NoContent(http.StatusNotModified)
	}
	if err := r.ingester.ChargeCostly(region); err != nil {
		return err
	}
	c.Response().Header().Set("ETag", assignment.Version)
	return c.JSON(http.StatusOK, assignment)
}

// uploadBuffers spare the collector most of an aggregator's garbage.
var uploadBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (r probeRoutes) upload(c echo.Context, region store.Region, backlog int) error {
	if c.Request().ContentLength > wire.MaxUploadBytes {
		return refuseLargeUpload(c)
	}
	body := uploadBuffers.Get().(*bytes.Buffer)
	defer uploadBuffers.Put(body)
	body.Reset()
	_, err := body.ReadFrom(http.MaxBytesReader(c.Response(), c.Request().Body, wire.MaxUploadBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return refuseLargeUpload(c)
	}
	if err != nil {
		// Not 400, which would tell the prober that its reports are at fault.
		return refuseProber(c, http.StatusRequestTimeout, "the upload was cut off")
	}
	upload, err := wire.Unmarshal[wire.Upload](body.Bytes())
	if err != nil {
		return refuseProber(c, http.StatusBadRequest, "the body is not an upload in CBOR: "+err.Error())
	}
	if max(len(upload.Reports), len(upload.Findings)) > wire.MaxUploadReports {
		return refuseLargeUpload(c)
	}
	receipt, err := r.ingester.Upload(c.Request().Context(), region, upload, backlog)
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

func refuseLargeUpload(c echo.Context) error {
	limit := fmt.Sprintf("an upload holds at most %d reports and %d bytes", wire.MaxUploadReports, wire.MaxUploadBytes)
	return refuseProber(c, http.StatusRequestEntityTooLarge, limit)
}
