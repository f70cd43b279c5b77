package prober_test

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"ajar/fleet"
	"ajar/simnet"
)

func serves(p *simnet.Provider, to netip.AddrPort) bool {
	return slices.ContainsFunc(p.Nameservers, func(h *simnet.Host) bool {
		return to.Addr() == h.IPv4 || to.Addr() == h.IPv6
	})
}

func TestAProviderThatThisMachineCannotAskIsUnknown(t *testing.T) {
	t.Parallel()
	for errno, reason := range map[syscall.Errno]string{
		syscall.EPERM:         "firewall",
		syscall.EACCES:        "firewall",
		syscall.EADDRNOTAVAIL: "overloaded",
	} {
		t.Run(errno.Error(), func(t *testing.T) {
			r := newRig(t)
			zone, f := r.dual()
			zone.Add(r.www.Records("www.dual.test")...)
			r.onDial(func(_ string, to netip.AddrPort) error {
				if serves(r.Beta, to) {
					return errno
				}
				return nil
			})
			r.verdict(f, r.expect(f, "2 open "+alpha, "2 unknown:"+reason+" "+beta), fleet.Up)
		})
	}
}

func TestAFirewallOnThisMachineHidesNoOutageAndBlamesNoNameserver(t *testing.T) {
	r := newRig(t)
	r.options.AskAll = true
	first := r.Alpha.Nameservers[0]
	r.onDial(func(network string, to netip.AddrPort) error {
		if network == "udp" && (to.Addr().Is6() || to.Addr() == first.IPv4) {
			return syscall.EPERM
		}
		return nil
	})
	if found := r.expect(fleetOf(shopURL), "2 open "+alpha); len(found.Warnings) > 0 {
		t.Error(details(found))
	}
	r.Block(simnet.Fault{Target: "beta", Effect: simnet.Refuse})
	r.expect(fleetOf("http://a.triple.example"), "1 closed:dns "+beta)
}

func TestAFirewallThatAllowsOnlyTheResolver(t *testing.T) {
	r := newRig(t)
	var raised atomic.Bool
	r.onDial(func(_ string, to netip.AddrPort) error {
		if raised.Load() && to.Port() == 53 && !slices.Contains(r.options.Network.Resolvers, to) {
			return syscall.EPERM
		}
		return nil
	})
	r.expect(fleetOf(shopURL), "2 open "+alpha)
	raised.Store(true)
	if !r.expect(fleetOf(shopURL), "2 open system").NoDirectDNS {
		t.Error("the region does not say that it cannot ask providers")
	}
}

func TestAnUnreadableHostsFileClosesOnlyPublicNames(t *testing.T) {
	r := newRig(t)
	r.options.Network.HostsFile = filepath.Join(t.TempDir(), "hosts")
	// Not even root can read a folder.
	if err := os.Mkdir(r.options.Network.HostsFile, 0o700); err != nil {
		t.Fatal(err)
	}
	f := fleetOf("http://db.svc", shopURL)
	r.expect(f, "1 unknown:hosts_file", "2 open "+alpha)
	r.shop.Remove(r.www.Name)
	r.expect(f, "1 unknown:hosts_file", "2 closed:dns "+alpha)

	t.Log("the failure is not remembered")
	if err := os.Remove(r.options.Network.HostsFile); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(r.options.Network.HostsFile, []byte(r.www.IPv4.String()+" db.svc"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.expect(f, "1 open system", "2 closed:dns "+alpha)
}

func TestASearchThatFailsIsNoDenial(t *testing.T) {
	r := newRig(t)
	r.options.Network.LookupLocal = func(_ context.Context, name string) ([]netip.Addr, error) {
		return nil, &net.DNSError{Err: "too many open files", IsNotFound: name == "gone.svc"}
	}
	r.expect(fleetOf("http://db.svc", "http://gone.svc"), "1 unknown:resolver", "1 closed:dns system")
}

func TestANameThatMayBePrivateIsUnknownWithoutTheResolver(t *testing.T) {
	r := newRig(t)
	r.expect(fleetOf(shopURL), "2 open "+alpha)
	r.Block(simnet.Fault{Target: simnet.Resolver, Effect: simnet.Refuse})
	r.expect(fleetOf(shopURL, "http://inside.shop.test", "http://db.unregistered.test"), "2 open "+alpha,
		"2 unknown:resolver")
	r.shop.SetLame("alpha")
	r.expect(fleetOf(shopURL, "http://inside.shop.test"), "2 closed:dns "+alpha, "1 unknown:resolver")
}

// Each question of a round is the one to panic in turn, on whichever goroutine asks it.
func TestAPanicInAnyLookupClosesNoDoorAndIsNotRemembered(t *testing.T) {
	r := newRig(t)
	zone, _ := r.dual()
	zone.Add("www.dual.test CNAME www.shop.test")
	zone.Sign()
	r.options.AskAll = true
	var countdown atomic.Int32
	r.onDial(func(network string, _ netip.AddrPort) error {
		if network == "udp" && countdown.Add(-1) == 0 {
			panic("a bug")
		}
		return nil
	})
	f := fleetOf("http://www.dual.test")
	for n := int32(1); countdown.Load() <= 0; n++ {
		r.restart()
		countdown.Store(n)
		if found := r.probe(f); count(found, fleet.Closed, "") > 0 || len(found.Warnings) > 0 {
			t.Fatalf("after a panic in question %d:\n%s", n, details(found))
		}
		if countdown.Load() <= 0 {
			r.expect(f, "2 open "+alpha, "2 open "+beta)
		}
	}
}
