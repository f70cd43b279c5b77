package prober_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/simnet"
)

// issuerSite publishes a revocation list at http://crl.shop.test/.
type issuerSite struct {
	list    atomic.Pointer[[]byte]
	fetches atomic.Int32
}

func (s *issuerSite) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	s.fetches.Add(1)
	_, _ = w.Write(*s.list.Load())
}

// listed gives www.shop.test a certificate that names the list.
func (r *rig) listed() *tls.Certificate {
	c := r.CA.IssueOdd(r.www.Name, nil, func(c *x509.Certificate) {
		c.CRLDistributionPoints = []string{"ldap://x", "http://crl.shop.test/"}
	})
	r.www.SetCertificate(c)
	return c
}

func TestARevokedCertificateIsMarkedAndItsListIsCached(t *testing.T) {
	r := newRig(t)
	var ahead atomic.Int64
	r.options.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	issuer := new(issuerSite)
	r.site("crl.shop.test", issuer.ServeHTTP)
	other := r.listed()
	own := r.listed()
	issuer.list.Store(new(r.CA.RevocationList(other.Leaf)))
	r.options.AskAll = true
	f := fleetOf(shopURL)
	found := r.expect(f, "2 open "+alpha)
	issuer.list.Store(new(r.CA.RevocationList(other.Leaf, own.Leaf)))
	r.steady(f, found, 3)
	if found.Certificates[0].Revoked != 0 || issuer.fetches.Load() != 1 {
		t.Fatalf("got %+v after %d fetches", found.Certificates, issuer.fetches.Load())
	}

	ahead.Store(int64(5 * time.Hour))
	for deadline := time.Now().Add(time.Minute); r.expect(f, "2 open "+alpha).Certificates[0].Revoked == 0; {
		if time.Now().After(deadline) {
			t.Fatal("the newer list was never read")
		}
	}

	issuer.list.Store(new([]byte("down for maintenance")))
	ahead.Store(int64(10 * time.Hour))
	for issuer.fetches.Load() < 3 {
		r.steady(f, r.probe(f), 1)
	}
	if r.probe(f).Certificates[0].Revoked == 0 {
		t.Error("a list that cannot be read undid the revocation")
	}
}

func TestAListThatTheIssuerDidNotSignRevokesNothing(t *testing.T) {
	r := newRig(t)
	issuer := new(issuerSite)
	r.site("crl.shop.test", issuer.ServeHTTP)
	issuer.list.Store(new(simnet.NewAuthority().RevocationList(r.listed().Leaf)))
	r.options.AskAll = true
	if c := r.expect(fleetOf(shopURL), "2 open "+alpha).Certificates[0]; c.Revoked != 0 || issuer.fetches.Load() != 1 {
		t.Errorf("got %+v after %d fetches", c, issuer.fetches.Load())
	}
}

func TestATenantsCertificateLeadsToNoPrivateAddress(t *testing.T) {
	r := newRig(t)
	issuer := new(issuerSite)
	inside := r.AddHostAt("inside", netip.MustParseAddr("10.0.0.7"), netip.MustParseAddr("fd00::7"))
	inside.ServeWeb(issuer)
	r.Publish("crl.shop.test", inside)
	issuer.list.Store(new(r.CA.RevocationList(r.listed().Leaf)))
	r.options.AskAll = true
	r.options.AllowNet = simnet.Ranges

	r.tenant = 7
	if c := r.expect(fleetOf(shopURL), "2 open "+alpha).Certificates[0]; c.Revoked != 0 || issuer.fetches.Load() != 0 {
		t.Errorf("a tenant got %+v after %d fetches", c, issuer.fetches.Load())
	}
	r.tenant = 0
	if r.expect(fleetOf(shopURL), "2 open "+alpha).Certificates[0].Revoked == 0 {
		t.Error("the operator's own fleet did not read the list")
	}
}

func TestExpiryIsSeenOnAServerThatWantsAClientCertificate(t *testing.T) {
	r := newRig(t)
	r.www.SetCertificate(r.CA.Issue(5*fleet.Day, r.www.Name))
	config := r.www.TLSConfig()
	config.MaxVersion = tls.VersionTLS12
	config.ClientAuth = tls.RequireAnyClientCert
	r.www.ServeHTTP(443, &http.Server{TLSConfig: config})
	found := r.expect(fleetOf(shopURL, "tls://www.shop.test"), "4 closed:tls "+alpha)
	if len(found.Certificates) != 1 || len(found.Doors[0].Certificates) != 1 {
		t.Errorf("got %+v", found)
	}
}
