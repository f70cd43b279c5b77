package autotls_test

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/test/pebbletest"
	"ajar/web/autotls"
)

const own, custom = "status.ajar.test", "status.customer.test"

// closed is a port at which validation finds nobody.
const closed = 1

var site = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the site") })

// box is a server with its own certificates.
type box struct {
	*pebbletest.Pebble
	options autotls.Options
	secure  int
	running atomic.Pointer[autotls.Certificates]
	// calls counts requests to the authority, and skipped is how far the clock has been put on.
	calls, skipped atomic.Int64
	proved         atomic.Bool
}

func (b *box) RoundTrip(r *http.Request) (*http.Response, error) {
	b.calls.Add(1)
	return b.Client.Transport.RoundTrip(r)
}

func (b *box) restart() {
	c := autotls.New(b.options)
	c.Handler(site)
	b.running.Store(c)
}

// startBox lets the authority reach only the ports named.
func startBox(t *testing.T, open ...int) *box {
	b := &box{}
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.running.Load().Handler(site).ServeHTTP(w, r)
	}))
	t.Cleanup(plain.Close)
	secure := httptest.NewUnstartedServer(site)
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)
	secure.Listener = tls.NewListener(secure.Listener, &tls.Config{
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			return b.running.Load().TLSConfig(), nil
		},
	})
	secure.Start()
	t.Cleanup(secure.Close)
	b.secure = secure.Listener.Addr().(*net.TCPAddr).Port
	actual := map[int]int{80: plain.Listener.Addr().(*net.TCPAddr).Port, 443: b.secure}
	reached := map[int]int{80: closed, 443: closed}
	for _, port := range open {
		reached[port] = actual[port]
	}
	b.Pebble = pebbletest.Start(t, reached[80], reached[443])
	b.options = autotls.Options{
		Allow: func(host string) bool { return host == own || host == custom && b.proved.Load() },
		Dir:   t.TempDir(), Directory: b.Directory, Email: "operator@example.com", Client: &http.Client{Transport: b},
		Now: func() time.Time { return time.Now().Add(time.Duration(b.skipped.Load())) },
		Log: slog.New(slog.DiscardHandler),
	}
	b.restart()
	return b
}

// visit returns the serial number of the certificate, which it has verified.
func (b *box) visit(name string) (string, error) {
	response, err := b.Visitor(b.secure).Get("https://" + name + "/")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return response.TLS.PeerCertificates[0].SerialNumber.String(), nil
}

func (b *box) mustVisit(t *testing.T, name string) string {
	t.Helper()
	serial, err := b.visit(name)
	if err != nil {
		t.Fatal(err)
	}
	return serial
}

func TestEitherPortIsEnoughForACertificate(t *testing.T) {
	t.Parallel()
	for name, port := range map[string]int{"HTTP-01": 80, "TLS-ALPN-01": 443} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := startBox(t, port)
			first := b.mustVisit(t, own)
			b.restart()
			if again := b.mustVisit(t, strings.ToUpper(own)); again != first {
				t.Errorf("a restart changed the certificate from %s to %s", first, again)
			}
		})
	}
}

func TestOnlyAProvedDomainIsOrdered(t *testing.T) {
	t.Parallel()
	b := startBox(t, 80, 443)
	for _, name := range []string{"stranger.test", custom, "127.0.0.1"} {
		if _, err := b.visit(name); err == nil {
			t.Errorf("%s was served", name)
		}
	}
	if calls := b.calls.Load(); calls != 0 {
		t.Fatalf("strangers caused %d calls to the authority", calls)
	}
	b.proved.Store(true)
	b.mustVisit(t, custom)
	b.proved.Store(false)
	if _, err := b.visit(custom); err == nil {
		t.Error("a domain is still served after its removal")
	}
}

func TestAClientWithOnlyTLS13SuitesSharesTheCertificate(t *testing.T) {
	t.Parallel()
	b := startBox(t, 443)
	first := b.mustVisit(t, own)
	got, err := b.running.Load().TLSConfig().GetCertificate(&tls.ClientHelloInfo{
		ServerName:   own,
		CipherSuites: []uint16{tls.TLS_AES_128_GCM_SHA256},
	})
	if err != nil || got.Leaf.SerialNumber.String() != first {
		t.Errorf("it did not get certificate %s: %v", first, err)
	}
}

func TestANameThatPointsElsewhereIsTriedLessAndLess(t *testing.T) {
	t.Parallel()
	b := startBox(t)
	handshake := func() string {
		_, err := b.running.Load().TLSConfig().GetCertificate(&tls.ClientHelloInfo{ServerName: own})
		if err == nil {
			t.Fatal("a certificate was issued with no validation")
		}
		return err.Error()
	}
	for _, minutes := range []time.Duration{2, 4, 8, 16, 32, 60, 60} {
		if got := handshake(); strings.Contains(got, "none will be ordered") {
			t.Fatalf("before the pause of %d minutes: %s", minutes, got)
		}
		b.skipped.Add(int64((minutes - 1) * time.Minute))
		if got := handshake(); !strings.Contains(got, "none will be ordered") {
			t.Fatalf("during the pause of %d minutes: %s", minutes, got)
		}
		b.skipped.Add(int64(time.Minute))
	}
}

func TestPlainHTTP(t *testing.T) {
	for _, c := range []struct {
		name, method, url, port, location string
		status                            int
	}{
		{name: "a visitor goes to HTTPS", method: "GET", url: "http://Status.ajar.test:8080/s/a%2Fb/?x=1", status: 301,
			location: "https://status.ajar.test/s/a%2Fb/?x=1"},
		{name: "on its own port", method: "HEAD", url: "http://status.ajar.test/", port: "8443", status: 301,
			location: "https://status.ajar.test:8443/"},
		{name: "a stranger goes nowhere", method: "GET", url: "http://stranger.test/", status: 404},
		{name: "a write is refused", method: "PUT", url: "http://status.ajar.test/api/v1/fleets/a", status: 400},
		{name: "health needs no name", method: "GET", url: "http://127.0.0.1/healthz", status: 200},
		{name: "nor does readiness", method: "GET", url: "http://127.0.0.1/readyz", status: 200},
		{name: "an unknown challenge", method: "GET", url: "http://status.ajar.test/.well-known/acme-challenge/x",
			status: 404},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := httptest.NewRecorder()
			certificates := autotls.New(autotls.Options{Allow: func(host string) bool { return host == own },
				Dir: t.TempDir(), Port: c.port})
			certificates.Handler(site).ServeHTTP(got, httptest.NewRequest(c.method, c.url, nil))
			if got.Code != c.status || got.Header().Get("Location") != c.location {
				t.Errorf("got %d to %q, want %d to %q", got.Code, got.Header().Get("Location"), c.status, c.location)
			}
		})
	}
}
