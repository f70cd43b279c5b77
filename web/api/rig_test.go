package api_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"ajar/account"
	"ajar/aggregator"
	"ajar/alert/outbox"
	"ajar/client"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/manage"
	"ajar/prober"
	"ajar/simnet"
	"ajar/store"
	ft "ajar/test/fleettest"
	"ajar/test/storetest"
	"ajar/web/api"
)

// rig is the API over a real aggregator and database, with a clock and a region that the test works.
type rig struct {
	t        *testing.T
	db       *store.Store
	live     *aggregator.Aggregator
	accounts *account.Service
	server   *httptest.Server
	// hook takes webhooks, and counts them in hooked.
	hook   *httptest.Server
	hooked atomic.Int64
	now    atomic.Int64
	// zone is shop.test, in the simulated network that the prober looks at.
	zone *simnet.Zone
	// stepping lets one goroutine at a time step the aggregator.
	stepping sync.Mutex
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, db: storetest.Open(t)}
	r.now.Store(time.Now().UnixMilli())
	must(r.db.AddRegion(t.Context(), 0, "aws", r.instant()))
	log := slog.New(slog.DiscardHandler)
	r.live = aggregator.New(aggregator.Options{
		Store:     r.db,
		Name:      "one",
		Now:       r.clock,
		Log:       log,
		Retention: aggregator.DefaultRetention,
	})
	r.accounts = &account.Service{Store: r.db, URL: "https://ajar.test", Now: r.clock, Log: log}
	r.hook = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { r.hooked.Add(1) }))
	t.Cleanup(r.hook.Close)
	e := echo.New()
	e.Use(onlyDeclaredAnswers(t, e))
	api.Register(e, api.Options{Accounts: r.accounts, Log: log, Service: &manage.Service{
		Store: r.db, Now: r.clock, Live: r.live.Publisher, Prober: r.newProber(t),
		Senders: outbox.NewSenders(nil, func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, r.hook.Listener.Addr().String())
		}),
	}})
	r.server = httptest.NewServer(e)
	t.Cleanup(r.server.Close)
	r.keepStepping()
	return r
}

func (r *rig) newProber(t *testing.T) *prober.Prober {
	world := simnet.NewWorld()
	t.Cleanup(world.Close)
	r.zone = world.AddZone("shop.test", world.Alpha, world.Beta)
	host := world.AddHost("shop")
	host.SetCertificate(world.CA.Issue(40*fleet.Day, "shop.test"))
	host.ServeWeb(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	world.Publish("shop.test", host)
	// its dialler reaches nothing else
	simulated := []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	p := must(prober.New(prober.Options{Network: world.Network("here"), AllowNet: simulated}))
	t.Cleanup(func() { p.Close() })
	return p
}

func (r *rig) instant() fleet.Instant { return fleet.Instant(r.now.Load()) }
func (r *rig) clock() time.Time       { return r.instant().Time() }

func (r *rig) step() {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	_ = r.live.Step(r.t.Context()) // one test closes the database
}

func (r *rig) keepStepping() {
	r.step()
	var stepper sync.WaitGroup
	stepper.Go(func() {
		for r.t.Context().Err() == nil {
			r.step()
			time.Sleep(5 * time.Millisecond)
		}
	})
	r.t.Cleanup(stepper.Wait)
}

// rounds has the region report those faults on the only fleet, for some rounds.
func (r *rig) rounds(count int, faults ...ft.Fault) {
	region := must(r.db.Regions(r.t.Context()))[0]
	for range count {
		r.step()
		assignment := must(r.live.Assigner.Assignment(region, wire.Caller{}, ""))
		revision := assignment.Fleets[0]
		r.now.Store(int64(revision.RoundAt(r.instant()).End))
		findings := ft.Findings(ft.Doors(revision.Fleet), faults...)
		findings.Certificates = []fleet.Certificate{
			{Fingerprint: "ab", Names: []string{"a.shop.test"}, NotAfter: r.instant().Add(10 * fleet.Day)},
		}
		findings.Doors[0].Certificates = []int{0}
		must(r.live.Ingester.Upload(r.t.Context(), region, &wire.Upload{
			Installation: assignment.Installation,
			Findings:     append(new(wire.Upload).Findings, wire.EncodeFindings(findings)),
			Reports: []wire.Report{{Fleet: revision.ID, Revision: revision.Number, Round: revision.RoundAt(r.instant()),
				Timings: wire.EncodeTimings(ft.Timings(len(findings.Doors), 1))}},
		}, 0))
		r.step()
	}
}

// caller holds one token, or none.
type caller struct {
	*rig
	token string
}

func (r *rig) addOrg(slug string) {
	must(r.db.AddOrg(r.t.Context(), slug, slug))
}

func (r *rig) as(slug string, role store.Role) caller {
	operator := must(r.accounts.AsOperator(r.t.Context(), slug))
	_, secret, err := r.accounts.AddToken(r.t.Context(), operator, account.NewToken{Name: "test", Role: role})
	return caller{r, must(secret, err)}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes a route like "GET /fleets".
func (c caller) send(route, body string) reply {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequest(method, c.server.URL+client.Root+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl does
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.server.Client().Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (c caller) expect(status int, route, body string) reply {
	c.t.Helper()
	got := c.send(route, body)
	if got.status != status {
		c.t.Fatalf("%s gave %d, want %d: %s", route, got.status, status, got.body)
	}
	if kind := got.header.Get("Content-Type"); status >= http.StatusBadRequest && kind != "application/problem+json" {
		c.t.Fatalf("%s gave its %d as %q", route, status, kind)
	}
	return got
}

func decode[T any](r reply) (value T) {
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		panic(err)
	}
	return value
}

func list[T any](c caller, path string) []T {
	c.t.Helper()
	return decode[client.List[T]](c.expect(http.StatusOK, "GET "+path, "")).Items
}
