// Package odd_test puts odd web servers before both the prober and Chromium.
package odd_test

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/prober"
	"ajar/simnet"
	"ajar/test/browsertest"
)

// TestMain leaves room for the servers that stall to be waited for beside the others.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6")
	os.Exit(m.Run())
}

// server is one odd server, and the right answer about it.
type server struct {
	name string
	// secure servers are asked for https://, and serve must then speak TLS.
	secure bool
	serve  func(net.Conn)
	path   string
	// user goes into the URL.
	user string
	// text is what the page must show.
	text string
	// stalls marks a response that never ends, for which neither client waits long.
	stalls bool
	// closed is part of the door's detail, or empty if the door is open.
	closed string
}

var authority = simnet.NewAuthority()

const wildcard = "*." + browsertest.Domain

func servers() []server {
	return slices.Concat(headServers(), bodyServers(), hopServers(), tlsServers(), http2Servers())
}

// start returns the server's URL. Each has a name of its own, and so cookies of its own.
func (s server) start(t *testing.T, number int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(time.Minute))
				s.serve(conn)
			}()
		}
	}()
	scheme := "http"
	if s.secure {
		scheme = "https"
	}
	return fmt.Sprintf("%s://%s%s:%d%s", scheme, s.user, hostName(number), listener.Addr().(*net.TCPAddr).Port,
		cmp.Or(s.path, "/"))
}

func hostName(number int) string { return fmt.Sprintf("s%d.%s", number, browsertest.Domain) }

func TestTheProber(t *testing.T) {
	t.Parallel()
	all := servers()
	hosts := []byte("127.0.0.1")
	for i := range all {
		hosts = fmt.Append(hosts, " ", hostName(i))
	}
	network := prober.SystemNetwork()
	network.Roots = authority.Roots()
	network.HostsFile = filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(network.HostsFile, hosts, 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := prober.New(prober.Options{Network: network, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range all {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			target := fleet.Target{
				URL:       s.start(t, i),
				Status:    fleet.Statuses{{From: 200, To: 399}},
				Redirects: fleet.MaxRedirects,
				Contains:  s.text,
			}
			f := &fleet.Fleet{
				Name:     s.name,
				Interval: time.Minute,
				Timeout:  20 * time.Second,
				Targets:  []fleet.Target{target},
			}
			if s.stalls {
				f.Timeout = 2 * time.Second
			}
			found, _ := p.Probe(t.Context(), prober.Job{Key: s.name, Fleet: f, Unguarded: true})
			door := found.Doors[0]
			if door.State == fleet.Untested || (door.State == fleet.Open) != (s.closed == "") ||
				!strings.Contains(door.Detail, s.closed) {
				t.Errorf("the door is %s (%s), want it closed only for %q", door.State, door.Detail, s.closed)
			}
		})
	}
}

func TestChromiumAgreesButForTheDocumentedDifferences(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t, browsertest.Trusting(t, authority.Root()))
	loader := browser.NewLoader(t)
	documented := documentedDifferences(t)
	for i, s := range servers() {
		differs := documented[s.name]
		delete(documented, s.name)
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			wait := time.Minute
			if s.stalls {
				wait = 4 * time.Second
			}
			load := loader.Load(t, s.start(t, i), wait)
			loaded := load.Error == "" && load.Status/100 >= 2 && load.Status/100 <= 3 &&
				(load.Flowing || !load.Unfinished && strings.Contains(load.Text, s.text))
			if agrees := loaded == (s.closed == ""); agrees == differs {
				t.Errorf("Chromium got %+v; the door is closed for %q; the docs list a difference: %t", load, s.closed,
					differs)
			}
		})
	}
	for name := range documented {
		t.Errorf("the docs list %q, which no server shows", name)
	}
}

// differenceRow is a row of the docs' table that has a name, both answers and a reason.
var differenceRow = regexp.MustCompile(`(?m)^\| ([^|]+) \| (?:Loads|Fails) \| (?:Open|Closed) \| [^|]{20,} \|$`)

func documentedDifferences(t *testing.T) map[string]bool {
	text, err := os.ReadFile("../../../docs/web-checks.md")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, row := range differenceRow.FindAllStringSubmatch(string(text), -1) {
		names[row[1]] = true
	}
	return names
}
