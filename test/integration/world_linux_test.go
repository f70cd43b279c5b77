package integration

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ajar/simnet"
	"ajar/test/nstest"
	"ajar/test/pebbletest"
	"ajar/test/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // most of their time is the wait for a server
	defer rig.RemoveBinary()
	m.Run()
}

const (
	rootAddr     = "198.51.100.1"
	providerAddr = "198.51.100.2"
	eastAddr     = "198.51.100.10"
	westAddr     = "198.51.100.11"
	mailAddr     = "198.51.100.25"
	resolverAddr = "198.51.100.53"

	east = "east.ajar.test"
	west = "west.ajar.test"
	// reverseZone names east's address, and no other.
	reverseZone = "100.51.198.in-addr.arpa."
)

// world has the operator's domain, ajar.test, and a customer's, shop.test.
type world struct {
	*nstest.Machine
	pebble *pebbletest.Pebble
	// authority signs for the servers that are not Ajar.
	authority *simnet.Authority
	// trustFile is every machine's store of roots.
	trustFile    string
	visitor      *http.Client
	stopProvider func()
}

// enterWorld returns nil once the test has run, in another process.
func enterWorld(t *testing.T, programs ...string) *world {
	if !nstest.Inside() {
		// The go command cannot be run from inside.
		rig.Check(t, os.Setenv("AJAR_TEST_BINARY", rig.Binary(t)))
	}
	m := nstest.Enter(t, append(programs, "ip", "nsd", "unbound", "pebble")...)
	if m == nil {
		return nil
	}
	w := &world{Machine: m, authority: simnet.NewAuthority()}
	script := []string{"link set lo up"}
	for _, addr := range []string{rootAddr, providerAddr, eastAddr, westAddr, mailAddr, resolverAddr} {
		script = append(script, "address add "+addr+" dev lo")
	}
	w.Run("ip", "-batch", w.Write("links", strings.Join(script, "\n")))
	w.addUsers()
	w.startDNS()
	w.startAuthority()
	return w
}

// addUsers names the test's own user, as PostgreSQL wants, and those that Postfix wants.
func (w *world) addUsers() {
	w.replace("/etc/passwd",
		fmt.Sprintf("test:x:%d:%[1]d::/:\npostfix:x:101:101::/:\nnobody:x:102:102::/:\n", nstest.User))
	w.replace("/etc/group", fmt.Sprintf("test:x:%d:\npostfix:x:101:\npostdrop:x:103:\n", nstest.User))
}

// replace covers one of the system's files, for this world alone.
func (w *world) replace(path, text string) { w.Mount(w.Write("."+path, text), path, "", unix.MS_BIND) }

func (w *world) startDNS() {
	w.Zone(".", "@ NS ns.root.test.\ntest. NS ns.root.test.\n"+reverseZone+" NS ns.root.test.\n"+
		"ns.root.test. A "+rootAddr+"\n")
	w.Zone("test.", "@ NS ns.root\nns.root A "+rootAddr+"\nns.provider A "+providerAddr+
		"\najar NS ns.provider\nshop NS ns.provider\n")
	w.Zone("ajar.test.", "@ NS ns.provider.test.\neast A "+eastAddr+"\nwest A "+westAddr+"\nmail A "+mailAddr+"\n")
	w.Zone(reverseZone, "@ NS ns.root.test.\n10 PTR "+east+".\n")
	w.Nameserver(rootAddr, ".", "test.", reverseZone)
	w.stopProvider = func() {}
	w.publish()
	w.Resolver(resolverAddr, rootAddr, "server:\n  module-config: iterator\n  local-zone: "+reverseZone+" nodefault")
	w.AwaitZone(resolverAddr, "ajar.test.")
	w.replace("/etc/resolv.conf", "nameserver "+resolverAddr+"\n")
	w.replace("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
}

// publish replaces the records of shop.test.
func (w *world) publish(records ...string) {
	w.stopProvider()
	w.Zone("shop.test.", "@ NS ns.provider.test.\n"+strings.Join(records, "\n")+"\n")
	w.stopProvider = w.Nameserver(providerAddr, "shop.test.", "ajar.test.")
}

func (w *world) startAuthority() {
	w.pebble = pebbletest.StartWithResolver(w.T, resolverAddr+":53", 80, 443)
	directory, err := os.ReadFile(w.pebble.TrustFile)
	rig.Check(w.T, err)
	trusted := string(directory) + string(w.pebble.Root) + encodePEM("CERTIFICATE", w.authority.Root().Raw)
	w.trustFile = w.Write("roots.pem", trusted)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(w.pebble.Root)
	w.visitor = &http.Client{
		Timeout:       rig.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true, DisableKeepAlives: true,
		},
	}
}

func encodePEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (w *world) machine(env ...string) *rig.Machine {
	return rig.NewMachine(w.T, append([]string{"SSL_CERT_FILE=" + w.trustFile, "AJAR_RDAP_BOOTSTRAP="}, env...)...)
}

// serve starts an aggregator as docs/deploy.md does on one box, and waits for its certificate.
func (w *world) serve(m *rig.Machine, name, addr string, args ...string) *rig.Server {
	w.T.Helper()
	server := m.Listen(addr+":80", append([]string{
		"serve", "--url", "https://" + name, "--tls-listen", addr + ":443",
		"--acme-directory", w.pebble.Directory, "--acme-agree-tos",
	}, args...)...)
	w.want(w.get("https://"+name+"/readyz"), http.StatusOK)
	return server
}

func (w *world) get(address string) rig.Response {
	return rig.FetchWith(w.visitor, http.MethodGet, address, nil, "")
}

func (w *world) post(address, contentType, body string) rig.Response {
	return rig.FetchWith(w.visitor, http.MethodPost, address, http.Header{"Content-Type": {contentType}}, body)
}

func (w *world) postForm(address string, form url.Values) rig.Response {
	return w.post(address, "application/x-www-form-urlencoded", form.Encode())
}

func (w *world) want(response rig.Response, status int, said ...string) {
	w.T.Helper()
	if response.Status != status {
		w.T.Fatalf("status %d, want %d: %.2000s", response.Status, status, response.Body)
	}
	w.wantText(response.Body, said...)
}

func (w *world) wantText(text string, parts ...string) {
	w.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.T.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func (w *world) awaitText(address, text string) {
	w.T.Helper()
	rig.Await(w.T, address+" to say "+text, func() bool { return strings.Contains(w.get(address).Body, text) })
}
