// Package api serves /api/v1/. Its handlers only translate: roles, quotas, validation and
// the audit log belong to packages manage and account.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/web/turns"
)

// Root is where the API is.
const Root = "/api/v1"

// Options are what the API works through.
type Options struct {
	Service  *manage.Service
	Accounts *account.Service
	Log      *slog.Logger
}

const (
	// tokenTimeout is how long a request waits for a database that has gone silent.
	tokenTimeout = 5 * time.Second
	// workTimeout leaves time for a large export.
	workTimeout = 2 * time.Minute
)

type routes struct {
	Options
	api   huma.API
	turns *turns.Members
	// tag is the OpenAPI document's heading for the routes being added.
	tag string
}

// Register adds the API's routes, and its OpenAPI document.
func Register(e *echo.Echo, o Options) {
	r := routes{Options: o, turns: turns.NewMembers(), api: humaecho.NewV4WithGroup(e, e.Group(Root), humaConfig())}
	r.api.UseMiddleware(r.admit)
	r.under("Fleets").fleets()
	r.under("Status").status()
	r.under("Incidents").incidents()
	r.under("Maintenance").maintenance()
	r.under("Alerts").alerts()
	r.under("Pages").pages()
	r.under("People").people()
	r.under("Organisation").organisation()
	serveDocument(e, r.api.OpenAPI())
	refuseTheRest(e)
}

func (r routes) under(tag string) routes {
	r.tag = tag
	return r
}

// caller is whoever holds the request's token.
type caller struct {
	manage.Caller
	accounts *account.Service
	access   account.Access
	address  string
}

type callerKey struct{}

// admit checks the token before anything else of the request is read.
func (r routes) admit(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	ctx.SetHeader(echo.HeaderCacheControl, "no-store")
	ctx.SetHeader(echo.HeaderXContentTypeOptions, "nosniff")
	access, err := r.identify(c.Request())
	if err != nil {
		writeProblem(c, r.problem(ctx.Operation().OperationID, err))
		return
	}
	// curl calls whatever it sends a form, unless it is told otherwise.
	c.Request().Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	work, cancel := context.WithTimeout(ctx.Context(), workTimeout)
	defer cancel()
	done, err := r.turns.Take(work, c, access.Org)
	if err != nil {
		writeProblem(c, r.problem(ctx.Operation().OperationID, err))
		return
	}
	defer done()
	who := caller{Caller: r.Service.As(access.Org, access.Actor, access.Role), accounts: r.Accounts, access: access, address: c.RealIP()}
	next(huma.WithContext(ctx, context.WithValue(work, callerKey{}, who)))
}

func (r routes) identify(request *http.Request) (account.Access, error) {
	words := strings.Fields(request.Header.Get(echo.HeaderAuthorization))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return account.Access{}, refusal.SignedOut("Send an API token in the header \"Authorization: Bearer TOKEN\".")
	}
	ctx, cancel := context.WithTimeout(request.Context(), tokenTimeout)
	defer cancel()
	return r.Accounts.AsToken(ctx, words[1])
}
