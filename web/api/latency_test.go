package api_test

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestLatencyThroughTheClient(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("shop")
	editor := r.as("shop", store.Editor)
	editor.expect(http.StatusCreated, "PUT /fleets/web",
		`{"hosts": ["a", "b"], "targets": ["https://{host}.shop.test/"]}`)
	api := must(client.New(r.server.URL, r.as("shop", store.Viewer).token, false))
	empty := editor.expect(http.StatusOK, "GET /fleets/web/latency", "").body
	equal(t, "whether an empty history has a null or a percentile",
		strings.Contains(empty, "null") || strings.Contains(empty, "p50"), false)

	r.rounds(3)
	r.rounds(2, ft.Closed("b"))
	r.now.Add(1000)
	h := must(api.Latency(t.Context(), "web", client.LatencyQuery{Window: "90d"}))
	equal(t, "the step", h.StepSeconds, 86400)
	equal(t, "the checks and the closed ones", [2]int64{h.Checks, h.Closed}, [2]int64{32, 8})
	equal(t, "the hosts", strings.Join(h.Hosts, " "), "a b")
	equal(t, "the slower host", h.Groups[0].Name, "b")

	// The rig's timings are the same in each round, and every second door is for mail.
	var slowest time.Duration
	for timings := range slices.Chunk(ft.Timings(8, 1), 2) {
		slowest = max(slowest, timings[0].TLS)
	}
	h = must(api.Latency(t.Context(), "web", client.LatencyQuery{Window: "1y", Host: "a", Stage: "tls", By: "region"}))
	equal(t, "the region", h.Groups[0].Name, "aws")
	if want := client.Millis(slowest); math.Abs(h.P99-want) > want*h.RelativeError {
		t.Errorf("p99 of host a's handshakes is %v ms, want %v", h.P99, want)
	}

	for _, query := range []string{
		"window=59m", "window=398d", "window=90", "stage=http", "by=door", "end=1", "hots=a",
	} {
		editor.expect(http.StatusUnprocessableEntity, "GET /fleets/web/latency?"+query, "")
	}
	editor.expect(http.StatusCreated, "PUT /fleets/job", `{"period": "1h"}`)
	editor.expect(http.StatusUnprocessableEntity, "GET /fleets/job/latency", "")
}
