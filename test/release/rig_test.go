package release

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ajar/account"
	"ajar/aggregator"
	"ajar/manage"
	"ajar/store"
	"ajar/test/pgtest"
	"ajar/web"
)

func TestMain(m *testing.M) {
	defer pgtest.RemoveShared()
	m.Run()
}

const publicURL = "https://status.example.org/"

var quiet = slog.New(slog.DiscardHandler)

// keys are the secrets that the release gave out, and the moment at which it stopped.
var keys = decode[struct {
	RegionToken        string `json:"region_token"`
	RevokedRegionToken string `json:"revoked_region_token"`
	OperatorToken      string `json:"operator_token"`
	OwnerToken         string `json:"owner_token"`
	ViewerToken        string `json:"viewer_token"`
	RevokedToken       string `json:"revoked_token"`
	DeletedToken       string `json:"deleted_token"`
	WatchdogToken      string `json:"watchdog_token"`
	WebhookSecret      string `json:"webhook_secret"`
	Unconfirmed        string `json:"unconfirmed_subscription"`
	Subscription       string
	Password           string
	Session            string
	Invitation         string
	StoppedAt          time.Time `json:"stopped_at"`
}](fixture("keys.json"))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func decode[T any](encoded []byte) (value T) {
	if err := json.Unmarshal(encoded, &value); err != nil {
		panic(err.Error() + ": " + string(encoded))
	}
	return value
}

// copyOf returns a copy of a fixture that a test may change.
func copyOf(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, fixture(name), 0o600))
	return path
}

func proberFolder(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/prober")))
	return dir
}

// onEachDatabase runs a test on the release's data, opened in each way that an upgrade can take.
func onEachDatabase(t *testing.T, test func(t *testing.T, db *store.Store)) {
	t.Parallel()
	ways := []struct {
		name     string
		open     func(t *testing.T) (*store.Store, error)
		imported bool
	}{
		{name: "SQLite in place", open: func(t *testing.T) (*store.Store, error) {
			return store.OpenSQLite(copyOf(t, "ajar.db"))
		}},
		{name: "imported into SQLite", imported: true, open: func(t *testing.T) (*store.Store, error) {
			return store.OpenSQLite(filepath.Join(t.TempDir(), "ajar.db"))
		}},
		{name: "imported into PostgreSQL", imported: true, open: func(t *testing.T) (*store.Store, error) {
			return store.OpenPostgres(pgtest.SharedServer(t).NewDatabase(t))
		}},
	}
	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) {
			t.Parallel()
			db := must(way.open(t))
			t.Cleanup(func() { db.Close() })
			if way.imported {
				check(t, db.Import(t.Context(), bytes.NewReader(fixture("ajar.export")), func(string, int64) {}))
			}
			must(db.Migrate(t.Context()))
			test(t, db)
		})
	}
}

// site is an aggregator with all its routes. Its clock stands still, so the fixtures never age.
type site struct {
	t          *testing.T
	aggregator *aggregator.Aggregator
	handler    http.Handler
}

func clockAt(now time.Time) func() time.Time { return func() time.Time { return now } }

// newSite has yet to read its database.
func newSite(t *testing.T, db *store.Store, now time.Time, checkInFile string) site {
	a := aggregator.New(aggregator.Options{
		Store: db, Name: "upgraded", Now: clockAt(now), Log: quiet, Retention: aggregator.DefaultRetention,
		URL: publicURL, CheckInFile: checkInFile, Subscriptions: true,
	})
	handler := web.Handler(web.Options{
		Ingester: a.Ingester, Assigner: a.Assigner, Publisher: a.Publisher, Ready: func() bool { return true },
		Log:      quiet,
		Service:  &manage.Service{Store: db, Now: clockAt(now), Live: a.Publisher},
		Accounts: &account.Service{Store: db, URL: publicURL, Now: clockAt(now), Log: quiet},
	})
	return site{t: t, aggregator: a, handler: handler}
}

// serve runs a site at the moment when the release stopped.
func serve(t *testing.T, db *store.Store) site {
	return newSite(t, db, keys.StoppedAt, filepath.Join(t.TempDir(), "check-ins")).run()
}

func (s site) run() site {
	s.background(func(ctx context.Context) {
		if err := s.aggregator.Run(ctx); err != nil {
			s.t.Error(err)
		}
	})
	<-s.aggregator.Started()
	return s
}

func (s site) background(work func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { work(s.t.Context()) })
	s.t.Cleanup(running.Wait)
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// ask takes a path, or a whole URL.
func (s site) ask(method, path string, header http.Header, body []byte) *httptest.ResponseRecorder {
	if strings.HasPrefix(path, "/") {
		path = publicURL + path[1:]
	}
	request := httptest.NewRequest(method, path, bytes.NewReader(body))
	if header != nil {
		request.Header = header
	}
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, request)
	return response
}

// want fetches a path, checks its status and that it holds the texts, and returns its body.
func (s site) want(path string, header http.Header, status int, texts ...string) string {
	s.t.Helper()
	response := s.ask(http.MethodGet, path, header, nil)
	body := response.Body.String()
	if response.Code != status {
		s.t.Errorf("%s has status %d, want %d: %.300s", path, response.Code, status, body)
	}
	wantText(s.t, path, body, texts...)
	return body
}

func wantText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %.2000s", what, part, text)
		}
	}
}

// wantList compares a list of the API's, in any order, with one line for each item.
func wantList[T any](s site, token, path string, line func(T) string, want ...string) {
	s.t.Helper()
	list := decode[struct{ Items []T }]([]byte(s.want("/api/v1"+path, bearer(token), http.StatusOK)))
	var got []string
	for _, item := range list.Items {
		got = append(got, line(item))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		s.t.Errorf("%s lists\n%s\nwant\n%s", path, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
