package odd_test

import (
	"bufio"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"golang.org/x/crypto/ocsp"

	"ajar/fleet"
	"ajar/simnet"
)

var (
	certificate = authority.Issue(60*fleet.Day, wildcard)
	rsaKey      = must(rsa.GenerateKey(rand.Reader, 2048))
)

// overTLS serves a good certificate, unless the edit says otherwise.
func overTLS(edit func(*tls.Config), serve func(net.Conn)) func(net.Conn) {
	config := &tls.Config{Certificates: []tls.Certificate{*certificate}}
	if edit != nil {
		edit(config)
	}
	return func(conn net.Conn) {
		secured := tls.Server(conn, config)
		defer secured.Close()
		if secured.Handshake() == nil {
			serve(secured)
		}
	}
}

func configured(name, closed string, edit func(*tls.Config)) server {
	return server{name: name, secure: true, serve: overTLS(edit, raw(page(welcome))), text: "welcome", closed: closed}
}

func presenting(name, closed string, c *tls.Certificate) server {
	return configured(name, closed, func(config *tls.Config) { config.Certificates[0] = *c })
}

func withKey(key crypto.Signer) *tls.Certificate {
	return authority.IssueOdd(wildcard, key, func(c *x509.Certificate) { c.KeyUsage = 0 })
}

// onlyCipher is TLS 1.2 with an RSA key.
func onlyCipher(cipher uint16) func(*tls.Config) {
	return func(c *tls.Config) {
		c.Certificates[0] = *withKey(rsaKey)
		c.MaxVersion = tls.VersionTLS12
		c.CipherSuites = []uint16{cipher}
	}
}

func onlyCurve(curve tls.CurveID) func(*tls.Config) {
	return func(c *tls.Config) { c.CurvePreferences = []tls.CurveID{curve} }
}

func askingForCertificate(how tls.ClientAuthType, version uint16) func(*tls.Config) {
	return func(c *tls.Config) {
		c.ClientAuth = how
		c.MaxVersion = version
	}
}

// peeked is a connection of which a part has been looked at.
type peeked struct {
	net.Conn
	in *bufio.Reader
}

func (p peeked) Read(into []byte) (int, error) { return p.in.Read(into) }

// dropsLongHellos hangs up on a hello that does not fit in a packet of 1,500 bytes.
func dropsLongHellos(conn net.Conn) {
	const segment = 1460
	in := bufio.NewReader(conn)
	if header, err := in.Peek(5); err == nil && 5+int(header[3])<<8+int(header[4]) <= segment {
		overTLS(nil, raw(page(welcome)))(peeked{conn, in})
	}
}

// published serves bytes at a URL for the life of the test binary.
func published(content func() []byte) string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(content())
	})).URL
}

// unchained has an issuer of its own, since a browser remembers those that it has been sent.
var unchained = sync.OnceValue(func() *tls.Certificate {
	other := authority.WithNewIssuer()
	var issuer []byte
	url := published(func() []byte { return issuer })
	c := other.IssueOdd(wildcard, nil, func(c *x509.Certificate) { c.IssuingCertificateURL = []string{url} })
	issuer = c.Certificate[1]
	c.Certificate = c.Certificate[:1]
	return c
})

func tlsServers() []server {
	_, edKey, _ := ed25519.GenerateKey(rand.Reader)
	odd := func(edit func(*x509.Certificate)) *tls.Certificate { return authority.IssueOdd(wildcard, nil, edit) }
	cluttered := authority.Issue(fleet.Day, wildcard)
	cluttered.Certificate = [][]byte{
		cluttered.Certificate[0], authority.Root().Raw, simnet.SelfSigned(-time.Hour, "old").Leaf.Raw,
		cluttered.Certificate[1],
	}
	return []server{
		configured("TLS 1.3", "", nil),
		configured("TLS 1.2", "", func(c *tls.Config) { c.MaxVersion = tls.VersionTLS12 }),
		configured("TLS 1.1", "handshake", func(c *tls.Config) {
			c.MinVersion = tls.VersionTLS10
			c.MaxVersion = tls.VersionTLS11
		}),
		configured("Only the post-quantum key exchange", "", onlyCurve(tls.X25519MLKEM768)),
		configured("Only P-384", "", onlyCurve(tls.CurveP384)),
		configured("Only P-521", "handshake", onlyCurve(tls.CurveP521)),
		configured("Only the RSA key exchange", "", onlyCipher(tls.TLS_RSA_WITH_AES_128_GCM_SHA256)),
		configured("Only CBC", "", onlyCipher(tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA)),
		configured("Only 3DES", "handshake", onlyCipher(tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA)),
		configured("Only CBC with ECDSA", "handshake", func(c *tls.Config) {
			c.MaxVersion = tls.VersionTLS12
			c.CipherSuites = []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA}
		}),
		configured("A client certificate is welcome", "",
			askingForCertificate(tls.RequestClientCert, tls.VersionTLS13)),
		configured("A client certificate is required", "have a certificate",
			askingForCertificate(tls.RequireAnyClientCert, tls.VersionTLS13)),
		configured("The same over TLS 1.2", "have a certificate",
			askingForCertificate(tls.RequireAnyClientCert, tls.VersionTLS12)),
		{name: "A box that drops a two-packet hello", secure: true, serve: dropsLongHellos,
			closed: "an older one works"},
		{name: "Plain HTTP on the TLS port", secure: true,
			serve: func(c net.Conn) { _, _ = c.Write([]byte(page(welcome))) }, closed: "handshake"},

		presenting("An expired certificate", "expired", authority.Issue(-time.Hour, wildcard)),
		presenting("Another name's certificate", "is for other.test", authority.Issue(fleet.Day, "other.test")),
		presenting("A self-signed certificate", "self-signed", simnet.SelfSigned(fleet.Day, wildcard)),
		presenting("A name only in the subject", "the certificate is for",
			odd(func(c *x509.Certificate) { c.DNSNames = nil })),
		presenting("A certificate for clients", "not valid",
			odd(func(c *x509.Certificate) { c.ExtKeyUsage[0] = x509.ExtKeyUsageClientAuth })),
		presenting("A key that may not sign", "key usage",
			odd(func(c *x509.Certificate) { c.KeyUsage = x509.KeyUsageKeyAgreement })),
		presenting("An RSA key that may not sign", "key usage",
			authority.IssueOdd(wildcard, rsaKey,
				func(c *x509.Certificate) { c.KeyUsage = x509.KeyUsageKeyEncipherment })),
		presenting("An Ed25519 key", "Ed25519", withKey(edKey)),
		presenting("A P-521 key", "P-521", withKey(must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)))),
		presenting("A chain out of order, with an expired extra", "", cluttered),
		presenting("A missing intermediate that can be fetched", "whole chain", unchained()),
		presenting("A good staple", "", authority.Staple(authority.Issue(fleet.Day, wildcard), ocsp.Good)),
		presenting("A staple that says revoked", "revoked",
			authority.Staple(authority.Issue(fleet.Day, wildcard), ocsp.Revoked)),
	}
}
