package prober_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/simnet"
)

const bothHTTP = "2 closed:http " + alpha

func TestARuleReadsTheConnection(t *testing.T) {
	const site = "https://www.shop.test/"
	tests := []struct{ url, rule, want, says string }{
		{site, `elapsed < duration("5s")`, bothOpen, ""},
		{site + "slow", `elapsed < duration("100ms")`, bothHTTP, "elapsed is "},
		{site, `tls.expires - now > duration("48h") && tls.trusted && tls.version == "1.3"`, bothOpen, ""},
		{site, `tls.expires - now > duration("2400h")`, bothHTTP, "tls.expires is 20"},
		{site + "clear", `has(tls.version)`, bothHTTP, "tls.version is missing"},
		{site, `protocol == "HTTP/2"`, bothOpen, ""},
		{site + "clear", `protocol == "HTTP/2"`, bothHTTP, `protocol is "HTTP/1.1"`},
		{site, `address == "192.0.2.250"`, bothHTTP, "address is "},
		{"tls://www.shop.test", `tls.expires - now > duration("48h")`, bothOpen, ""},
		{"tls://www.shop.test", `tls.expires - now > duration("2400h")`, bothReply, "tls.expires is 20"},
		{"tcp://www.shop.test:22", `body.trim() == "SSH-2.0-x"`, bothOpen, ""},
		{"tcp://www.shop.test:22", `!body.contains("x")`, bothReply, `body is "SSH-2.0-x`},
		{"icmp://www.shop.test", `elapsed < duration("5s")`, bothOpen, ""},
		{"icmp://www.shop.test", `address == ""`, "2 closed:ping " + alpha, "address is "},
	}
	for _, test := range tests {
		t.Run(test.url+" "+test.rule, func(t *testing.T) {
			r := newRig(t)
			r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				switch request.URL.Path {
				case "/slow":
					time.Sleep(150 * time.Millisecond)
				case "/clear":
					http.Redirect(w, request, "http://www.shop.test/", http.StatusFound)
				}
			}))
			r.www.Serve(22, func(conn net.Conn) {
				_, _ = io.WriteString(conn, "SSH-2.")
				_, _ = io.WriteString(conn, "0-x\r\n")
			})
			f := fleetOf(test.url)
			f.Targets[0].Require = []string{test.rule}
			r.mentions(r.expect(f, test.want), test.says)
		})
	}
}

func TestARuleReadsAServersDNSAnswer(t *testing.T) {
	r := newRig(t)
	r.shop.Add("shop.test TXT hello", "shop.test MX 10 www.shop.test")
	const open, closed = "1 open system", "1 closed:reply system"
	ask := func(question, rule, want string) {
		t.Helper()
		f := asking(r.Alpha.Nameservers[0].IPv4.String(), question)
		f.Targets[0].Require = []string{rule}
		r.expect(f, want)
	}
	ask("shop.test?type=TXT", `dns.values == ["hello"] && dns.authoritative`, open)
	ask("shop.test?type=MX", `dns.answer.all(r, r.endsWith("\tIN\tMX\t10 www.shop.test."))`, open)
	ask("shop.test?type=MX", `dns.values == []`, closed)
	ask("gone.shop.test", `dns.rcode == "NXDOMAIN" && size(dns.authority) > 0`, open)
	ask("www.shop.test", `dns.rcode == "NXDOMAIN"`, closed)
	ask("a.triple.example", `dns.rcode == "REFUSED"`, open)
	// Only a rule about the code lets an answer with no record pass.
	ask("gone.shop.test", `!("0.0.0.0" in dns.values)`, closed)
}

func TestAQuestionCanGoOverTCP(t *testing.T) {
	r := newRig(t)
	f := asking(r.Alpha.Nameservers[0].IPv4.String(), "www.shop.test", r.www.IPv4.String())
	f.Targets[0].Transport = fleet.TCP
	r.expect(f, "1 open system")
	f.Targets[0].Transport = fleet.TLS
	r.expect(f, "1 closed:tls system")
}

func TestAPinnedResolverFindsTheDoors(t *testing.T) {
	r := newRig(t)
	r.shop.Add("away.shop.test CNAME a.triple.example")
	resolver := r.Host(simnet.Resolver).IPv4.String() + ":53"
	f := hurried(fleetOf("tcp://away.shop.test:443"))
	f.Providers = []fleet.Provider{{Name: "office", Nameservers: []string{resolver}, Pinned: true, Recursive: true}}
	if found := r.expect(f, "2 open office"); len(found.Warnings) > 0 {
		t.Errorf("the resolver is held to be lame:\n%s", details(found))
	}
	f.Providers[0].Nameservers = []string{r.www.IPv4.String() + ":53"}
	r.expect(f, "2 closed:dns office")
}

func TestAScriptIsFollowed(t *testing.T) {
	t.Parallel()
	const greeting = "expect ^\\* OK\nsend a STARTTLS\nexpect ^a OK\nstarttls\n"
	tests := []struct{ name, script, certified, want, says string }{
		{"whole", greeting + "send PING\nexpect ^\\+PONG$", "www.shop.test", bothOpen, ""},
		{"another answer", greeting + "send hunter2\nexpect PONG", "www.shop.test", bothReply, "line 6 of the script"},
		{"a bad certificate", greeting, "other.test", "2 closed:tls " + alpha, "other.test"},
		{"half a line", "expect ^\\* OK\nsend a STARTTLS\nexpect ^a$", "www.shop.test", bothReply, "in time"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			r.serveAs(test.certified)
			r.www.Serve(143, func(conn net.Conn) {
				_, _ = io.WriteString(conn, "* hello\r\n* OK ready\r\n")
				_, _ = io.ReadFull(conn, make([]byte, len("a STARTTLS\r\n")))
				_, _ = io.WriteString(conn, "a OK\r\n")
				answersPing(tls.Server(conn, r.www.TLSConfig()))
			})
			f := hurried(fleetOf("tcp://www.shop.test:143"))
			f.Targets[0].Script = test.script
			found := r.expect(f, test.want)
			r.mentions(found, test.says)
			if strings.Contains(details(found), "hunter2") {
				t.Errorf("what was sent is quoted: %s", details(found))
			}
		})
	}
}
