package certwatch

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
)

var start = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

func day(n int) time.Time { return start.AddDate(0, 0, n) }

// issue makes a certificate that ends on a day. The key follows from the name, so that one issuer may have several.
func issue(t *testing.T, name string, issuer *x509.Certificate, lastDay int) *x509.Certificate {
	t.Helper()
	seed := func(name string) ed25519.PrivateKey {
		return ed25519.NewKeyFromSeed([]byte((name + strings.Repeat(" ", 32))[:32]))
	}
	c := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             day(-100),
		NotAfter:              day(lastDay),
		BasicConstraintsValid: true,
	}
	c.IsCA = !strings.Contains(name, ".")
	if !c.IsCA {
		c.DNSNames = []string{name}
	}
	if issuer == nil {
		issuer = c
	}
	der, err := x509.CreateCertificate(rand.Reader, c, issuer, seed(name).Public(), seed(issuer.Subject.CommonName))
	if err == nil {
		c, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestVerify(t *testing.T) {
	root := issue(t, "Root", nil, 1000)
	lasting := issue(t, "E1", root, 500)
	brief := issue(t, "E1", root, 10)
	expired := issue(t, "E1", root, -1)
	leaf := issue(t, "shop.test", lasting, 60)
	roots := x509.NewCertPool()
	roots.AddCert(root)
	// The cases share a verifier, so later ones meet the chains that it remembers.
	v := NewVerifier(roots)
	for _, c := range []struct {
		name          string
		issuers       []*x509.Certificate
		host          string
		today, expiry int
		problem       string
	}{
		{"a good chain", []*x509.Certificate{lasting}, "shop.test", 0, 60, ""},
		{"the same for another name", []*x509.Certificate{lasting}, "bank.test", 0, 60,
			"is for shop.test, not bank.test"},
		{"the same after its end", []*x509.Certificate{lasting}, "shop.test", 61, 60, "expired on 2 March 2027"},
		{"the same before its start", []*x509.Certificate{lasting}, "shop.test", -101, 60, "not valid until"},
		{"the same leaf without its issuer", nil, "shop.test", 0, 60, "whole chain"},
		{"an issuer that ends first", []*x509.Certificate{brief}, "shop.test", 0, 10, ""},
		{"and once it has", []*x509.Certificate{brief}, "shop.test", 11, 60, `"E1" in the certificate's chain`},
		{"the longer of two chains", []*x509.Certificate{brief, lasting}, "shop.test", 0, 60, ""},
		{"an expired extra", []*x509.Certificate{expired, lasting}, "shop.test", 0, 60, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, _, err := v.Verify(append([]*x509.Certificate{leaf}, c.issuers...), c.host, day(c.today))
			if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
				t.Errorf("got the error %v, want %q", err, c.problem)
			}
			if got.NotAfter != fleet.At(day(c.expiry)) || got.Issuer != "E1" || got.Authority != "E1" ||
				got.Names[0] != "shop.test" {
				t.Errorf("got %+v, want it to end on %s", got, day(c.expiry))
			}
		})
	}
}
