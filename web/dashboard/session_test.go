package dashboard_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/cmd/ajar/serve"
	"ajar/store"
	"ajar/test/rig"
	"ajar/web/dashboard"
)

func TestSigningInReturnsOnlyToThisSite(t *testing.T) {
	t.Parallel()
	p := start(t, "").signUp("owner@example.org", "Shop").nobody()
	signIn := p.get(shop + "/fleets?q=web").want(http.StatusSeeOther).header.Get("Location")
	p.post(signIn, "email", "owner@example.org", "password", "not the password").want(http.StatusUnauthorized,
		`value="owner@example.org"`, signIn)
	for address, want := range map[string]string{
		signIn: shop + "/fleets?q=web", "/app/sign-in?next=//elsewhere.test": "/app",
		"/app/sign-in?next=https://elsewhere.test":                   "/app",
		"/app/sign-in?next=" + url.QueryEscape(`/\elsewhere.test`):   "/app",
		"/app/sign-in?next=" + url.QueryEscape("/\t/elsewhere.test"): "/app",
	} {
		got := p.post(address, "email", "owner@example.org", "password", password).header.Get("Location")
		if got != want {
			t.Errorf("%s led to %q, want %q", address, got, want)
		}
	}
	p.post("/app/sign-in", "email", strings.Repeat("x", 20<<10)).want(http.StatusRequestEntityTooLarge)

	kept := p.nobody()
	origin, _ := url.Parse(p.origin)
	kept.client.Jar.SetCookies(origin, p.client.Jar.Cookies(origin))
	kept.get(shop).want(http.StatusOK)
	p.post("/app/sign-out").want(http.StatusSeeOther)
	kept.get(shop).want(http.StatusSeeOther)
}

func TestBehindAProxyWithHTTPSAndAPrefix(t *testing.T) {
	t.Parallel()
	s := start(t, "", func(o *serve.Options) {
		o.URL = "https://ajar.example.org/status/"
		o.OpenSignUp = false
	})
	p := s.nobody()
	p.get("/app/sign-up").want(http.StatusForbidden, "closed")
	header := formHeader()
	header.Set("Origin", "https://ajar.example.org")
	form := url.Values{"email": {"operator@example.org"}, "password": {password}}.Encode()
	r := p.send(http.MethodPost, strings.TrimPrefix(s.setupLink, "https://ajar.example.org/status"), header,
		strings.NewReader(form)).want(http.StatusSeeOther)
	cookie, err := http.ParseSetCookie(r.header.Get("Set-Cookie"))
	rig.Check(t, err)
	if !strings.HasPrefix(cookie.Name, "__Host-") || !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/" ||
		cookie.SameSite != http.SameSiteLaxMode || r.header.Get("Location") != "/status/app" {
		t.Errorf("the headers are %v", r.header)
	}
}

func TestLeavingWithOnesData(t *testing.T) {
	t.Parallel()
	p := start(t, "").signUp("owner@example.org", "Shop")
	p.post(shop+"/new/timer", "name", "backup", "period", "1h").want(http.StatusSeeOther)
	p.post(shop+"/settings/export").want(http.StatusOK, `"fleet":"backup"`, `{"kind":"end"}`)
	p.post("/app/account/password", "current", password, "password", password+" too").want(http.StatusSeeOther)
	p.post("/app/account/delete", "password", password+" too").want(http.StatusConflict, "owner")
	p.post(shop+"/settings/delete", "slug", "shop").want(http.StatusSeeOther)
	p.get("/app/account").want(http.StatusOK, "Shop is deleted", "in no organisation")
	p.get(shop).want(http.StatusNotFound)
	p.post("/app/account/delete", "password", password+" too").want(http.StatusSeeOther)
	p.post("/app/sign-in", "email", "owner@example.org", "password", password+" too").want(http.StatusUnauthorized)
}

func TestALostDatabaseIsLoggedAndKeepsWhatWasTyped(t *testing.T) {
	db, err := store.OpenSQLite(filepath.Join(t.TempDir(), "ajar.db"))
	rig.Check(t, err)
	rig.Check(t, db.Close())
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	e := echo.New()
	dashboard.Register(e, dashboard.Options{
		Accounts: &account.Service{Store: db, URL: "http://127.0.0.1/", Now: time.Now, Log: log},
		Log:      log,
	})
	server := httptest.NewServer(e)
	p := (&site{t: t, origin: server.URL}).nobody()
	p.post("/app/sign-in", "email", "ada@example.org", "password", password).want(http.StatusServiceUnavailable,
		"cannot use its database", `value="ada@example.org"`)
	p.get("/app/reset/its-token").want(http.StatusServiceUnavailable, "cannot use its database")
	server.Close()
	if text := logged.String(); !strings.Contains(text, "database is closed") || strings.Contains(text, "its-token") {
		t.Errorf("the log is %s", text)
	}
}
