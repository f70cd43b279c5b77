package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/manage"
	"ajar/web/statuspage"
)

const (
	maxSubscribeBytes = 4096
	subscribeTimeout  = 5 * time.Second
)

// subscriptionRoutes let a status page's visitors ask for mail about its incidents.
type subscriptionRoutes struct {
	pages         statuspage.Source
	subscriptions *manage.Subscriptions
	log           *slog.Logger
}

// register adds the routes under / and under /s/SLUG/.
func (r subscriptionRoutes) register(e *echo.Echo) {
	for _, root := range []string{"/", "/s/:slug/"} {
		e.POST(root+"subscribe", r.handle(r.subscribe, statuspage.Notice{
			Heading: "Check your mail",
			Text: "Unless that address is subscribed already, or was asked in the last day, " +
				"a link to confirm is on its way.",
		}))
		// Mail scanners open links, so a link only shows a button. RFC 8058 posts to it directly.
		link := root + "subscription/:token/"
		e.GET(link+"confirm", r.handle(nil, statuspage.Notice{
			Heading: "Confirm your subscription",
			Text:    "You will get a mail when an incident begins, is updated or ends.",
			Action:  "confirm",
			Label:   "Subscribe",
		}))
		e.POST(link+"confirm", r.handle(r.confirm, statuspage.Notice{
			Heading: "You are subscribed",
			Text:    "Every mail has a link to unsubscribe.",
		}))
		e.GET(link+"unsubscribe", r.handle(nil, statuspage.Notice{
			Heading: "Unsubscribe",
			Text:    "You will get no more mail from this page.",
			Action:  "unsubscribe",
			Label:   "Unsubscribe",
		}))
		e.POST(link+"unsubscribe", r.handle(r.unsubscribe, statuspage.Notice{
			Heading: "You are unsubscribed",
			Text:    "This page no longer has your address.",
		}))
	}
}

type subscriptionAction func(ctx context.Context, c echo.Context, page *snapshot.Page) error

func (r subscriptionRoutes) subscribe(ctx context.Context, c echo.Context, page *snapshot.Page) error {
	c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, maxSubscribeBytes)
	return r.subscriptions.Subscribe(ctx, page, c.RealIP(), c.FormValue("email"))
}

func (r subscriptionRoutes) confirm(ctx context.Context, c echo.Context, _ *snapshot.Page) error {
	return r.subscriptions.Confirm(ctx, c.Param("token"))
}

func (r subscriptionRoutes) unsubscribe(ctx context.Context, c echo.Context, _ *snapshot.Page) error {
	return r.subscriptions.Unsubscribe(ctx, c.Param("token"))
}

// handle runs the action, if there is one, and shows the notice unless that fails.
func (r subscriptionRoutes) handle(action subscriptionAction, done statuspage.Notice) echo.HandlerFunc {
	return func(c echo.Context) error {
		page := r.pages.Page(c.Param("slug"))
		if page == nil {
			return echo.ErrNotFound
		}
		if page.Private {
			// Those who subscribed while it was public can still leave.
			page = &snapshot.Page{Site: fleet.Site{Title: "Status"}}
		}
		if action != nil {
			ctx, cancel := context.WithTimeout(c.Request().Context(), subscribeTimeout)
			defer cancel()
			if err := action(ctx, c, page); err != nil {
				return r.showError(c, page, err)
			}
		}
		return statuspage.Message(c, page, http.StatusOK, done)
	}
}

func (r subscriptionRoutes) showError(c echo.Context, page *snapshot.Page, err error) error {
	show := func(status int, heading, text string) error {
		return statuspage.Message(c, page, status, statuspage.Notice{Heading: heading, Text: text})
	}
	switch {
	case errors.Is(err, manage.ErrNoSubscriptions):
		return show(http.StatusNotFound, "No subscriptions",
			"This page sends no mail. Its Atom feed lists the incidents.")
	case errors.Is(err, manage.ErrNotAnAddress):
		return show(http.StatusBadRequest, "That is not a mail address", "Write it like name@example.com.")
	case errors.Is(err, manage.ErrLinkExpired):
		return show(http.StatusNotFound, "This link has run out", "Subscribe again for a new one.")
	case errors.Is(err, manage.ErrTooManyConfirmations):
		c.Response().Header().Set(echo.HeaderRetryAfter, "600")
		return show(http.StatusTooManyRequests, "Too many requests", "Please try again in ten minutes.")
	}
	r.log.Warn("a subscription could not be changed", "error", err)
	c.Response().Header().Set(echo.HeaderRetryAfter, "60")
	return show(http.StatusServiceUnavailable, "Nothing was changed",
		"This page cannot reach its database. Please try again in a few minutes.")
}
