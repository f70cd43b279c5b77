package prober_test

import (
	"net/netip"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/prober"
	"ajar/simnet"
)

var effects = map[string]simnet.Effect{"dropped": simnet.Drop, "refused": simnet.Refuse, "no route": simnet.NoRoute}

// forEffects runs a test with each way of cutting traffic off, and a fleet whose round suits it.
func forEffects(t *testing.T, test func(r *rig, effect simnet.Effect, f *fleet.Fleet)) {
	t.Parallel()
	for name, effect := range effects {
		t.Run(name, func(t *testing.T) {
			f := fleetOf(shopURL)
			if effect == simnet.Drop {
				f = hurried(f)
			}
			test(newRig(t), effect, f)
		})
	}
}

func TestAProberWithoutIPv6(t *testing.T) {
	forEffects(t, func(r *rig, effect simnet.Effect, f *fleet.Fleet) {
		r.Block(simnet.Fault{Family: fleet.IPv6, Region: region, Effect: effect})
		r.verdict(f, r.expect(f, "1 open "+alpha, "1 unknown:ipv6 "+alpha), fleet.Up)
	})
}

func TestAProberWithoutIPv4(t *testing.T) {
	forEffects(t, func(r *rig, effect simnet.Effect, f *fleet.Fleet) {
		r.Block(simnet.Fault{Family: fleet.IPv4, Region: region, Effect: effect})
		r.verdict(f, r.expect(f, "1 open "+alpha, "1 unknown:ipv4 "+alpha), fleet.Up)
	})
}

func TestADeadHostIsClosedOnTheWordOfTheRegistry(t *testing.T) {
	forEffects(t, func(r *rig, effect simnet.Effect, f *fleet.Fleet) {
		r.Block(simnet.Fault{Target: r.www.Name, Effect: effect})
		f.Targets = append(f.Targets, fleetOf("http://"+r.www.IPv4.String()).Targets...)
		r.verdict(f, r.expect(f, "2 closed:connect "+alpha, "1 closed:connect system"), fleet.Down)
	})
}

func TestAProberThatIsCutOff(t *testing.T) {
	forEffects(t, func(r *rig, effect simnet.Effect, f *fleet.Fleet) {
		r.probe(f)
		r.Block(simnet.Fault{Region: region, Effect: effect})
		if found := r.expect(f, "2 unknown:resolver "+alpha); len(found.Warnings) > 0 || found.NoDirectDNS {
			r.t.Errorf("got %+v", found)
		}
		r.Mend()
		if found := r.expect(f, "2 open "+alpha); len(found.Warnings) > 0 {
			r.t.Errorf("nameservers are blamed for the prober's trouble: %v", found.Warnings)
		}
	})
}

func TestAProberThatStartsCutOff(t *testing.T) {
	forEffects(t, func(r *rig, effect simnet.Effect, f *fleet.Fleet) {
		r.Block(simnet.Fault{Region: region, Effect: effect})
		r.verdict(f, r.expect(f, "1 unknown:resolver"), fleet.Unknown)
	})
}

func TestANetworkThatComesBackInMidRoundClosesNothing(t *testing.T) {
	t.Parallel()
	for _, percent := range []time.Duration{30, 55, 65, 90, 110, 150, 220} {
		after := brief * percent / 100
		t.Run(after.String(), func(t *testing.T) {
			r := newRig(t)
			f := hurried(fleetOf(shopURL, "http://"+r.www.IPv4.String()))
			r.probe(f)
			awaitIdle()
			time.AfterFunc(after, r.Block(simnet.Fault{Region: region}))
			for _, d := range r.probeNow(f).Doors {
				if d.State == fleet.Closed {
					t.Errorf("%s: %s", d.Door, d.Detail)
				}
			}
		})
	}
}

func TestALocalDoorVouchesForNoPublicOne(t *testing.T) {
	r := newRig(t)
	r.AddHostAt("laptop", netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()).ServeWeb(says("ok"))
	r.probe(fleetOf(shopURL))
	for _, target := range []string{simnet.Nameservers, simnet.Resolver, r.www.Name} {
		r.Block(simnet.Fault{Target: target, Effect: simnet.NoRoute})
	}
	r.expect(fleetOf("http://localhost", "tcp://127.0.0.1:22", shopURL, "http://"+r.www.IPv4.String()),
		"2 open system", "1 closed:connect system", "2 unknown:resolver "+alpha, "1 unknown:ipv4 system")
}

func TestWithoutDirectDNSTheResolverStandsIn(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]simnet.Fault{
		"dropped":            {Target: simnet.Nameservers},
		"refused":            {Target: simnet.Nameservers, Effect: simnet.Refuse},
		"intercepted":        {Target: simnet.Nameservers, Effect: simnet.Intercept},
		"only the provider":  {Target: "alpha"},
		"provider's refusal": {Target: "alpha", Effect: simnet.Refuse},
	} {
		for _, start := range []string{"cold", "warm"} {
			t.Run(name+" "+start, func(t *testing.T) {
				r := newRig(t)
				f := hurried(fleetOf(shopURL))
				if start == "warm" {
					r.probe(f)
				}
				fault := fault
				fault.Region = region
				r.Block(fault)
				if found := r.expect(f, "2 open system"); !found.NoDirectDNS || len(found.Warnings) > 0 {
					t.Errorf("got %+v", found)
				}
				r.Mend()
				if r.expect(f, "2 open "+alpha).NoDirectDNS {
					t.Error("direct DNS is still said to be blocked")
				}
			})
		}
	}
}

func TestWithoutDirectDNSAnotherDoorIsTheOnlyControl(t *testing.T) {
	r := newRig(t)
	r.Block(simnet.Fault{Target: simnet.Nameservers, Region: region, Effect: simnet.Intercept})
	r.Block(simnet.Fault{Target: "a", Effect: simnet.Refuse})
	r.expect(fleetOf("https://a.triple.test"), "1 unknown:ipv4 system", "1 unknown:ipv6 system")
	r.expect(fleetOf("https://a.triple.test", shopURL), "2 closed:connect system", "2 open system")
}

const mailURL = "smtp://a.triple.test"

func TestSilenceOnPort25NeedsAGreeting(t *testing.T) {
	r := newRig(t)
	r.options.MemoryFile = filepath.Join(t.TempDir(), "memory.json")
	remembered := func(found *fleet.Findings, want bool) {
		t.Helper()
		if got := found.Doors[0].Remembered; got != want {
			t.Errorf("Remembered is %t, want %t", got, want)
		}
	}
	r.Block(simnet.Fault{Target: "a", Port: 25, Effect: simnet.NoRoute})
	r.expect(fleetOf(mailURL, shopURL), "2 unknown:port25 "+alpha, "2 open "+alpha)
	remembered(r.expect(fleetOf(mailURL, "smtp://b.triple.test"), "2 closed:connect "+alpha, "2 open "+alpha), false)
	r.restart()
	remembered(r.expect(fleetOf(mailURL), "2 closed:connect "+alpha), true)

	t.Log("with a control, the memory counts for nothing")
	r.restart()
	r.options.SMTPControl = "b.triple.example"
	remembered(r.expect(fleetOf(mailURL), "2 closed:connect "+alpha), false)
	r.Block(simnet.Fault{Port: 25, Effect: simnet.Refuse})
	r.expect(fleetOf(mailURL, "smtp://c.triple.test"), "4 unknown:port25 "+alpha)
}

func TestPort25DroppedAsInACloud(t *testing.T) {
	r := newRig(t)
	r.Block(simnet.Fault{Port: 25, Region: region})
	f := hurried(fleetOf(shopURL, "mx:checkin.triple.test"))
	r.verdict(f, r.expect(f, "2 open "+alpha, "10 unknown:port25 "+alpha), fleet.Up)
}

func TestARefusalOnPort25IsAnAnswer(t *testing.T) {
	newRig(t).expect(fleetOf("smtp://www.shop.test"), "2 closed:connect "+alpha)
}

func TestABadSMTPControlIsRefused(t *testing.T) {
	for control, good := range map[string]bool{
		"mx.shop.test":        true,
		"mx.shop.test:2525":   true,
		"2001:db8::1":         true,
		"smtp://mx.shop.test": false,
		"mx.shop.test:0":      false,
	} {
		if _, err := prober.New(prober.Options{SMTPControl: control}); (err == nil) != good {
			t.Errorf("%q: got error %v", control, err)
		}
	}
}

func TestAProberOutOfSockets(t *testing.T) {
	r := newRig(t)
	var lacking atomic.Value
	lacking.Store("udp")
	r.onDial(func(network string, _ netip.AddrPort) error {
		if network == lacking.Load() {
			return syscall.EMFILE
		}
		return nil
	})
	r.expect(fleetOf(shopURL), "1 unknown:overloaded")
	lacking.Store("tcp")
	r.expect(fleetOf(shopURL), "2 unknown:overloaded "+alpha)
	lacking.Store("udp")
	r.expect(fleetOf(shopURL), "2 unknown:overloaded "+alpha)
}
