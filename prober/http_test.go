package prober_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/simnet"
)

func TestTheRequestIsAsWritten(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		user, password, _ := request.BasicAuth()
		fmt.Fprintln(w, request.Method, request.Host, request.URL, request.Header.Get("X-Key"), user, password,
			string(body))
	}))
	f := fleetOf("https://ann:p%40ss@www.shop.test/a%20b?c=d")
	target := &f.Targets[0]
	target.Method = "PUT"
	target.Body = "ping"
	target.Headers = map[string]string{"x-key": "k3y", "host": "inner.test"}
	target.Contains = "PUT inner.test /a%20b?c=d k3y ann p@ss ping"
	r.expect(f, "2 open "+alpha)
	target.Contains = "pong"
	r.mentions(r.expect(f, "2 closed:http "+alpha), `lacks "pong"`)
}

func TestAServerCannotEchoSecretsIntoADetail(t *testing.T) {
	r := newRig(t)
	f := fleetOf("http://ann:s3cret@www.shop.test/")
	f.Targets[0].Contains = "ok"
	for _, response := range []string{
		"s3cret\r\n\r\n", "HTTP/1.1 200 OK\r\ns3cret\r\n\r\n", "HTTP/1.1 500 s3cret\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: ftp://s3cret/\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: //x:s3cret@www.shop.test/s3cret\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\ns3cret\r\n\r\n",
	} {
		r.www.Serve(80, raw(response))
		if found := r.expect(f, "2 closed:http "+alpha); strings.Contains(fmt.Sprint(found), "s3cret") {
			t.Errorf("after %q, got %v", response, found)
		}
	}
}

// raw sends a response once the request has come.
func raw(response string) func(net.Conn) {
	return func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 4096))
		_, _ = io.WriteString(conn, response)
	}
}

func TestAnExpectedRedirectIsNotFollowed(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(redirects(301, "https://gone.shop.test/"))
	f := fleetOf(shopURL)
	r.mentions(r.expect(f, "2 closed:dns "+alpha), "after a redirect to gone.shop.test")
	f.Targets[0].Status = fleet.Statuses{{From: 301, To: 301}}
	f.Targets[0].Redirects = 0
	r.expect(f, "2 open "+alpha)
}

func TestTenRedirectsAreFollowedAndALoopCloses(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if path := request.URL.Path; path != "/" {
			http.Redirect(w, request, strings.TrimSuffix(path, "x"), http.StatusFound)
		}
	}))
	r.expect(fleetOf("http://www.shop.test/"+strings.Repeat("x", 10)), "2 open "+alpha)
	r.expect(fleetOf("http://www.shop.test/"+strings.Repeat("x", 11)), "2 closed:http "+alpha)
	r.mentions(r.expect(fleetOf("http://www.shop.test/loop"), "2 closed:http "+alpha), "loop")
}

func TestHeadersAndPasswordsStayWithTheirHost(t *testing.T) {
	r := newRig(t)
	var leaked atomic.Bool
	r.site("away.shop.test", func(_ http.ResponseWriter, request *http.Request) {
		h := request.Header
		leaked.CompareAndSwap(false, h.Get("X-Key")+h.Get("Authorization") != "" || request.Host != "away.shop.test" ||
			request.Method != http.MethodGet)
	})
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch _, _, signed := request.BasicAuth(); {
		case !signed || request.Header.Get("X-Key") == "" || request.Method != http.MethodPost:
			w.WriteHeader(http.StatusForbidden)
		case request.TLS == nil:
			http.Redirect(w, request, shopURL, http.StatusPermanentRedirect)
		default:
			http.Redirect(w, request, "https://away.shop.test/", http.StatusSeeOther)
		}
	}))
	f := fleetOf("http://ann:pass@www.shop.test/")
	f.Targets[0].Method = "POST"
	f.Targets[0].Headers = map[string]string{"X-Key": "k3y", "Host": "inner.test"}
	found := r.expect(f, "2 open "+alpha)
	if leaked.Load() || len(found.Certificates) != 1 || found.Certificates[0].Names[0] != r.www.Name {
		t.Errorf("leaked: %t; certificates: %v", leaked.Load(), found.Certificates)
	}
}

func TestACookieSetOnTheWayIsSentBack(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, err := request.Cookie("seen"); err != nil {
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
			http.Redirect(w, request, "/", http.StatusFound)
		}
	}))
	r.expect(fleetOf(shopURL), "2 open "+alpha)
}

func TestARedirectKeepsTheDoorsFamily(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(redirects(302, "https://a.triple.test/"))
	r.Block(simnet.Fault{Target: "a", Family: fleet.IPv4, Effect: simnet.Refuse})
	if d := r.expect(fleetOf(shopURL), "1 open "+alpha, "1 closed:connect "+alpha).Doors[0]; d.State != fleet.Closed {
		t.Errorf("%s fell back to the other family", d.Door)
	}
}

func TestARedirectToANameWithoutIPv6IsAWarning(t *testing.T) {
	r := newRig(t)
	r.shop.Add("old.shop.test A " + r.Host("a").IPv4.String())
	r.www.ServeWeb(redirects(302, "http://old.shop.test/"))
	r.mentions(r.expect(fleetOf(shopURL), "2 open "+alpha), "family_ends: IPv6 ends at old.shop.test")
}

func TestARedirectThatLeavesTheFamilyHidesNoOutage(t *testing.T) {
	r := newRig(t)
	old := r.AddHost("old")
	old.ServeWeb(says("Back soon"))
	r.shop.Add("old.shop.test A " + old.IPv4.String())
	r.www.ServeWeb(redirects(302, "http://old.shop.test/"))
	lacksText := fleetOf(shopURL)
	lacksText.Targets[0].Contains = "Welcome"
	r.verdict(lacksText, r.expect(lacksText, "2 closed:http "+alpha), fleet.Down)

	f := fleetOf(shopURL)
	old.ServeWeb(http.NotFoundHandler())
	r.verdict(f, r.expect(f, "2 closed:http "+alpha), fleet.Down)
	r.Block(simnet.Fault{Target: "old", Effect: simnet.Refuse})
	r.verdict(f, r.expect(f, "2 closed:connect "+alpha), fleet.Down)
}

func TestARedirectPassesOverADeadAddress(t *testing.T) {
	r := newRig(t)
	r.shop.Add("a.shop.test A 192.0.2.1")
	r.Publish("a.shop.test", r.Host("a"))
	r.www.ServeWeb(redirects(302, "http://a.shop.test/"))
	r.expect(fleetOf(shopURL), "2 open "+alpha)
}

// endless sends a start, and then a piece over and over until the client hangs up.
func endless(start, piece string, pause time.Duration) func(net.Conn) {
	return func(conn net.Conn) {
		raw(start)(conn)
		for err := error(nil); err == nil; time.Sleep(pause) {
			_, err = io.WriteString(conn, piece)
		}
	}
}

func bomb(conn net.Conn) {
	raw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n")(conn)
	packed, _ := gzip.NewWriterLevel(conn, gzip.BestSpeed)
	zeros := make([]byte, 1<<20)
	for err := error(nil); err == nil; {
		if _, err = packed.Write(zeros); err == nil {
			err = packed.Flush()
		}
	}
}

// The cases that only drip run together, after those that send megabytes.
func TestAwkwardResponses(t *testing.T) {
	const ok, drip = "HTTP/1.1 200 OK\r\n", 20 * time.Millisecond
	filler := strings.Repeat("x", 32<<10)
	for _, c := range []struct {
		name     string
		serve    func(net.Conn)
		contains string
		// detail is empty for an open door.
		detail string
	}{
		{"a body that is still flowing is open", endless(ok+"\r\n", "x", drip), "", ""},
		{"text is found in a body that never ends", endless(ok+"\r\nall well", "x", drip), "well", ""},
		{"text is found across reads", raw(ok + "\r\n" + strings.Repeat("wel", 9000) + "well"), "well", ""},
		{"early hints", raw("HTTP/1.1 103 Early Hints\r\n\r\n" + ok + "\r\n"), "", ""},
		{"dripping headers", endless(ok+"X-", "x", drip), "", "did not answer the request in time"},
		{"dripping body", endless(ok+"\r\n", "x", drip), "well", "did not finish the body in time"},
		{"endless headers", endless(ok, "X: "+filler+"\r\n", 0), "", "over 256 KiB"},
		{"endless hints", endless("", "HTTP/1.1 103 Hints\r\nX: "+filler+"\r\n\r\n", 0), "", "over 256 KiB"},
		{"endless body", endless(ok+"\r\n", filler, 0), "well", "first 8 MiB lack"},
		{"compression bomb", bomb, "well", "first 8 MiB lack"},
		{"short body", raw(ok + "Content-Length: 99\r\n\r\nall"), "well", "hung up"},
		{"no answer", raw(""), "", "hung up"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newLoneRig(t)
			r.www.Serve(80, c.serve)
			f := fleetOf("http://www.shop.test")
			f.Timeout = time.Minute
			f.Interval = 3 * f.Timeout
			if strings.HasPrefix(c.name, "dripping") {
				t.Parallel()
				f = hurried(f)
			}
			f.IP = []fleet.Family{fleet.IPv4}
			f.Targets[0].Contains = c.contains
			if c.detail == "" {
				r.expect(f, "1 open "+alpha)
			} else {
				r.mentions(r.expect(f, "1 closed:http "+alpha), c.detail)
			}
		})
	}
	t.Parallel() // only the cases that wait are left
}

func TestABodyStaysWithItsOrigin(t *testing.T) {
	r := newRig(t)
	var reached atomic.Bool
	r.site("away.shop.test", func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	f := fleetOf(shopURL)
	f.Targets[0].Body = "password=s3cret"
	for method, code := range map[string]int{"POST": 307, "PATCH": 308, "PUT": 302} {
		f.Targets[0].Method = method
		r.www.ServeWeb(redirects(code, "https://away.shop.test/"))
		r.expect(f, "2 unknown:body_withheld "+alpha)
	}
	if reached.Load() {
		t.Error("another origin got the request")
	}
}

func TestALargeRequestFitsHTTP2sFramesAndWindows(t *testing.T) {
	r := newRig(t)
	r.www.ServeHTTP(443, &http.Server{
		TLSConfig: r.www.TLSConfig(), HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream:     1 << 16,
			MaxReceiveBufferPerConnection: 1 << 16,
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			size, _ := io.Copy(io.Discard, request.Body)
			fmt.Fprintln(w, request.Proto, size, len(request.Header.Get("X-Long")))
		}),
	})
	f := fleetOf(shopURL)
	target := &f.Targets[0]
	target.Method = "POST"
	target.Body = strings.Repeat("x", 300_000)
	target.Headers = map[string]string{"X-Long": strings.Repeat("~", 40_000), "Connection": "close"}
	target.Contains = "HTTP/2.0 300000 40000"
	r.expect(f, "2 open "+alpha)
}

func TestAnUpgradeIsAskedOverHTTP1(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Upgrade") == "websocket" && request.Header.Get("Connection") == "Upgrade" {
			w.WriteHeader(http.StatusSwitchingProtocols)
		}
	}))
	f := fleetOf(shopURL)
	f.Targets[0].Headers = map[string]string{"Connection": "Upgrade", "Upgrade": "websocket"}
	f.Targets[0].Status = fleet.Statuses{{From: 101, To: 101}}
	r.expect(f, "2 open "+alpha)
}
