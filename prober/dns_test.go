package prober_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/simnet"
)

// dual puts www.dual.test on both providers, with no records yet.
func (r *rig) dual() (*simnet.Zone, *fleet.Fleet) {
	r.serveAs("www.dual.test")
	return r.AddZone("dual.test", r.Alpha, r.Beta), fleetOf("https://www.dual.test/")
}

func TestProvidersMayGiveDifferentAddressesAndSerials(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	other := r.site("other.shop.test", says("ok"))
	other.SetCertificate(r.CA.Issue(60*fleet.Day, "www.dual.test"))
	zone.AddAt(r.Alpha, r.www.Records("www.dual.test")...)
	zone.AddAt(r.Beta, append(other.Records("www.dual.test"),
		"dual.test SOA ns1.beta-dns.example admin.nic.test 7 60 60 600 0")...)
	r.options.AskAll = true
	found := r.expect(f, "2 open "+alpha, "2 open "+beta)
	if len(found.Warnings) > 0 || found.Doors[2].Addresses[0] != other.IPv4.String() {
		t.Errorf("got %+v", found)
	}
}

func TestAProviderThatLacksARecordHasClosedDoors(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	records := r.www.Records("www.dual.test")
	zone.AddAt(r.Alpha, records...)
	r.mentions(r.expect(f, "2 open "+alpha, "2 closed:dns "+beta), "www.dual.test does not exist, according to "+beta)
	zone.AddAt(r.Beta, records[0])
	r.mentions(r.expect(f, "2 open "+alpha, "1 open "+beta, "1 closed:dns "+beta), "has no AAAA record")
}

func TestAFamilyThatNobodyPublishesIsNoDoorUnlessDemanded(t *testing.T) {
	r := newRig(t)
	f := fleetOf(shopURL)
	r.expect(f, "2 open "+alpha)
	r.shop.Remove(r.www.Name)
	r.shop.Add(r.www.Records(r.www.Name)[0])
	r.expect(f, "1 open "+alpha)
	f.IP = []fleet.Family{fleet.IPv4, fleet.IPv6}
	r.expect(f, "1 open "+alpha, "1 closed:dns "+alpha)
	f.IP = []fleet.Family{fleet.IPv6}
	if d := r.expect(f, "1 closed:dns "+alpha).Doors[0]; d.Door.Family != fleet.IPv6 {
		t.Errorf("got %s", d.Door)
	}
}

func TestANameThatGoesClosesTheDoorsLastKnown(t *testing.T) {
	r := newRig(t)
	f := fleetOf(shopURL)
	r.probe(f)
	r.shop.Remove(r.www.Name)
	r.steady(f, r.expect(f, "2 closed:dns "+alpha), 2)
	r.restart()
	r.shop.Add(r.www.Name + " TXT nothing")
	found := r.expect(f, "1 closed:dns "+alpha)
	r.mentions(found, "no A record")
	if found.Doors[0].Door.Family != fleet.AnyFamily {
		t.Errorf("with nothing remembered, got %s", found.Doors[0].Door)
	}
}

func TestADarkProviderClosesOnlyItsOwnDoors(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	zone.Add(r.www.Records("www.dual.test")...)
	// The registry of test has no glue for beta, whose names the resolver cannot find either.
	r.Block(simnet.Fault{Target: "beta"})
	r.Block(simnet.Fault{Target: "a"})
	f = hurried(f)
	f.Targets = append(f.Targets, fleetOf("https://a.triple.test", "mx:checkin.triple.example").Targets...)
	found := r.expect(f, "2 open "+alpha, "2 closed:connect "+alpha, "3 closed:dns "+beta)
	r.mentions(found, "ns1.beta-dns.example did not answer; ns2.beta-dns.example did not answer")
}

func TestDarkProviderDeadNameserverAndBlackHoleAllFitOneRound(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	zone.Add(r.www.Records("www.dual.test")...)
	for _, target := range []string{"beta", "ns1." + alpha, r.www.Name} {
		r.Block(simnet.Fault{Target: target})
	}
	r.expect(hurried(f), "2 closed:connect "+alpha, "2 closed:dns "+beta)
}

func TestNameserversAreAskedInRotation(t *testing.T) {
	r := newRig(t)
	var asked sync.Map
	r.onDial(func(_ string, to netip.AddrPort) error {
		asked.Store(to.Addr(), true)
		return nil
	})
	for _, server := range r.Alpha.Nameservers {
		asked.Clear()
		r.probe(fleetOf(shopURL))
		// After a slow answer, the prober may prefer the other family.
		_, overIPv4 := asked.Load(server.IPv4)
		_, overIPv6 := asked.Load(server.IPv6)
		if !overIPv4 && !overIPv6 {
			t.Errorf("%s was not asked in its turn", server.Name)
		}
	}
}

func TestOneBadNameserverIsASteadyWarning(t *testing.T) {
	t.Parallel()
	for words, spoil := range map[string]func(*rig){
		"did not answer": func(r *rig) { r.Block(simnet.Fault{Target: "ns2." + alpha}) },
		"refused the connection": func(r *rig) {
			r.Block(simnet.Fault{Target: "ns2." + alpha, Effect: simnet.Refuse})
		},
		"does not serve the zone": func(r *rig) { r.shop.SetLame("ns2." + alpha) },
	} {
		t.Run(words, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			f := hurried(fleetOf(shopURL))
			until := func(warnings int) (found *fleet.Findings) {
				for end := time.Now().Add(2 * time.Minute); time.Now().Before(end); {
					found = r.expect(f, "2 open "+alpha)
					if len(found.Warnings) == warnings {
						return found
					}
				}
				t.Fatalf("want %d warnings, got %v", warnings, found.Warnings)
				return nil
			}
			found := until(1)
			r.mentions(found, "Nameserver ns2.alpha-dns.test of alpha-dns.test, asked about shop.test, "+words)
			r.steady(f, found, 3)
			r.Mend()
			r.shop.SetLame()
			until(0)
		})
	}
}

func TestCheckAsksEveryNameserver(t *testing.T) {
	r := newRig(t)
	r.options.AskAll = true
	r.Block(simnet.Fault{Target: "ns2." + alpha})
	r.mentions(r.expect(hurried(fleetOf(shopURL)), "2 open "+alpha), "ns2.alpha-dns.test")
}

func TestALameProviderHasClosedDoors(t *testing.T) {
	r := newRig(t)
	r.shop.SetLame("alpha")
	found := r.expect(fleetOf(shopURL), "1 closed:dns "+alpha)
	r.mentions(found, "does not serve the zone")
	r.steady(fleetOf(shopURL), found, 2)
}

func TestALapsedDelegationClosesDoorsThatTheProviderStillAnswersFor(t *testing.T) {
	r := newRig(t)
	f := fleetOf(shopURL)
	r.probe(f)
	r.shop.SetLapsed(true)
	r.mentions(r.expect(f, "2 closed:dns "+alpha), "shop.test is not delegated")
	r.restart()
	r.expect(f, "1 closed:dns system")
	t.Log("that the domain had lapsed is no evidence once the prober is cut off")
	lift := r.Block(simnet.Fault{Effect: simnet.Refuse})
	r.expect(f, "1 unknown:resolver")
	lift()
	r.shop.SetLapsed(false)
	r.expect(f, "2 open "+alpha)
}

func TestBrokenDNSSECClosesDoors(t *testing.T) {
	r := newLoneRig(t)
	r.Zone("triple.test").SetBogus(true)
	r.mentions(r.expect(r.Fleet, "20 closed:dns "+alpha, "20 open "+beta), "fails DNSSEC validation")
	r.shop.Add("alias.shop.test CNAME a.triple.test")
	r.mentions(r.expect(fleetOf("http://alias.shop.test"), "1 closed:dns "+alpha),
		"a.triple.test fails DNSSEC validation")
}

func TestATruncatedAnswerIsFetchedOverTCPAndCapped(t *testing.T) {
	r := newRig(t)
	for i := range 100 {
		r.shop.Add(fmt.Sprintf("big.shop.test A 192.0.2.%d", i))
	}
	r.Block(simnet.Fault{Port: 80, Effect: simnet.Refuse})
	var overTCP atomic.Bool
	r.onDial(func(network string, to netip.AddrPort) error {
		overTCP.CompareAndSwap(false, network == "tcp" && to.Port() == 53)
		return nil
	})
	f := fleetOf("http://big.shop.test")
	found := r.expect(f, "1 closed:connect "+alpha)
	if got := len(found.Doors[0].Addresses); got != dns.MaxAddresses || !overTCP.Load() {
		t.Errorf("got %d addresses; used TCP: %t", got, overTCP.Load())
	}
	r.steady(f, found, 2)
}

func TestAliases(t *testing.T) {
	r := newRig(t)
	r.AddZone("sub.shop.test", r.Beta).Add(r.www.Records("www.sub.shop.test")...)
	r.shop.Add("one.shop.test CNAME two.shop.test", "two.shop.test CNAME WWW.Shop.test",
		"out.shop.test CNAME a.triple.example",
		"down.shop.test CNAME www.sub.shop.test", "dangling.shop.test CNAME gone.triple.example",
		"ping.shop.test CNAME pong.shop.test", "pong.shop.test CNAME ping.shop.test")
	r.expect(fleetOf("http://one.shop.test", "http://out.shop.test", "http://down.shop.test"), "6 open "+alpha)
	r.mentions(r.expect(fleetOf("http://dangling.shop.test"), "1 closed:dns "+alpha),
		"gone.triple.example does not exist")
	r.mentions(r.expect(fleetOf("http://ping.shop.test"), "1 closed:dns "+alpha), "loop")

	t.Log("an outside name that the resolver cannot find counts only while it answers for the TLD")
	out := fleetOf("http://out.shop.test")
	r.Block(simnet.Fault{Target: "beta", Effect: simnet.Refuse})
	r.expect(out, "1 closed:dns "+alpha)
	r.Block(simnet.Fault{Target: simnet.Resolver, Effect: simnet.Refuse})
	r.expect(out, "1 unknown:resolver "+alpha)
}

func TestADelegatedSubzoneHasItsOwnProviders(t *testing.T) {
	r := newRig(t)
	r.AddZone("eu.shop.test", r.Beta).Add(r.www.Records("www.eu.shop.test")...)
	f := fleetOf("http://www.eu.shop.test")
	r.expect(f, "2 open "+beta)
	r.Block(simnet.Fault{Target: "alpha", Effect: simnet.Refuse})
	r.mentions(r.expect(f, "2 closed:dns "+beta), "no nameserver of alpha-dns.test answers for shop.test")
}

func TestADomainUnderASecondLevelRegistry(t *testing.T) {
	r := newRig(t)
	r.AddZone("uk", r.AddProvider("uk", "nic.example"))
	r.AddZone("co.uk", r.Beta)
	zone := r.AddZone("shop.co.uk", r.Alpha)
	zone.Add(r.www.Records("www.shop.co.uk")...)
	f := fleetOf("http://www.shop.co.uk")
	r.expect(f, "2 open "+alpha)
	zone.SetLapsed(true)
	r.mentions(r.expect(f, "2 closed:dns "+alpha), "shop.co.uk is not delegated")
}

func TestInternationalNames(t *testing.T) {
	r := newRig(t)
	r.AddZone("xn--bcher-kva.test", r.Alpha)
	r.site("www.xn--bcher-kva.test", says("ok"))
	r.www.ServeWeb(redirects(302, "https://www.bücher.test/"))
	r.expect(fleetOf("https://www.Bücher.test/", shopURL), "4 open "+alpha)
}

func TestNameserversUnderManyDomainsAreOneProvider(t *testing.T) {
	r := newRig(t)
	r.AddZone("cloud.test", r.AddProvider("one", "awsdns-01.test"), r.AddProvider("two", "awsdns-02.example")).
		Add(r.www.Records("cloud.test")...)
	r.expect(fleetOf("http://cloud.test"), "2 open route53")
}

func TestAFleetNamesAndPinsProviders(t *testing.T) {
	r := newRig(t)
	f := fleetOf(shopURL)
	f.Providers = []fleet.Provider{{Name: "ours", Nameservers: []string{"ns1." + alpha, "ns2." + alpha}}}
	r.expect(f, "2 open ours")

	r.shop.SetLapsed(true)
	address := netip.AddrPortFrom(r.Alpha.Nameservers[0].IPv4, 53).String()
	f.Providers = []fleet.Provider{
		{Name: "old", Nameservers: []string{address}, Pinned: true, Zones: []string{"shop.test"}},
		{Name: "new", Nameservers: []string{"ns1." + beta}, Pinned: true, Zones: []string{"shop.test"}},
	}
	f.Targets = append(f.Targets, fleetOf("https://a.triple.example").Targets...)
	r.expect(f, "2 open old", "2 closed:dns new", "2 open "+beta)

	f = fleetOf(shopURL)
	f.Providers = []fleet.Provider{{Name: "only", Nameservers: []string{address}, Pinned: true}}
	r.expect(f, "2 open only")
	r.Block(simnet.Fault{Effect: simnet.Refuse})
	r.expect(f, "2 unknown:ipv4 only")
}

func TestNamesOutsideThePublicDNSAreTheSystems(t *testing.T) {
	r := newRig(t)
	r.options.Network.HostsFile = filepath.Join(t.TempDir(), "hosts")
	err := os.WriteFile(r.options.Network.HostsFile, []byte(r.www.IPv4.String()+" a.triple.test # moved\r\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	r.options.Network.LookupLocal = func(_ context.Context, name string) ([]netip.Addr, error) {
		if !strings.HasPrefix(name, "db") {
			return nil, os.ErrNotExist
		}
		return []netip.Addr{r.www.IPv4}, nil
	}
	found := r.expect(fleetOf("http://a.triple.test", "http://db", "http://db.svc", "http://["+r.www.IPv6.String()+"]"),
		"4 open system")
	if found.NoDirectDNS {
		t.Error("private names were taken for blocked DNS")
	}
	r.expect(fleetOf("http://nothing.svc"), "1 closed:dns system")
}

func TestAPrivateNameUnderAPublicDomainIsTheSystems(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	zone.SetLame("beta")
	zone.AddAt(r.Alpha, r.www.Records("www.dual.test")...)
	// The resolver sees alpha's view, and the prober is led to a public one that lacks the name.
	public := simnet.NewWorld()
	defer public.Close()
	public.AddZone("dual.test", public.Alpha)
	r.splitView(public)
	r.expect(f, "2 open system")
}

// splitView sends the prober's direct questions to another world than the resolver's.
func (r *rig) splitView(public *simnet.World) {
	inside := r.Network(region)
	outside := public.Network(region)
	r.options.Network.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		if to.Port() == 53 && !slices.Contains(inside.Resolvers, to) {
			return outside.Dial(ctx, network, to)
		}
		return inside.Dial(ctx, network, to)
	}
}
