package simnet

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"time"

	"golang.org/x/crypto/ocsp"

	"ajar/fleet"
)

// Authority issues P-256 leaves under a P-384 issuer and root, as public authorities do.
type Authority struct {
	root, issuer *tls.Certificate
}

// NewAuthority returns an authority with fresh keys, valid for ten years either side of now.
func NewAuthority() *Authority {
	a := &Authority{root: sign(authorityTemplate("Simulated Root"), newKey(elliptic.P384()), nil)}
	a.issuer = sign(authorityTemplate("Simulated E1"), newKey(elliptic.P384()), a.root)
	return a
}

// WithNewIssuer returns an authority under the same root.
func (a *Authority) WithNewIssuer() *Authority {
	return &Authority{root: a.root, issuer: sign(authorityTemplate("Simulated E2"), newKey(elliptic.P384()), a.root)}
}

// Root returns the certificate that clients must trust.
func (a *Authority) Root() *x509.Certificate { return a.root.Leaf }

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
	return a.issue(leafTemplate(notBefore, notAfter, names), newKey(elliptic.P256()))
}

// IssueOdd returns a certificate for a key, or a P-256 one if that is nil, after an edit to its usual contents.
func (a *Authority) IssueOdd(name string, key crypto.Signer, edit func(*x509.Certificate)) *tls.Certificate {
	template := leafTemplate(time.Now().Add(-30*fleet.Day), time.Now().Add(60*fleet.Day), []string{name})
	edit(template)
	if key == nil {
		key = newKey(elliptic.P256())
	}
	return a.issue(template, key)
}

func (a *Authority) issue(template *x509.Certificate, key crypto.Signer) *tls.Certificate {
	c := sign(template, key, a.issuer)
	c.Certificate = append(c.Certificate, a.issuer.Leaf.Raw)
	return c
}

// RevocationList returns the issuer's list in DER, on which those certificates were revoked yesterday.
func (a *Authority) RevocationList(revoked ...*x509.Certificate) []byte {
	yesterday := time.Now().Add(-fleet.Day)
	list := &x509.RevocationList{Number: big.NewInt(1), ThisUpdate: yesterday, NextUpdate: yesterday.Add(7 * fleet.Day)}
	for _, c := range revoked {
		entry := x509.RevocationListEntry{SerialNumber: c.SerialNumber, RevocationTime: yesterday}
		list.RevokedCertificateEntries = append(list.RevokedCertificateEntries, entry)
	}
	return must(x509.CreateRevocationList(rand.Reader, list, a.issuer.Leaf, a.issuer.PrivateKey.(crypto.Signer)))
}

// Staple gives a certificate the issuer's OCSP response, with a status from package ocsp.
func (a *Authority) Staple(c *tls.Certificate, status int) *tls.Certificate {
	yesterday := time.Now().Add(-fleet.Day)
	response := ocsp.Response{
		Status:       status,
		SerialNumber: c.Leaf.SerialNumber,
		RevokedAt:    yesterday,
		ThisUpdate:   yesterday,
		NextUpdate:   yesterday.Add(4 * fleet.Day),
	}
	key := a.issuer.PrivateKey.(crypto.Signer)
	c.OCSPStaple = must(ocsp.CreateResponse(a.issuer.Leaf, a.issuer.Leaf, response, key))
	return c
}

// SelfSigned returns a certificate that nobody trusts.
func SelfSigned(left time.Duration, names ...string) *tls.Certificate {
	return sign(leafTemplate(time.Now().AddDate(-1, 0, 0), time.Now().Add(left), names), newKey(elliptic.P256()), nil)
}

func authorityTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name, Organization: []string{"Simulated Authority"}},
		NotBefore: time.Now().AddDate(-10, 0, 0), NotAfter: time.Now().AddDate(10, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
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

func newKey(curve elliptic.Curve) crypto.Signer { return must(ecdsa.GenerateKey(curve, rand.Reader)) }

// sign makes a key's certificate. With no parent, the certificate signs itself.
func sign(template *x509.Certificate, key crypto.Signer, parent *tls.Certificate) *tls.Certificate {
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
