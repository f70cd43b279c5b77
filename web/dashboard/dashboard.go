// Package dashboard serves /app, where people sign in and run their organisations.
// It holds no rules: it turns forms into calls on account.Service and manage.Caller,
// and their answers into pages that are complete without a script.
package dashboard

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/web/statuspage"
	"ajar/web/turns"
)

// Options are what the dashboard works through.
type Options struct {
	Service  *manage.Service
	Accounts *account.Service
	Log      *slog.Logger
}

const (
	// A member's form may hold a fleet's YAML, or a photograph picked as a logo by mistake.
	maxMemberBytes, maxOtherBytes = 4 << 20, 16 << 10
	// patience outlasts a survey or a test alert, and ends the wait for a database that has gone silent.
	patience = 40 * time.Second
)

var (
	//go:embed assets/app.css
	style string
	skin  = statuspage.NewSkin(style)
)

type server struct {
	Options
	public  *url.URL
	origins *http.CrossOriginProtection
	turns   *turns.Members
}

// Register serves the dashboard under /app.
func Register(e *echo.Echo, o Options) {
	public, _ := url.Parse(strings.TrimSuffix(o.Accounts.URL, "/")) // it was checked as a flag
	s := &server{Options: o, public: public, origins: http.NewCrossOriginProtection(), turns: turns.NewMembers()}
	// A proxy may rewrite Host, which is all there is to go by over plain HTTP.
	_ = s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	for _, r := range routes() {
		methods := []string{http.MethodGet, http.MethodHead}
		if r.act != nil {
			methods = []string{http.MethodPost}
		}
		e.Match(methods, "/app"+r.path, s.serve(r))
	}
	e.RouteNotFound("/app/*", s.serve(get("", anybody, func(*visit) error { return refusal.NotFound("There is nothing at this address.") })))
}

func (s *server) serve(r route) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", skin.Policy)
		header.Set("X-Content-Type-Options", "nosniff")
		// Paths hold tokens. no-referrer would also blank the Origin that forms are checked by.
		header.Set("Referrer-Policy", "strict-origin")
		ctx, cancel := context.WithTimeout(c.Request().Context(), patience)
		defer cancel()
		v := &visit{server: s, c: c, ctx: ctx, status: http.StatusOK}
		if err := v.follow(r); err != nil && !c.Response().Committed {
			return v.fail(err)
		}
		return nil
	}
}

func (v *visit) follow(r route) error {
	if v.origins.Check(v.c.Request()) != nil {
		return refusal.Forbidden("That form was sent from another site, so nothing was done.")
	}
	if err := v.admit(r.need); err != nil {
		return err
	}
	if v.access.Role > 0 {
		done, err := v.turns.Take(v.ctx, v.c, v.access.Org)
		if err != nil {
			return err
		}
		defer done()
	}
	if r.act != nil {
		if err := v.readForm(); err != nil {
			return err
		}
		err := r.act(v)
		if err == nil || v.c.Response().Committed {
			return err
		}
		v.problem = v.explain(err)
		v.status = v.problem.Status
	}
	return v.display(r.page)
}

func (v *visit) readForm() error {
	request := v.c.Request()
	most := int64(maxOtherBytes)
	if v.access.Role > 0 {
		most = maxMemberBytes
	}
	request.Body = http.MaxBytesReader(v.c.Response(), request.Body, most)
	err := request.ParseForm()
	if err == nil && strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		err = request.ParseMultipartForm(most)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &refusal.Error{Status: http.StatusRequestEntityTooLarge, Message: "That form holds too much. Go back, and send less."}
	}
	if err != nil {
		return refusal.Invalid("That form could not be read. Go back, and send it again.")
	}
	v.posted = request.PostForm
	return nil
}

// explain words an error for the user, and logs one that is Ajar's own.
func (v *visit) explain(err error) *refusal.Error {
	problem, refused := refusal.Of(err)
	if !refused && v.c.Request().Context().Err() == nil {
		v.Log.Error("a request failed", "route", v.c.Path(), "error", err)
	}
	return problem
}

var failureHeadings = map[int]string{
	http.StatusForbidden: "That is not allowed", http.StatusNotFound: "Not found", http.StatusServiceUnavailable: "Try again in a moment",
}

// fail shows an error that no form is there to show.
func (v *visit) fail(err error) error {
	if errors.Is(err, errSignedOut) {
		return v.redirect(v.app("/sign-in" + nextQuery(v.returnAddress())))
	}
	problem := v.explain(err)
	heading, known := failureHeadings[problem.Status]
	if !known {
		heading = "That did not work"
	}
	v.problem = nil
	v.status = problem.Status
	return v.show(screen{title: heading}, failurePage(v, heading, problem.Message))
}
