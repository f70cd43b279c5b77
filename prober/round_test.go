package prober_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/prober"
	"ajar/simnet"
)

const shopURL = "https://www.shop.test/"

// onDial lets a test see or fail each connection of the rig's prober.
func (r *rig) onDial(hook func(network string, to netip.AddrPort) error) {
	dial := r.options.Network.Dial
	r.options.Network.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		if err := hook(network, to); err != nil {
			return nil, err
		}
		return dial(ctx, network, to)
	}
}

func TestFortyDoorsAreOpenAndTheSameEachRound(t *testing.T) {
	r := newLoneRig(t)
	found := r.expect(r.Fleet, "20 open "+alpha, "20 open "+beta)
	if len(found.Certificates) != 5 || len(found.Warnings) != 0 || found.NoDirectDNS {
		t.Errorf("got %d certificates, warnings %v, NoDirectDNS %t", len(found.Certificates), found.Warnings,
			found.NoDirectDNS)
	}
	for _, d := range found.Doors {
		if names := found.Certificates[d.Certificates[0]].Names; names[0] != d.Door.Host+".triple.test" {
			t.Errorf("%s of host %s served the certificate of %v", d.Door, d.Door.Host, names)
		}
	}
	r.steady(r.Fleet, found, 3)
}

func TestOneDoorLeftOpenIsDegraded(t *testing.T) {
	r := newLoneRig(t)
	for _, fault := range []simnet.Fault{
		{Target: "beta"}, {Port: 25}, {Target: "b"}, {Target: "c"}, {Target: "d"}, {Target: "e"},
		{Target: "a", Family: fleet.IPv6},
	} {
		fault.Effect = simnet.Refuse
		r.Block(fault)
	}
	r.verdict(r.Fleet, r.expect(r.Fleet, "1 open "+alpha, "19 closed:connect "+alpha, "6 closed:dns "+beta),
		fleet.Degraded)
}

func TestEveryAddressIsTriedOnceForAllProviders(t *testing.T) {
	r := newRig(t)
	r.AddZone("dual.test", r.Alpha, r.Beta).
		Add(append(r.www.Records("www.dual.test"), "www.dual.test A "+r.AddHost("dead").IPv4.String())...)
	r.serveAs("www.dual.test")
	var dials atomic.Int32
	r.onDial(func(_ string, to netip.AddrPort) error {
		if to.Addr() == r.www.IPv4 {
			dials.Add(1)
		}
		return nil
	})
	f := fleetOf("https://www.dual.test/")
	found := r.expect(f, "2 open "+alpha, "2 open "+beta)
	if d := found.Doors[0]; !d.DeadAddress || len(d.Addresses) != 2 || found.Doors[1].DeadAddress || dials.Load() != 1 {
		t.Errorf("after %d dials, got %+v", dials.Load(), found.Doors)
	}
	r.verdict(f, found, fleet.Degraded)
	r.steady(f, found, 8) // the records come in a new order each time
}

func TestAFailureIsTriedOnceMore(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int32
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) != 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	f := fleetOf(shopURL)
	f.IP = []fleet.Family{fleet.IPv4}
	r.expect(f, "1 open "+alpha)
	r.mentions(r.expect(f, "1 closed:http "+alpha), "status 503, not 200-399")
	if requests.Load() != 4 {
		t.Errorf("two rounds made %d requests, want 4", requests.Load())
	}
}

func TestARefusalDoesNotEndTheRoundBeforeSlowSuccesses(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) }))
	f := fleetOf(shopURL, "tcp://www.shop.test:22")
	f.SlowAfter = 200 * time.Millisecond
	for _, d := range r.expect(f, "2 open "+alpha, "2 closed:connect "+alpha).Doors {
		if d.Slow != (d.State == fleet.Open) {
			t.Errorf("%s is %s, and Slow is %t", d.Door, d.State, d.Slow)
		}
	}
}

// This test and the next run alone: their rounds leave DNS a second, which other tests' handshakes could use up.
func TestAnAttemptCutShortByTheRoundIsUntested(t *testing.T) {
	r := newRig(t)
	r.expect(fleetOf(shopURL), "2 open "+alpha) // so that the short round is not spent on finding the zone
	r.Block(simnet.Fault{Target: r.www.Name})
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	start := time.Now()
	found, _ := r.started().Probe(ctx, prober.Job{Unguarded: true, Fleet: fleetOf(shopURL)})
	got := tally(found)
	if !slices.Equal(got, []string{"2 unknown:overloaded " + alpha}) || time.Since(start) > 5*time.Second {
		t.Errorf("after %v, got %q", time.Since(start), got)
	}
}

func TestARetryCutShortLeavesTheFirstFailureStanding(t *testing.T) {
	r := newRig(t)
	r.expect(fleetOf(shopURL), "2 open "+alpha)
	r.Block(simnet.Fault{Target: r.www.Name})
	f := fleetOf(shopURL)
	f.Interval = 4 * time.Second
	f.Timeout = 2500 * time.Millisecond
	r.mentions(r.expect(f, "2 closed:connect "+alpha), "did not answer in time")
}

func TestStagesAreTimedAndProgressIsTold(t *testing.T) {
	r := newRig(t)
	awaitIdle()
	var done, total int
	found, timings := r.started().Probe(t.Context(), prober.Job{
		Unguarded: true,
		Fleet:     fleetOf(shopURL, "tcp://www.shop.test:80", "tls://www.shop.test"),
		Progress: func(d, n int) {
			done = d
			total = n
		},
	})
	for i, d := range found.Doors {
		took := timings[i]
		if d.State != fleet.Open || took.DNS <= 0 || took.Connect <= 0 ||
			(took.TLS > 0) == (d.Door.Protocol == fleet.TCP) || (took.Reply > 0) != (d.Door.Protocol == fleet.HTTPS) {
			t.Errorf("%s is %s after %+v", d.Door, d.State, took)
		}
	}
	if done != 6 || total != 6 {
		t.Errorf("progress ended at %d of %d", done, total)
	}
}

func TestLocalhostNeedsNoDNS(t *testing.T) {
	r := newLoneRig(t) // or another test's server could take the port once it is closed
	server := httptest.NewServer(says("ok"))
	defer server.Close()
	r.options.Network = prober.SystemNetwork()
	r.options.Network.HostsFile = ""
	r.onDial(func(network string, to netip.AddrPort) error {
		if network != "tcp" || !to.Addr().IsLoopback() || to.Port() == 53 {
			t.Errorf("dialled %s %s", network, to)
			return os.ErrPermission
		}
		return nil
	})
	f := fleetOf(strings.Replace(server.URL, "127.0.0.1", "localhost", 1), server.URL)
	r.verdict(f, r.expect(f, "2 open system"), fleet.Up)
	server.Close()
	r.verdict(f, r.probe(f), fleet.Down)
}

func TestMemoryOutlastsTheProber(t *testing.T) {
	r := newLoneRig(t)
	r.options.MemoryFile = filepath.Join(t.TempDir(), "state", "memory.json")
	r.probe(r.Fleet)
	r.restart()

	t.Log("with no resolver, the delegations on disk still lead to the providers")
	lift := r.Block(simnet.Fault{Target: simnet.Resolver, Effect: simnet.Refuse})
	r.expect(r.Fleet, "20 open "+alpha, "20 open "+beta)
	r.restart()
	lift()

	t.Log("a dark provider's doors close and do not vanish")
	r.Block(simnet.Fault{Target: "alpha", Effect: simnet.Refuse})
	r.expect(r.Fleet, "20 closed:dns "+alpha, "20 open "+beta)

	t.Log("until the fleet is forgotten")
	r.prober.Keep([]string{"another"})
	r.restart()
	r.expect(r.Fleet, "6 closed:dns "+alpha, "20 open "+beta)
}

func TestMemoryIsWrittenOnlyOnChange(t *testing.T) {
	r := newRig(t)
	r.options.MemoryFile = filepath.Join(t.TempDir(), "memory.json")
	if err := os.WriteFile(r.options.MemoryFile, []byte(`{"fleets": [`), 0o600); err != nil {
		t.Fatal(err)
	}
	r.expect(fleetOf(shopURL), "2 open "+alpha)
	r.restart()
	r.started()
	if err := os.Remove(r.options.MemoryFile); err != nil {
		t.Fatal(err)
	}
	r.probe(fleetOf(shopURL))
	r.restart()
	if _, err := os.Stat(r.options.MemoryFile); err == nil {
		t.Error("a round that learned nothing wrote the memory")
	}
}

func TestBlindedKeepsOnlyTheDoors(t *testing.T) {
	r := newRig(t)
	found := r.probe(fleetOf(shopURL))
	blind := prober.Blinded(found, fleet.ClockJumped)
	got := tally(blind)
	if !slices.Equal(got, []string{"2 unknown:clock " + alpha}) || found.Doors[0].State != fleet.Open {
		t.Errorf("got %q, and the original is %q", got, tally(found))
	}
}

func TestAFleetFromANewerAggregatorIsUntested(t *testing.T) {
	newRig(t).expect(fleetOf("quic://www.shop.test"), "1 unknown:targets")
}

func TestBlackHolesDelayNoOtherFleet(t *testing.T) {
	r := newLoneRig(t)
	r.Block(simnet.Fault{Target: "a"})
	ctx, cancel := context.WithCancel(t.Context())
	var stuck sync.WaitGroup
	var ended atomic.Int32
	p := r.started()
	for i := range 1000 {
		stuck.Go(func() {
			p.Probe(ctx, prober.Job{Unguarded: true, Key: fmt.Sprint(i),
				Fleet: fleetOf("https://" + r.Host("a").IPv4.String())})
			ended.Add(1)
		})
	}
	r.expect(fleetOf(shopURL), "2 open "+alpha)
	if ended.Load() > 0 {
		t.Error("the healthy fleet waited for a black hole")
	}
	cancel()
	stuck.Wait()
}

// BenchmarkRound includes the simulated servers' work, which is in the same process.
func BenchmarkRound(b *testing.B) {
	world := simnet.NewWorld()
	defer world.Close()
	web := *world.Fleet
	web.Targets = web.Targets[:2]
	for name, f := range map[string]*fleet.Fleet{"https": &web, "https and mail": world.Fleet} {
		b.Run(name, func(b *testing.B) {
			p, err := prober.New(prober.Options{Network: world.Network(region)})
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			doors := 0
			for b.Loop() {
				found, _ := p.Probe(b.Context(), prober.Job{Unguarded: true, Fleet: f})
				if slices.ContainsFunc(found.Doors, func(d fleet.DoorResult) bool { return d.State != fleet.Open }) {
					b.Fatal(details(found))
				}
				doors += len(found.Doors)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(doors), "µs/door")
		})
	}
}
