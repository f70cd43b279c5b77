package web_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"ajar/account"
	"ajar/aggregator"
	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
	"ajar/test/fleettest"
	"ajar/test/storetest"
	"ajar/web"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// installation has the teams acme and rival. Each has a public page with the fleet "shop",
// and a private one, SLUG-staff, with "payroll" too. Both of acme's have a domain.
type installation struct {
	http.Handler
	db               *store.Store
	accounts         *account.Service
	aggregator       *aggregator.Aggregator
	sessions, tokens map[string]string
	now              *time.Time
}

func newInstallation(t *testing.T) installation {
	ctx := t.Context()
	log := slog.New(slog.DiscardHandler)
	db := storetest.Open(t)
	accounts := &account.Service{Store: db, URL: "http://ajar.test/", OpenSignUp: true, Now: time.Now, Log: log}
	in := installation{db: db, accounts: accounts, sessions: map[string]string{}, tokens: map[string]string{}}
	for _, slug := range []string{"acme", "rival"} {
		team := account.Team{Name: slug}
		session := must(accounts.SignUp(ctx, "192.0.2.1", "owner@"+slug+".test", "a long enough password", team))
		access := must(accounts.AsMember(ctx, session.User, slug))
		_, token, err := accounts.AddToken(ctx, access, account.NewToken{Name: "reader", Role: store.Viewer})
		in.sessions[slug] = session.Token
		in.tokens[slug] = must(token, err)
		must(0, db.Edit(ctx, access.Org, fleet.At(time.Now()), func(s *store.Setup) error {
			s.Replace(&fleet.Config{Fleets: []*fleet.Fleet{fleettest.Fleet("shop", time.Minute, "a"),
				fleettest.Fleet("payroll", time.Minute, "a")}}, false)
			s.Pages = []store.Page{
				{Slug: slug, Fleets: []string{"shop"}, Domain: "status." + slug + ".test", Proved: slug == "acme"},
				{Slug: slug + "-staff", Private: true, Domain: "staff." + slug + ".test", Proved: slug == "acme"},
			}
			return nil
		}))
	}
	now := time.Now()
	a := aggregator.New(aggregator.Options{Store: db, Name: "test", Now: func() time.Time { return now }, Log: log})
	must(0, a.Step(ctx))
	in.aggregator = a
	in.now = &now
	in.Handler = web.Handler(web.Options{Ingester: a.Ingester, Assigner: a.Assigner, Publisher: a.Publisher,
		Ready: func() bool { return true }, Accounts: accounts, Log: log,
		Service: &manage.Service{Store: db, Now: time.Now, Live: a.Publisher}})
	return in
}

func (in installation) get(address string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, address, nil)
	response := httptest.NewRecorder()
	if len(header) == 2 {
		request.Header.Set(header[0], header[1])
	}
	in.ServeHTTP(response, request)
	return response
}

func TestAPrivatePageIsForMembersOnly(t *testing.T) {
	in := newInstallation(t)
	members := [][]string{{"Cookie", "ajar=" + in.sessions["acme"]}, {"Authorization", "Bearer " + in.tokens["acme"]}}
	strangers := [][]string{
		nil, {"Cookie", "ajar=" + in.sessions["rival"]}, {"Authorization", "Bearer " + in.tokens["rival"]},
		{"Cookie", "ajar=guess"},
	}
	for _, path := range []string{
		"", "status.json", "feed.atom", "badge/payroll/status.svg", "api/v2/summary.json", "fleets/payroll",
	} {
		for _, header := range members {
			response := in.get("/s/acme-staff/"+path, header...)
			h := response.Header()
			if response.Code != http.StatusOK || !strings.HasPrefix(h.Get("Cache-Control"), "private") ||
				h.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("a member gets %d for %q, with %v", response.Code, path, h)
			}
		}
		for _, root := range []string{
			"/s/acme-staff/", "/s/%61cme-staff/", "/s/rival-staff/../acme-staff/", "http://staff.acme.test/",
			"http://status.acme.test/s/acme-staff/",
		} {
			for _, header := range strangers {
				if response := in.get(root+path, header...); response.Code != http.StatusNotFound {
					t.Errorf("%v gets %d for %s%s", header, response.Code, root, path)
				}
			}
		}
	}
	in.db.Close()
	if response := in.get("/s/acme-staff/", members[0]...); response.Code != http.StatusServiceUnavailable {
		t.Errorf("with no database a member gets %d", response.Code)
	}
}

func TestAProvedDomainServesItsPageAndNothingElse(t *testing.T) {
	in := newInstallation(t)
	for address, wantShop := range map[string]bool{
		"http://status.acme.test/status.json": true, "http://STATUS.acme.test.:8080/status.json": true,
		"http://status.rival.test/status.json": false,
	} {
		body := in.get(address).Body.String()
		if strings.Contains(body, `"shop"`) != wantShop || strings.Contains(body, "payroll") {
			t.Errorf("%s gives %s", address, body)
		}
	}
	for path, want := range map[string]int{
		"/app":                      404,
		"/api/v1/openapi.json":      404,
		"/s/rival/":                 404,
		"/badge/payroll/status.svg": 404,
		"/healthz":                  200,
	} {
		if got := in.get("http://status.acme.test" + path).Code; got != want {
			t.Errorf("%s gives %d, want %d", path, got, want)
		}
	}
}

func TestOnlyATrustedProxyIsBelievedAboutItsClient(t *testing.T) {
	o := web.Options{
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")},
		ClientIPHeader: "X-Forwarded-For",
	}
	for _, test := range []struct{ peer, header, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"10.0.0.1:1", "", "10.0.0.1"},
		{"10.0.0.1:1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
		{"[::ffff:10.0.0.1]:1", "junk, 2001:db8::1", "2001:db8::1"},
	} {
		request := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": {test.header}}}
		if got := o.ClientAddress(request); got != test.want {
			t.Errorf("from %s with %q the client is %s", test.peer, test.header, got)
		}
	}
}

func TestAMemberCanLeaveTheMailOfAPageThatBecamePrivate(t *testing.T) {
	in := newInstallation(t)
	page := in.aggregator.Publisher.Page("acme-staff")
	var link string
	who := store.Subscriber{Page: page.Slug, Email: "member@example.com"}
	err := in.db.Subscribe(t.Context(), page.Org, who, page.At, func(token string) fleet.Event {
		link = "/s/acme-staff/subscription/" + token + "/unsubscribe"
		return fleet.Event{ID: "ask"}
	})
	if err != nil {
		t.Fatal(err)
	}
	if response := in.get(link, "Cookie", "ajar="+in.sessions["acme"]); response.Code != http.StatusOK {
		t.Errorf("the link gives %d", response.Code)
	}
}

func TestABugInAHandlerIsLoggedAsAnError(t *testing.T) {
	in := newInstallation(t)
	var log strings.Builder
	a := in.aggregator
	server := httptest.NewServer(web.Handler(web.Options{
		Ingester: a.Ingester, Assigner: a.Assigner, Publisher: a.Publisher, Accounts: in.accounts,
		Service: &manage.Service{Store: in.db, Now: time.Now, Live: a.Publisher},
		Ready:   func() bool { panic("the bug") }, Log: slog.New(slog.NewTextHandler(&log, nil)),
	}))
	if response, err := http.Get(server.URL + "/readyz"); err == nil {
		response.Body.Close()
		t.Errorf("the answer was %s", response.Status)
	}
	server.Close()
	if got := log.String(); !strings.Contains(got, "level=ERROR") || !strings.Contains(got, "the bug") {
		t.Errorf("the log has %q", got)
	}
}
