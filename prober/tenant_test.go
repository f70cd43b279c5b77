package prober_test

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
	"ajar/simnet"
)

// newTenantRig allows the simulated Internet's ranges, and adds a machine on the operator's
// own network, known to the resolver. The test fails if that is ever dialled.
func newTenantRig(t *testing.T) (*rig, *simnet.Host) {
	r := newRig(t)
	return r, r.becomeTenant()
}

func (r *rig) becomeTenant() *simnet.Host {
	r.tenant = 2
	r.options.AllowNet = simnet.Ranges
	r.guarded.Store(true)
	inside := r.AddHostAt("inside", netip.MustParseAddr("10.9.8.7"), netip.MustParseAddr("fd00::987"))
	inside.ServeWeb(says("secret"))
	r.Publish("inside.shop.test", inside)
	r.onDial(func(_ string, to netip.AddrPort) error {
		if r.guarded.Load() && (to.Addr().IsPrivate() || to.Addr().IsLoopback()) {
			r.t.Errorf("%s was dialled", to)
		}
		return nil
	})
	return inside
}

func (r *rig) keepsSecrets(found *fleet.Findings, secrets ...string) {
	r.t.Helper()
	for _, secret := range append(secrets, "10.9.8.7", "fd00::987") {
		if strings.Contains(string(wire.EncodeFindings(found)), secret) {
			r.t.Errorf("the findings give away %s: %+v", secret, found)
		}
	}
}

func pinned(f *fleet.Fleet, nameservers ...string) *fleet.Fleet {
	f.Providers = []fleet.Provider{{Name: "own", Pinned: true, Nameservers: nameservers}}
	return f
}

func TestATenantReachesNoPrivateAddress(t *testing.T) {
	r, inside := newTenantRig(t)
	r.site("hop.shop.test", redirects(302, "http://inside.shop.test/"))
	r.site("literal.shop.test", redirects(302, "http://10.9.8.7/"))
	r.shop.Add("shop.test MX 10 inside.shop.test", "alias.shop.test CNAME inside.triple.example")
	r.Publish("inside.triple.example", inside)
	r.AddZone("sub.shop.test", &simnet.Provider{
		Nameservers: []*simnet.Host{
			r.AddHostAt("ns.shop.test", netip.MustParseAddr("10.0.0.53"), netip.MustParseAddr("fd00::53")),
		},
	})
	for _, c := range []struct {
		fleet *fleet.Fleet
		want  string
	}{
		{fleetOf("tcp://10.0.0.1:22"), "1 unknown:forbidden system"},
		{fleetOf("http://[::ffff:10.0.0.1]/"), "1 unknown:forbidden system"},
		{fleetOf("http://localhost/"), "2 unknown:forbidden system"},
		{fleetOf("http://inside.shop.test/"), "2 unknown:forbidden " + alpha},
		{fleetOf("https://hop.shop.test/"), "2 unknown:forbidden " + alpha},
		{fleetOf("https://literal.shop.test/"), "2 unknown:forbidden " + alpha},
		{fleetOf("mx:shop.test"), "2 unknown:forbidden " + alpha},
		{question("alias.shop.test", "10.0.0.1"), "2 unknown:forbidden " + alpha},
		{fleetOf("https://www.sub.shop.test/"), "1 unknown:forbidden shop.test"},
		{pinned(fleetOf(shopURL), "10.0.0.53:53"), "1 unknown:forbidden own"},
		{pinned(question("shop.test"), "inside.shop.test"), "2 unknown:forbidden own"},
	} {
		found := r.expect(c.fleet, c.want)
		r.mentions(found, "--allow-net")
		r.keepsSecrets(found)
	}
	r.tenant = 0
	r.expect(fleetOf("http://inside.shop.test/"), "2 open "+alpha)
}

func TestAPrivateAddressBesideAPublicOneIsPassedOver(t *testing.T) {
	r, inside := newTenantRig(t)
	r.Publish("www.shop.test", inside)
	r.site("hop.shop.test", redirects(302, "http://www.shop.test/"))
	r.keepsSecrets(r.expect(fleetOf(shopURL), "2 open "+alpha))
	f := fleetOf("https://hop.shop.test/")
	f.Targets[0].Contains = "missing"
	r.keepsSecrets(r.expect(f, "2 closed:http "+alpha))
	r.options.AskAll = true
	r.restart()
	found := r.expect(pinned(fleetOf(shopURL), "10.0.0.53:53", "ns1."+alpha), "2 open own")
	if len(found.Warnings) > 0 {
		t.Errorf("a nameserver that was never asked is blamed: %s", details(found))
	}
}

func TestTheResolverAndControlsAreExemptButCannotBeBorrowed(t *testing.T) {
	r, _ := newTenantRig(t)
	r.options.SMTPControl = "b.triple.test"
	r.options.AllowNet = nil
	for _, host := range []*simnet.Host{r.Host("a"), r.Host("ns1.nic.test"), r.Alpha.Nameservers[0]} {
		r.options.AllowNet = append(r.options.AllowNet, netip.PrefixFrom(host.IPv4, 32),
			netip.PrefixFrom(host.IPv6, 128))
	}
	r.Block(simnet.Fault{Target: "a", Effect: simnet.NoRoute})
	// Only the root's nameservers and the SMTP control can vouch for this failure.
	r.expect(fleetOf("smtp://"+r.Host("a").IPv4.String()), "1 closed:connect system")
	r.expect(fleetOf(mailURL), "2 closed:connect "+alpha)
	resolver := r.options.Network.Resolvers[0].String()
	r.expect(fleetOf("tcp://"+resolver), "1 unknown:forbidden system")
	r.expect(pinned(fleetOf(shopURL), resolver), "1 unknown:forbidden own")
	r.expect(fleetOf("smtp://b.triple.test"), "2 unknown:forbidden "+alpha)
}

func TestATenantReadsNothingOfTheMachineOrItsInternalNames(t *testing.T) {
	r, inside := newTenantRig(t)
	r.options.Network.HostsFile = filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(r.options.Network.HostsFile, []byte(r.www.IPv4.String()+" listed"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.options.Network.LookupLocal = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{r.www.IPv4}, nil
	}
	r.keepsSecrets(r.expect(fleetOf("http://listed", "http://searched"), "2 closed:dns system"), r.www.IPv4.String())

	r.Publish("vault.shop.test", inside)
	r.shop.Add("shop.test MX 10 vault.shop.test", "shop.test TXT vault", "old.shop.test CNAME vault.triple.test")
	r.Block(simnet.Fault{Target: simnet.Nameservers, Region: region, Effect: simnet.Refuse})
	r.keepsSecrets(r.expect(fleetOf("http://inside.shop.test"), "2 unknown:forbidden system"))
	r.keepsSecrets(r.expect(fleetOf("mx:shop.test", "dns:inside.shop.test"), "2 unknown:forbidden"), "vault")
	r.keepsSecrets(r.expect(question("shop.test?type=TXT", "guess"), "1 closed:dns system"), "vault")
	r.keepsSecrets(r.expect(fleetOf("http://old.shop.test"), "1 closed:dns system"), "vault")
}

func TestOneTenantsGreetingAndNameserversAreNotAnothers(t *testing.T) {
	r, _ := newTenantRig(t)
	r.options.MemoryFile = filepath.Join(t.TempDir(), "memory")
	r.Block(simnet.Fault{Target: "a", Port: 25, Effect: simnet.NoRoute})
	r.expect(fleetOf("smtp://b.triple.test"), "2 open "+alpha)
	r.restart()
	r.expect(fleetOf(mailURL), "2 closed:connect "+alpha)
	for _, r.tenant = range []fleet.OrgID{3, 0} {
		r.expect(fleetOf(mailURL), "2 unknown:port25 "+alpha)
	}

	t.Log("a nameserver that one tenant finds dead is not warned of to another")
	r.tenant = 2
	lift := r.Block(simnet.Fault{Target: "ns1." + alpha, Effect: simnet.Refuse})
	for round := 0; len(r.probe(fleetOf(shopURL)).Warnings) == 0; round++ {
		if round > 20 {
			t.Fatal("the dead nameserver goes unnoticed")
		}
	}
	lift()
	r.Block(simnet.Fault{Target: "ns1." + alpha})
	r.tenant = 3
	if found := r.expect(fleetOf(shopURL), "2 open "+alpha); strings.Contains(details(found), "refused") {
		t.Error(details(found))
	}
}

func manyPaths(base string, n int) *fleet.Fleet {
	urls := make([]string, n)
	for i := range urls {
		urls[i] = fmt.Sprint(base, i)
	}
	return fleetOf(urls...)
}

func count(found *fleet.Findings, state fleet.DoorState, why fleet.Blindness) int {
	return len(slices.DeleteFunc(slices.Clone(found.Doors),
		func(d fleet.DoorResult) bool { return d.State != state || d.Blindness != why }))
}

func TestAWholeQuotaBehindOneAddressIsWithinTheLimits(t *testing.T) {
	r := newLoneRig(t)
	r.tenant = 2
	r.options.AllowNet = simnet.Ranges
	f := fleetOf()
	for i := range prober.DefaultDoorQuota {
		r.shop.Add(fmt.Sprintf("n%d.shop.test CNAME cdn.triple.example", i))
		f.Targets = append(f.Targets, fleetOf(fmt.Sprintf("http://n%d.shop.test/", i)).Targets...)
	}
	r.Zone("triple.example").Add("cdn.triple.example A " + r.www.IPv4.String())
	// Short runs have the race detector, which can make one burst so slow that its questions are all sent again.
	// They spend the same budget in several fleets.
	perFleet := prober.DefaultDoorQuota
	if testing.Short() {
		perFleet /= 10
	}
	for targets := range slices.Chunk(f.Targets, perFleet) {
		part := *f
		part.Name = targets[0].URL
		part.Targets = targets
		r.expect(&part, fmt.Sprint(perFleet, " open ", alpha))
	}
}

func TestAWholeQuotaUnderADarkProviderIsClosed(t *testing.T) {
	r := newRig(t)
	r.becomeTenant()
	r.quota = 100
	f := fleetOf()
	for i := range r.quota / 2 { // each name counts for both families
		f.Targets = append(f.Targets, fleet.Target{URL: fmt.Sprintf("tcp://host%d.shop.test:80", i)})
	}
	r.Block(simnet.Fault{Target: "alpha"})
	r.verdict(f, r.expect(hurried(f), "50 closed:dns "+alpha), fleet.Down)
}

func TestAFloodIsCutOffAndSparesOtherTenants(t *testing.T) {
	r := newLoneRig(t)
	r.becomeTenant()
	r.quota = 10
	var dialled atomic.Int32
	loop := r.site("loop.shop.test", redirects(302, "/again"))
	r.onDial(func(_ string, to netip.AddrPort) error {
		if to.Addr() == loop.IPv4 {
			dialled.Add(1)
		}
		return nil
	})
	awaitIdle()
	start := time.Now()
	found := r.probeNow(manyPaths("http://"+loop.IPv4.String()+"/", 40))
	limit := 40 + 2*time.Since(start).Seconds()
	if float64(dialled.Load()) > limit || count(found, fleet.Untested, fleet.OverLimit) < 35 {
		t.Errorf("%d connections gave %q", dialled.Load(), tally(found))
	}
	for _, r.tenant = range []fleet.OrgID{3, 0} {
		r.expect(fleetOf("tcp://loop.shop.test:80"), "2 open "+alpha)
	}
	r.expect(manyPaths("http://www.shop.test/", 50), "100 open "+alpha)
}

func TestQueriesOverTheLimitCloseNoDoor(t *testing.T) {
	r := newLoneRig(t) // or the budget would refill while a round waits its turn
	r.becomeTenant()
	r.quota = 1
	for i := range 30 {
		r.tenant = fleet.OrgID(2 + i/10)
		found := r.probe(fleetOf("http://a.triple.example", "dns:b.triple.test"))
		if count(found, fleet.Closed, "") > 0 || len(found.Warnings) > 0 {
			t.Fatal(details(found))
		} else if i == 9 && count(found, fleet.Untested, fleet.OverLimit) == 0 {
			t.Fatalf("the limit was never reached: %q", tally(found))
		}
	}
}

func TestDoorsThatDNSMultipliesAreLimited(t *testing.T) {
	r := newLoneRig(t)
	r.becomeTenant()
	r.quota = 25
	r.www.ServeMail(simnet.Mail{})
	for i := range 16 {
		r.shop.Add(fmt.Sprintf("shop.test MX 10 m%d.shop.test", i))
		r.Publish(fmt.Sprintf("m%d.shop.test", i), r.www)
	}
	f := fleetOf("mx:shop.test", "mx:shop.test", "mx:shop.test", "mx:shop.test")
	r.expect(f, "96 open "+alpha, "1 unknown:limit")
	other := manyPaths("http://a.triple.test/", 3)
	other.Name = "other"
	r.steady(other, r.expect(other, "4 open "+alpha, "1 unknown:limit"), 3)
	r.prober.Keep([]string{other.Name})
	r.expect(other, "6 open "+alpha)
}
