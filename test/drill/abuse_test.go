//go:build drill && linux

package drill_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/smtp"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/miekg/dns"

	"ajar/test/rig"
)

// hostile is a tenant that fills its quota with the costliest checks, and keeps every interface busy.
type hostile struct {
	tenant
	checkIns string
	// port and nameserver are those of its name with 16 addresses.
	port, nameserver string
	session          http.Header

	bombs, hangs atomic.Int64
	// done counts the successes of each kind of abuse.
	done map[string]*atomic.Int64
}

const hostileTimer = "hostile-timer-0123456789"

func newHostile(t *testing.T, operator *rig.Machine, server *rig.Server, checkIns string) *hostile {
	h := &hostile{
		tenant:   newTenant(t, operator, server, "hostile"),
		checkIns: checkIns,
		done:     map[string]*atomic.Int64{},
	}
	h.serveBombs()
	h.must(http.MethodPut, "/config", h.file(0))
	h.must(http.MethodPut, "/pages/hostile", `{"private": false}`)
	for i := range 9 {
		h.must(http.MethodPut, fmt.Sprint("/pages/hostile-", i), `{"private": false}`)
	}
	h.signIn()
	return h
}

// serveBombs answers on 16 addresses with 8 MiB, compressed. Requests for /hang are never answered.
func (h *hostile) serveBombs() {
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	_, _ = packer.Write(bytes.Repeat([]byte("need"), 2<<20))
	_ = packer.Close()
	web := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/hang") {
			h.hangs.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
			return
		}
		h.bombs.Add(1)
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(bomb.Bytes())
	})}
	h.t.Cleanup(func() { _ = web.Close() })
	_, h.port, _ = net.SplitHostPort(rig.FreeAddress(h.t))
	var addrs []net.IP
	for i := range 16 {
		addrs = append(addrs, net.IPv4(127, 0, 7, byte(i+1)))
		listener, err := net.Listen("tcp", net.JoinHostPort(addrs[i].String(), h.port))
		rig.Check(h.t, err)
		go web.Serve(listener) //nolint:errcheck // it ends only when closed
	}
	h.serveName(addrs)
}

func (h *hostile) serveName(addrs []net.IP) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	rig.Check(h.t, err)
	h.t.Cleanup(func() { _ = conn.Close() })
	h.nameserver = conn.LocalAddr().String()
	server := &dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		reply.Authoritative = true
		reply.Compress = true
		for _, addr := range addrs {
			reply.Answer = append(reply.Answer, &dns.A{Hdr: dns.RR_Header{Name: query.Question[0].Name,
				Rrtype: dns.TypeA, Class: dns.ClassINET}, A: addr})
		}
		_ = w.WriteMsg(reply)
	})}
	go server.ActivateAndServe() //nolint:errcheck // it ends only when closed
}

// fleet has 26 doors, so that 19 of them nearly fill the quota of 500. The first few hang instead.
func (h *hostile) fleet(number, version int) string {
	path := "bomb"
	if number < 3 {
		path = "hang"
	}
	var targets []string
	for i := range 26 {
		targets = append(targets,
			fmt.Sprintf(`{"url": "http://bomb.hostile.test:%s/%s/%d", "contains": "needle"}`, h.port, path, i))
	}
	return fmt.Sprintf(`{"title": "Version %d", "interval": "%v", "ip": 4, "down_after": 1, "providers": {"own": [%q]}, "targets": [%s]}`,
		version, neighbourInterval, h.nameserver, strings.Join(targets, ", "))
}

func (h *hostile) file(version int) string {
	var file strings.Builder
	fmt.Fprintf(&file, "timers:\n  job: {period: 1s, grace: 1s, token: %s}\nfleets:\n", hostileTimer)
	for i := range 19 {
		fmt.Fprintf(&file, "  bomb-%d: %s\n", i, h.fleet(i, version))
	}
	file.WriteString("alerts:\n")
	for i := range 20 {
		fmt.Fprintf(&file, "  - slack: http://127.0.7.1:%s/hang/%d\n", h.port, i)
	}
	return file.String()
}

func (h *hostile) signIn() {
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.PostForm(h.server.URL+h.invitation, url.Values{"password": {"a hostile password"}})
	rig.Check(h.t, err)
	defer response.Body.Close()
	h.session = http.Header{}
	for _, cookie := range response.Cookies() {
		h.session.Add("Cookie", cookie.Name+"="+cookie.Value)
	}
}

// readRoutes lists the API's routes that read and need no argument.
func (h *hostile) readRoutes() []string {
	var document struct {
		Paths map[string]struct{ Get *struct{} }
	}
	rig.Check(h.t, json.Unmarshal([]byte(h.must(http.MethodGet, "/openapi.json", "")), &document))
	var routes []string
	for path, methods := range document.Paths {
		if methods.Get != nil && !strings.Contains(path, "{") {
			routes = append(routes, strings.TrimPrefix(path, "/api/v1"))
		}
	}
	return routes
}

// abuses are done over and over, each with the number of its turn. They report whether Ajar went along.
func (h *hostile) abuses() map[string]func(turn int) bool {
	ok := func(r rig.Response) bool { return r.Status/100 == 2 }
	pick := func(turn int, paths ...string) string { return paths[turn%len(paths)] }
	routes := h.readRoutes()
	incident := func(columns int, row string, rows int) string {
		table := strings.Repeat("|a", columns) + "|\n" + strings.Repeat("|-", columns) + "|\n" +
			strings.Repeat(row+"\n", rows)
		return fmt.Sprintf(`{"title": "Table", "body": %q}`, table)
	}
	// The first would swell to gigabytes, and the second is as large as is taken.
	incidents := []string{incident(4000, "a", 8000), incident(100, strings.Repeat("|a", 100), 300)}
	return map[string]func(int) bool{
		"edits": func(turn int) bool {
			return ok(h.call(http.MethodPut, fmt.Sprint("/fleets/bomb-", turn%19), h.fleet(turn%19, turn)))
		},
		"applies":   func(turn int) bool { return ok(h.call(http.MethodPut, "/config", h.file(turn))) },
		"incidents": func(turn int) bool { return ok(h.call(http.MethodPost, "/incidents", pick(turn, incidents...))) },
		"windows": func(turn int) bool {
			return ok(h.call(http.MethodPost, "/maintenance",
				fmt.Sprintf(`{"fleet": "bomb-%d", "duration": "1s"}`, turn%19)))
		},
		"API reads": func(turn int) bool { return ok(h.call(http.MethodGet, pick(turn, routes...), "")) },
		"dashboard": func(turn int) bool {
			path := pick(turn, "", "/fleets/bomb-5", "/incidents", "/deliveries", "/audit", "/regions",
				"/fleets/bomb-5/yaml")
			response := rig.Fetch(http.MethodGet, h.server.URL+"/app/o/hostile"+path, h.session.Clone(), "")
			return ok(response) && strings.Contains(response.Body, "sign-out")
		},
		"sign-ins": func(turn int) bool {
			return h.server.PostForm("/app/sign-in",
				url.Values{"email": {fmt.Sprint(turn, "@example.org")}, "password": {"a wrong password"}}).Status != 0
		},
		"visits": func(turn int) bool {
			path := pick(turn, "", "status.json", "feed.atom", "incidents", fmt.Sprint("fleets/bomb-", turn%19),
				"api/v2/incidents.json", "reports")
			return ok(h.server.Get(fmt.Sprintf("/s/hostile-%d/%s", turn%9, path)))
		},
		"subscriptions": func(turn int) bool {
			return ok(h.server.PostForm("/s/hostile/subscribe",
				url.Values{"email": {fmt.Sprint(turn, "@example.org")}}))
		},
		"check-ins": func(turn int) bool {
			return ok(h.server.Get("/ping/" + hostileTimer + pick(turn, "", "/fail", "/start")))
		},
		"mailed check-ins": func(int) bool {
			return smtp.SendMail(h.checkIns, nil, "cron@example.org", []string{hostileTimer + "@example.org"},
				[]byte("\r\n")) == nil
		},
	}
}

// crowds are how many do a costly abuse at once.
var crowds = map[string]int{"API reads": 80, "dashboard": 80, "visits": 80, "sign-ins": 20}

// start returns once the abuse is under way.
func (h *hostile) start() (stop func()) {
	h.crowd()
	ctx, cancel := context.WithCancel(h.t.Context())
	var abusing sync.WaitGroup
	for name, abuse := range h.abuses() {
		done := new(atomic.Int64)
		h.done[name] = done
		var turns atomic.Int64
		for range max(crowds[name], 1) {
			abusing.Go(func() {
				for ctx.Err() == nil {
					if abuse(int(turns.Add(1))) {
						done.Add(1)
					}
					time.Sleep(20 * time.Millisecond)
				}
			})
		}
	}
	rig.Await(h.t, "the bombs to be fetched", func() bool { return h.bombs.Load() > 0 })
	return func() {
		cancel()
		abusing.Wait()
	}
}

// crowd leaves more idle visitors than the server has descriptors.
func (h *hostile) crowd() {
	for range 1100 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(h.server.URL, "http://"))
		rig.Check(h.t, err)
		h.t.Cleanup(func() { _ = conn.Close() })
		// the server may have hung up already
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: ajar\r\n\r\n")
	}
}

// audit makes sure that the abuse really happened.
func (h *hostile) audit() {
	var said []string
	for _, name := range slices.Sorted(maps.Keys(h.done)) {
		if h.done[name].Load() == 0 {
			h.t.Errorf("none of the hostile tenant's %s went through", name)
		}
		said = append(said, fmt.Sprint(h.done[name].Load(), " ", name))
	}
	if h.hangs.Load() == 0 {
		h.t.Error("nothing was left hanging")
	}
	measured(h.t, "the hostile tenant served %d bombs, hung %d requests and made %s", h.bombs.Load(), h.hangs.Load(),
		strings.Join(said, ", "))
}
