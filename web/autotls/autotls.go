// Package autotls gets and renews the server's own certificates by ACME, so that one box needs no proxy.
package autotls

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"
)

// LetsEncrypt is the directory of the usual authority.
const LetsEncrypt = acme.LetsEncryptURL

// Options say which names get certificates, and from whom.
type Options struct {
	// Allow is asked on every handshake, so it must answer from memory. The name is in
	// lower-case ASCII, with no port or final dot.
	Allow func(host string) bool
	// Dir keeps the account's key and the certificates. It is made when first needed.
	Dir string
	// Directory is the authority's URL. The operator must have agreed to its terms.
	Directory string
	// Email may be empty.
	Email string
	// Port is where visitors reach HTTPS, or empty for 443.
	Port string
	// Client speaks to the authority, and may be nil.
	Client *http.Client
	Now    func() time.Time
	Log    *slog.Logger
}

// Certificates orders a name's certificate at its first handshake, and renews it from then on.
type Certificates struct {
	options Options
	manager *autocert.Manager
	backoff backoff
}

// New makes no request: certificates are ordered when first needed.
func New(o Options) *Certificates {
	c := &Certificates{options: o}
	c.manager = &autocert.Manager{
		Prompt: autocert.AcceptTOS, Email: o.Email, Cache: autocert.DirCache(o.Dir),
		Client:     &acme.Client{DirectoryURL: o.Directory, HTTPClient: o.Client, UserAgent: "ajar"},
		HostPolicy: func(_ context.Context, host string) error { return c.allow(hostName(host)) },
	}
	return c
}

func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

func (c *Certificates) allow(name string) error {
	if !c.options.Allow(name) {
		return fmt.Errorf("%q is not a name of this server", name)
	}
	return nil
}

// TLSConfig serves the certificates and answers TLS-ALPN-01 challenges. It offers HTTP/2.
func (c *Certificates) TLSConfig() *tls.Config {
	config := c.manager.TLSConfig()
	config.GetCertificate = c.certificate
	return config
}

func (c *Certificates) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := hostName(hello.ServerName)
	if err := c.allow(name); err != nil {
		return nil, err
	}
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return c.manager.GetCertificate(hello)
	}
	if wait := c.backoff.wait(name, c.options.Now()); wait > 0 {
		return nil, fmt.Errorf("%s has no certificate, and none will be ordered for %s", name, wait.Round(time.Second))
	}
	// One ECDSA certificate serves everyone. Shown the real hello, the manager would order a
	// second, with RSA, for any client that lists no TLS 1.2 suite.
	certificate, err := c.manager.GetCertificate(&tls.ClientHelloInfo{
		ServerName:   name,
		CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	})
	if err != nil && c.backoff.add(name, c.options.Now()) {
		c.options.Log.Error("cannot get a certificate; check that the name points here and that port 80 or 443 is open",
			"name", name, "error", err)
	}
	return certificate, err
}

// Handler is the plain HTTP side. It answers HTTP-01 challenges, leaves the health checks
// to site, and sends everyone else to HTTPS.
func (c *Certificates) Handler(site http.Handler) http.Handler {
	return c.manager.HTTPHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostName(r.Host)
		switch {
		case r.URL.Path == "/healthz" || r.URL.Path == "/readyz":
			site.ServeHTTP(w, r)
		case !c.options.Allow(name):
			http.NotFound(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			// A redirect would let a script go on sending its token in the clear, unnoticed.
			http.Error(w, "Use https://.", http.StatusBadRequest)
		default:
			if c.options.Port != "" {
				name = net.JoinHostPort(name, c.options.Port)
			}
			query := r.URL.RawQuery
			secure := url.URL{Scheme: "https", Host: name, Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: query}
			http.Redirect(w, r, secure.String(), http.StatusMovedPermanently)
		}
	}))
}
