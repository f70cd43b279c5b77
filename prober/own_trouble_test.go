package prober_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"ajar/fleet"
	"ajar/simnet"
)

func TestAProberWithNoRootsBlamesNoCertificate(t *testing.T) {
	r := newRig(t)
	r.options.Network.Roots = x509.NewCertPool()
	r.mentions(r.expect(fleetOf(shopURL), "2 unknown:roots "+alpha), "ca-certificates")
	r.www.SetCertificate(simnet.SelfSigned(fleet.Day, r.www.Name))
	r.expect(fleetOf(shopURL), "2 closed:tls "+alpha)
}

// A process reads the system's roots once, so this needs a process of its own.
func TestRootsAreReadBeforeTheFirstHandshake(t *testing.T) {
	const variable = "AJAR_TEST_ROOTS"
	file := os.Getenv(variable)
	if file == "" {
		file = filepath.Join(t.TempDir(), "roots.pem")
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+file, "SSL_CERT_FILE="+file)
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	r := newLoneRig(t)
	err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.CA.Root().Raw}), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	r.options.Network.Roots = nil
	r.started()
	// To the first handshake, a file that is gone is as one that it has no descriptor for.
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	r.expect(fleetOf(shopURL), "2 open "+alpha)
}

func TestErrorsOfThisMachineCloseNoDoor(t *testing.T) {
	t.Parallel()
	for errno, want := range map[syscall.Errno]string{
		syscall.EPERM:  "firewall",
		syscall.EACCES: "firewall",
		syscall.ENOSPC: "overloaded",
	} {
		t.Run(errno.Error(), func(t *testing.T) {
			r := newRig(t)
			r.onDial(func(_ string, to netip.AddrPort) error {
				if to.Port() == 443 && to.Addr().Is4() {
					return errno
				}
				return nil
			})
			r.expect(fleetOf(shopURL), "1 open "+alpha, "1 unknown:"+want+" "+alpha)
		})
	}
}

func TestARedirectsUntriedAddressMightHaveAnswered(t *testing.T) {
	t.Parallel()
	for errno, want := range map[syscall.Errno][]string{
		syscall.EMFILE: {"2 unknown:overloaded " + alpha},
		// Only over IPv4 do these two show that the trouble is this machine's.
		syscall.EADDRNOTAVAIL: {"1 unknown:overloaded " + alpha, "1 closed:connect " + alpha},
		syscall.EACCES:        {"1 unknown:firewall " + alpha, "1 closed:connect " + alpha},
	} {
		t.Run(errno.Error(), func(t *testing.T) {
			r := newRig(t)
			r.Publish("two.shop.test", r.Host("a"))
			r.Publish("two.shop.test", r.Host("b"))
			r.www.ServeWeb(redirects(302, "http://two.shop.test/"))
			r.Block(simnet.Fault{Target: "a", Effect: simnet.Refuse})
			r.onDial(func(_ string, to netip.AddrPort) error {
				if to.Addr() == r.Host("b").IPv4 || to.Addr() == r.Host("b").IPv6 {
					return errno
				}
				return nil
			})
			r.expect(fleetOf(shopURL), want...)
		})
	}
}

func TestAPanicVoidsOnlyItsOwnRound(t *testing.T) {
	r := newLoneRig(t)
	r.onDial(func(_ string, to netip.AddrPort) error {
		if to.Addr() == r.Host("a").IPv4 {
			panic("a bug")
		}
		return nil
	})
	for range 3 {
		r.expect(r.Fleet, "12 unknown:bug")
		r.expect(fleetOf(shopURL), "2 open "+alpha)
	}
}
