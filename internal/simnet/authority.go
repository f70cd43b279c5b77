package simnet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	"ajar/fleet"
)

// Authority issues P-256 leaves under a P-384 issuer and root, as public authorities do.
type Authority struct {
	root, issuer *tls.Certificate
}

// NewAuthority returns an authority with fresh keys, valid for ten years either side of now.
func NewAuthority() *Authority {
	a := &Authority{root: sign(authorityTemplate("Simulated Root"), elliptic.P384(), nil)}
	a.issuer = sign(authorityTemplate("Simulated E1"), elliptic.P384(), a.root)
	return a
}

// Roots returns a pool that trusts the authority alone.
func (a *Authority) Roots() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.root.Leaf)
	return pool
}

// Issue returns a 90-day certificate, with its chain, that has the given time left.
func (a *Authority) Issue(left time.Duration, names ...string) *tls.Certificate {
	const lifetime = 90 * fleet.Day
	now := time.Now()
	return a.IssueBetween(now.Add(min(left-lifetime, -time.Hour)), now.Add(left), names...)
}

// IssueBetween returns a certificate with the given dates, with its chain.
func (a *Authority) IssueBetween(notBefore, notAfter time.Time, names ...string) *tls.Certificate {
	c := sign(leafTemplate(notBefore, notAfter, names), elliptic.P256(), a.issuer)
	c.Certificate = append(c.Certificate, a.issuer.Leaf.Raw)
	return c
}

// SelfSigned returns a certificate that nobody trusts.
func SelfSigned(left time.Duration, names ...string) *tls.Certificate {
	return sign(leafTemplate(time.Now().AddDate(-1, 0, 0), time.Now().Add(left), names), elliptic.P256(), nil)
}

func authorityTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name, Organization: []string{"Simulated Authority"}},
		NotBefore: time.Now().AddDate(-10, 0, 0), NotAfter: time.Now().AddDate(10, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
}

func leafTemplate(notBefore, notAfter time.Time, names []string) *x509.Certificate {
	c := &x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, NotBefore: notBefore, NotAfter: notAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			c.IPAddresses = append(c.IPAddresses, ip)
		} else {
			c.DNSNames = append(c.DNSNames, name)
		}
	}
	return c
}

// sign makes a key and its certificate. With no parent, the certificate signs itself.
func sign(template *x509.Certificate, curve elliptic.Curve, parent *tls.Certificate) *tls.Certificate {
	key := must(ecdsa.GenerateKey(curve, rand.Reader))
	if parent == nil {
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("simnet: " + err.Error())
	}
	return value
}
