package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"ajar/client"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestMetricsAreTheOrganisationsOwnAndAgreeWithItsStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	r.as("acme", store.Editor).expect(201, "PUT /fleets/web", acmeFleet)
	r.rounds(6)
	r.rounds(2, ft.Closed())
	viewer := r.as("acme", store.Viewer)
	got := viewer.expect(200, "GET /metrics", "")
	status := decode[client.FleetStatus](viewer.expect(200, "GET /fleets/web/status", ""))
	for _, want := range []string{
		fmt.Sprintf(`ajar_uptime_ratio{fleet="web",page="acme",window="7d"} %.5g`, *status.Uptime["7d"].Percent/100),
		fmt.Sprintf(`ajar_door_open{door=%q,family="IPv4",fleet="web",host="a",name="a.alpha.test",page="acme",`+
			`protocol="https",provider="alpha",region="aws"} 0`, status.Doors[0].ID),
		"ajar_stale 0",
	} {
		if !strings.Contains(got.body, want+"\n") {
			t.Errorf("%s is missing from:\n%s", want, got.body)
		}
	}
	for _, others := range []string{`page="main"`, "ajar_leader", "ajar_region_", "go_goroutines"} {
		if strings.Contains(got.body, others) {
			t.Errorf("a tenant is shown %s", others)
		}
	}
	equal(t, "it is text", strings.HasPrefix(got.header.Get("Content-Type"), "text/plain; version=0.0.4"), true)
	equal(t, "the caching", got.header.Get("Cache-Control"), "no-store")
}

func TestTooManyScrapesAreRefusedToThatOrganisationAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	r.addOrg("rival")
	acme := r.as("acme", store.Editor)
	acme.expect(201, "PUT /fleets/web", `{"targets": ["https://{host}.acme.test"], "hosts": [`+hostList(100)+`]}`)
	r.rounds(1)
	scrapes := 0
	for scrapes < 100 && acme.send("GET /metrics", "").status == http.StatusOK {
		scrapes++
	}
	// Its 800 doors take about a quarter of its limit, and ten times the limit may come at once.
	if scrapes < 35 || scrapes > 45 {
		t.Fatalf("%d scrapes were answered at once, want about 40", scrapes)
	}
	acme.expect(429, "GET /metrics", "")
	acme.expect(200, "GET /fleets", "")
	r.as("rival", store.Viewer).expect(200, "GET /metrics", "")
	r.now.Add((2 * time.Second).Milliseconds())
	acme.expect(200, "GET /metrics", "")
}

// stalledReader takes nothing until it is let go.
type stalledReader struct {
	*httptest.ResponseRecorder
	stalled, release chan struct{}
}

func (r stalledReader) Write(data []byte) (int, error) {
	r.stalled <- struct{}{}
	<-r.release
	return len(data), nil
}

func TestUnreadScrapesAreFewAndHoldUpNothingElse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	r.addOrg("rival")
	acme := r.as("acme", store.Viewer)
	stalled := make(chan struct{})
	release := make(chan struct{})
	var scrapes sync.WaitGroup
	for range 3 {
		request := httptest.NewRequest(http.MethodGet, client.Root+"/metrics", nil)
		request.Header.Set("Authorization", "Bearer "+acme.token)
		reader := stalledReader{ResponseRecorder: httptest.NewRecorder(), stalled: stalled, release: release}
		scrapes.Go(func() { r.server.Config.Handler.ServeHTTP(reader, request) })
		<-stalled
	}
	acme.expect(429, "GET /metrics", "")
	acme.expect(200, "GET /fleets", "")
	r.as("rival", store.Viewer).expect(200, "GET /metrics", "")
	close(release)
	scrapes.Wait()
	acme.expect(200, "GET /metrics", "")
}

func hostList(count int) string {
	hosts := make([]string, count)
	for i := range hosts {
		hosts[i] = fmt.Sprintf(`"h%d"`, i)
	}
	return strings.Join(hosts, ",")
}
