package prober_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
	"ajar/simnet"
)

// TestMain runs many tests at once, since most of them only wait for a time-out.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "64")
	os.Exit(m.Run())
}

// starting lets one test at a time through awaitIdle.
var starting sync.Mutex

// awaitIdle returns once every other goroutine is waiting. Tests call it before they compute, so they overlap only
// in their waits, however slow the machine is. Otherwise their handshakes would use up each other's timeouts.
func awaitIdle() {
	starting.Lock()
	defer starting.Unlock()
	samples := []metrics.Sample{
		{Name: "/sched/goroutines/runnable:goroutines"},
		{Name: "/sched/goroutines/running:goroutines"},
	}
	for {
		// This comes first, so that the last test to be let through gets under way.
		time.Sleep(time.Millisecond)
		metrics.Read(samples)
		if samples[0].Value.Uint64()+samples[1].Value.Uint64() <= 1 {
			return
		}
	}
}

const (
	region = "here"
	alpha  = "alpha-dns.test"
	beta   = "beta-dns.example"
	// brief is the timeout of tests that wait for one. The others have a long one, so load cannot fail them.
	brief = 1500 * time.Millisecond
)

// rig is the simulated world with one more site, www.shop.test at alpha, and a prober.
type rig struct {
	*simnet.World
	t       *testing.T
	shop    *simnet.Zone
	www     *simnet.Host
	options prober.Options
	prober  *prober.Prober
	// tenant is the organisation whose rounds are run, or zero for the operator's file.
	tenant fleet.OrgID
	quota  int
	share  float64
	// guarded says that the last round was a tenant's. Lookups that outlast their round read it.
	guarded atomic.Bool
}

func newRig(t *testing.T) *rig {
	r := newLoneRig(t)
	t.Parallel()
	return r
}

// newLoneRig is for a test that runs alone: one that cannot wait its turn, or whose rounds compute
// for long enough to starve those under way, as the world's 40 doors do under the race detector.
func newLoneRig(t *testing.T) *rig {
	awaitIdle()
	r := &rig{World: simnet.NewWorld(), t: t}
	t.Cleanup(r.Close)
	r.shop = r.AddZone("shop.test", r.Alpha)
	r.www = r.site("www.shop.test", says("ok"))
	r.options = prober.Options{Network: r.Network(region), Log: slog.New(slog.DiscardHandler)}
	return r
}

// useSmallShare gives tenants a fifth of the usual limits, which a test can spend in under a second of CPU.
func (r *rig) useSmallShare() {
	r.quota = prober.DefaultDoorQuota
	r.share = 0.2
}

// site adds a web server with a good certificate, and publishes its name.
func (r *rig) site(name string, handler http.HandlerFunc) *simnet.Host {
	host := r.AddHost(name)
	host.SetCertificate(r.CA.Issue(60*fleet.Day, name))
	host.ServeWeb(handler)
	r.Publish(name, host)
	return host
}

// serveAs makes www.shop.test answer to another name instead.
func (r *rig) serveAs(name string) { r.www.SetCertificate(r.CA.Issue(60*fleet.Day, name)) }

func says(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func redirects(code int, to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, code) }
}

func fleetOf(urls ...string) *fleet.Fleet {
	f := &fleet.Fleet{Name: "shop", Interval: 30 * time.Second, Timeout: 10 * time.Second, Need: 1}
	for _, url := range urls {
		f.Targets = append(f.Targets, fleet.Target{
			URL:       url,
			Status:    fleet.Statuses{{From: 200, To: 399}},
			Redirects: fleet.MaxRedirects,
		})
	}
	return f
}

// hurried gives a fleet a short round, in the default proportion to its timeout.
func hurried(f *fleet.Fleet) *fleet.Fleet {
	short := *f
	short.Interval = 3 * brief
	short.Timeout = brief
	return &short
}

// restart closes the prober. The next round has a new one, with the rig's options.
func (r *rig) restart() {
	if r.prober != nil {
		if err := r.prober.Close(); err != nil {
			r.t.Error(err)
		}
		r.prober = nil
	}
}

func (r *rig) started() *prober.Prober {
	r.t.Helper()
	if r.prober == nil {
		var err error
		r.prober, err = prober.New(r.options)
		if err != nil {
			r.t.Fatal(err)
		}
		r.t.Cleanup(r.restart)
	}
	return r.prober
}

// probe runs a round, and checks what must hold of all findings.
func (r *rig) probe(f *fleet.Fleet) *fleet.Findings {
	r.t.Helper()
	awaitIdle()
	return r.probeNow(f)
}

// probeNow is probe for a test that has called awaitIdle itself, since it times something from the round's start.
func (r *rig) probeNow(f *fleet.Fleet) *fleet.Findings {
	r.t.Helper()
	r.guarded.Store(r.tenant != 0)
	found, timings := r.started().Probe(r.t.Context(), prober.Job{
		Key:       f.Name,
		Fleet:     f,
		Org:       r.tenant,
		DoorQuota: r.quota,
		Share:     r.share,
		Unguarded: r.tenant == 0,
		// A region asks for these, so every failure that a test stages must survive their making.
		OnAnswers: func([]fleet.Answer) {},
	})
	if _, err := wire.DecodeFindings(wire.EncodeFindings(found)); err != nil {
		r.t.Errorf("an aggregator would refuse the findings: %v", err)
	}
	if len(timings) != len(found.Doors) ||
		!slices.IsSortedFunc(found.Doors, func(a, b fleet.DoorResult) int { return a.Door.Compare(b.Door) }) {
		r.t.Errorf("the doors are out of order, or do not match the %d timings", len(timings))
	}
	for _, d := range found.Doors {
		if (d.State == fleet.Untested) != (d.Blindness != "") || (d.State == fleet.Closed) != (d.Stage != "") ||
			d.State != fleet.Open && d.Detail == "" {
			r.t.Errorf("a door does not explain itself: %+v", d)
		}
		if len(d.Detail) > 300 || !utf8.ValidString(d.Detail) || strings.ContainsFunc(d.Detail, unicode.IsControl) {
			r.t.Errorf("the detail %q is not one short line", d.Detail)
		}
	}
	return found
}

// expect runs a round and compares its doors, counted as in "2 open alpha-dns.test" or "1 closed:dns system".
func (r *rig) expect(f *fleet.Fleet, want ...string) *fleet.Findings {
	r.t.Helper()
	found := r.probe(f)
	slices.Sort(want)
	if got := tally(found); !slices.Equal(got, want) {
		r.t.Fatalf("got doors %q, want %q\n%s", got, want, details(found))
	}
	return found
}

func tally(found *fleet.Findings) []string {
	counts := map[string]int{}
	for _, d := range found.Doors {
		state := strings.TrimSuffix(d.State.String()+":"+cmp.Or(string(d.Stage), string(d.Blindness)), ":")
		counts[strings.TrimSpace(state+" "+d.Door.Provider)]++
	}
	var lines []string
	for kind := range maps.Keys(counts) {
		lines = append(lines, fmt.Sprint(counts[kind], " ", kind))
	}
	slices.Sort(lines)
	return lines
}

func details(found *fleet.Findings) string {
	var text strings.Builder
	for _, d := range found.Doors {
		fmt.Fprintf(&text, "%s: %s\n", d.Door, d.Detail)
	}
	for _, w := range found.Warnings {
		fmt.Fprintf(&text, "%s: %s\n", w.Kind, w.Detail)
	}
	return text.String()
}

func (r *rig) mentions(found *fleet.Findings, words string) {
	r.t.Helper()
	if !strings.Contains(details(found), words) {
		r.t.Errorf("nothing says %q in:\n%s", words, details(found))
	}
}

func (r *rig) verdict(f *fleet.Fleet, found *fleet.Findings, want fleet.State) {
	r.t.Helper()
	if got := fleet.Judge(f, []fleet.Report{{Findings: found}}).State; got != want {
		r.t.Errorf("the fleet is %s, want %s\n%s", got, want, details(found))
	}
}

// steady runs more rounds, whose findings must be the same to the byte.
func (r *rig) steady(f *fleet.Fleet, first *fleet.Findings, rounds int) {
	r.t.Helper()
	for range rounds {
		if next := r.probe(f); !slices.Equal(wire.EncodeFindings(first), wire.EncodeFindings(next)) {
			r.t.Fatalf("the findings changed from\n%s\nto\n%s", details(first), details(next))
		}
	}
}
