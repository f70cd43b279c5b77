// Package subscribe lets a status page's visitors ask for mail about its incidents.
package subscribe

import (
	"context"
	"errors"
	"net/http"
	"net/mail"
	"net/netip"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/fleet/notice"
	"ajar/fleet/snapshot"
	"ajar/store"
	"ajar/web/statuspage"
)

// One client may ask for five confirmations at once, and then one every ten minutes.
const (
	burst, refill = 5, 10 * time.Minute
	maxClients    = 10_000
	maxFormBytes  = 4096
	// maxEmailBytes is from RFC 5321 §4.5.3.1.3.
	maxEmailBytes = 254
)

type routes struct {
	aggregator *aggregator.Aggregator
	clients    *lru.Cache[netip.Prefix, *rate.Limiter]
}

// answer is a status, and the page that goes with it.
type answer struct {
	status int
	statuspage.Notice
}

func say(status int, heading, text string) answer {
	return answer{status, statuspage.Notice{Heading: heading, Text: text}}
}

// Register adds the routes under / and under /s/SLUG/.
func Register(e *echo.Echo, a *aggregator.Aggregator) {
	r := routes{aggregator: a}
	r.clients, _ = lru.New[netip.Prefix, *rate.Limiter](maxClients) // fails only for a size under one
	for _, root := range []string{"/", "/s/:slug/"} {
		e.POST(root+"subscribe", r.onPage(r.subscribe))
		// Mail scanners open links, so a link only shows a button. RFC 8058 posts to it directly.
		e.GET(root+"subscription/:token/confirm", r.onPage(button("Confirm your subscription", "You will get a mail when an incident begins, is updated or ends.", "confirm", "Subscribe")))
		e.POST(root+"subscription/:token/confirm", r.onPage(r.confirm))
		e.GET(root+"subscription/:token/unsubscribe", r.onPage(button("Unsubscribe", "You will get no more mail from this page.", "unsubscribe", "Unsubscribe")))
		e.POST(root+"subscription/:token/unsubscribe", r.onPage(r.unsubscribe))
	}
}

type handler func(ctx context.Context, c echo.Context, page *snapshot.Page) (answer, error)

func (r routes) onPage(handle handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		page := r.aggregator.Page(c.Param("slug"))
		if page == nil {
			return echo.ErrNotFound
		}
		if page.Private {
			page = &snapshot.Page{Site: fleet.Site{Title: "Status"}} // those who subscribed while it was public can still leave
		}
		ctx, cancel := context.WithTimeout(c.Request().Context(), 5*time.Second)
		defer cancel()
		a, err := handle(ctx, c, page)
		if err != nil {
			r.aggregator.Log.Warn("a subscription could not be changed", "error", err)
			c.Response().Header().Set(echo.HeaderRetryAfter, "60")
			a = say(http.StatusServiceUnavailable, "Nothing was changed", "This page cannot reach its database. Please try again in a few minutes.")
		}
		return statuspage.Message(c, page, a.status, a.Notice)
	}
}

func button(heading, text, action, label string) handler {
	return func(context.Context, echo.Context, *snapshot.Page) (answer, error) {
		a := say(http.StatusOK, heading, text)
		a.Action = action
		a.Label = label
		return a, nil
	}
}

func (r routes) subscribe(ctx context.Context, c echo.Context, page *snapshot.Page) (answer, error) {
	if !page.Subscriptions {
		return say(http.StatusNotFound, "No subscriptions", "This page sends no mail. Its Atom feed lists the incidents."), nil
	}
	c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, maxFormBytes)
	address, err := mail.ParseAddress(c.FormValue("email"))
	if err != nil || len(address.Address) > maxEmailBytes {
		return say(http.StatusBadRequest, "That is not a mail address", "Write it like name@example.com."), nil //nolint:nilerr // the visitor's mistake is an answer
	}
	now := r.aggregator.Now()
	if err = store.ErrTooManyAsks; r.limiter(c.RealIP()).AllowN(now, 1) {
		err = r.aggregator.Store.Subscribe(ctx, page.Org, page.Slug, strings.ToLower(address.Address), fleet.At(now), func(token string) fleet.Event {
			return notice.Confirmation(page.Site, token, fleet.At(now))
		})
	}
	if errors.Is(err, store.ErrTooManyAsks) {
		c.Response().Header().Set(echo.HeaderRetryAfter, "600")
		return say(http.StatusTooManyRequests, "Too many requests", "Please try again in ten minutes."), nil
	}
	// The answer is the same for an address that is already subscribed, so that nobody can find out who is.
	return say(http.StatusOK, "Check your mail", "Unless that address is subscribed already, or was asked in the last day, a link to confirm is on its way."), err
}

// limiter treats an IPv6 network as one client, since one machine usually has all of it.
func (r routes) limiter(client string) *rate.Limiter {
	address, _ := netip.ParseAddr(client)
	network, _ := address.Prefix(min(address.BitLen(), 64))
	limiter := rate.NewLimiter(rate.Every(refill), burst)
	if known, ok, _ := r.clients.PeekOrAdd(network, limiter); ok {
		return known
	}
	return limiter
}

func (r routes) confirm(ctx context.Context, c echo.Context, _ *snapshot.Page) (answer, error) {
	err := r.aggregator.Store.Confirm(ctx, token(c), fleet.At(r.aggregator.Now()))
	if errors.Is(err, store.ErrNotFound) {
		return say(http.StatusNotFound, "This link has run out", "Subscribe again for a new one."), nil
	}
	return say(http.StatusOK, "You are subscribed", "Every mail has a link to unsubscribe."), err
}

func (r routes) unsubscribe(ctx context.Context, c echo.Context, _ *snapshot.Page) (answer, error) {
	return say(http.StatusOK, "You are unsubscribed", "This page no longer has your address."), r.aggregator.Store.Unsubscribe(ctx, token(c))
}

// token is the link's token, or empty if it holds anything that a token never does.
func token(c echo.Context) string {
	if text := c.Param("token"); strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "" {
		return text
	}
	return ""
}
