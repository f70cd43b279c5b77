package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"ajar/account"
	"ajar/internal/refusal"
	"ajar/store"
)

// Each cookie's name is the session's with one of these after it, so all have its prefix.
const (
	sessionCookie, noteCookie, attemptCookie = "", "-note", "-oidc"
	noteLife, attemptLife                    = time.Minute, 10 * time.Minute
)

func (v *visit) cookie(kind string) string {
	if cookie, err := v.c.Cookie(account.CookieName(v.Accounts.URL) + kind); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie uses Path=/ because private status pages read the session too.
func (v *visit) setCookie(kind, value string, life time.Duration) {
	v.c.SetCookie(&http.Cookie{
		Name: account.CookieName(v.Accounts.URL) + kind, Value: value, MaxAge: int(life.Seconds()),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.public.Scheme == "https",
	})
}

func (v *visit) dropCookie(kind string) { v.setCookie(kind, "", -time.Second) }

var errSignedOut = errors.New("nobody is signed in")

// admit finds who is asking, and turns away whoever a route is not for.
func (v *visit) admit(need store.Role) (err error) {
	if need == anybody {
		return nil
	}
	if err := v.identify(); err != nil || need == signedIn {
		return err
	}
	v.access, err = v.Accounts.AsMember(v.ctx, v.user, v.c.Param("org"))
	if err != nil {
		return err
	}
	v.caller = v.Service.As(v.access.Org, v.access.Actor, v.access.Role)
	if v.access.Role < need {
		return refusal.Forbidden("That takes the %s role, and yours here is %s.", need, v.access.Role)
	}
	return nil
}

func (v *visit) identify() error {
	token := v.cookie(sessionCookie)
	if token == "" {
		return errSignedOut
	}
	user, err := v.Accounts.User(v.ctx, token)
	if _, refused := refusal.Of(err); refused {
		return errSignedOut
	}
	if err != nil {
		return err
	}
	v.user = user
	v.orgs, err = v.Accounts.Orgs(v.ctx, user)
	return err
}

func (v *visit) keep(session account.Session) {
	v.setCookie(sessionCookie, session.Token, session.Expires.Sub(v.Accounts.Now()))
}

// enter signs the browser in if the call that gave the session went well.
func (v *visit) enter(session account.Session, err error) error {
	if err != nil {
		return err
	}
	v.keep(session)
	return v.redirect(v.within(v.c.QueryParam("next")))
}

// returnAddress is where to go after signing in. A posted form cannot be sent again from there.
func (v *visit) returnAddress() string {
	if request := v.c.Request(); request.Method != http.MethodPost && request.URL.Path != "/app" {
		return v.public.Path + request.URL.RequestURI()
	}
	return ""
}

// within returns an address if it is a path of this site, and otherwise the dashboard's.
// Browsers read a backslash as a slash, and skip the tabs that url.Parse refuses.
func (v *visit) within(address string) string {
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		address = ""
	}
	return cmp.Or(address, v.app(""))
}

func nextQuery(address string) string {
	if address == "" {
		return ""
	}
	return "?next=" + url.QueryEscape(address)
}

// onward is the address of a path under /app, with this request's return address kept.
func (v *visit) onward(path string) string { return v.app(path + nextQuery(v.c.QueryParam("next"))) }
