package prober_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/simnet"
)

// mailFleet makes www.shop.test the only exchanger of shop.test, over IPv4.
func (r *rig) mailFleet() *fleet.Fleet {
	r.shop.Add("shop.test MX 10 www.shop.test")
	f := fleetOf("mx:shop.test")
	f.IP = []fleet.Family{fleet.IPv4}
	return f
}

// script greets, and then gives the next reply to each line that it reads.
func script(replies ...string) func(net.Conn) {
	return func(conn net.Conn) {
		in := bufio.NewReader(conn)
		for _, reply := range replies {
			_, _ = io.WriteString(conn, reply+"\r\n")
			_, _ = in.ReadString('\n')
		}
	}
}

func TestAPausedGreetingIsAwaitedAndNoMessageIsSent(t *testing.T) {
	r := newRig(t)
	var mu sync.Mutex
	var verbs []string
	r.www.ServeMail(simnet.Mail{Pause: 6 * time.Second, Heard: func(command string) {
		mu.Lock()
		defer mu.Unlock()
		verbs = append(verbs, strings.Fields(command)[0])
	}})
	// The pause must not use up the time for the rest, or the retry's commands would be heard too.
	f := r.mailFleet()
	f.Timeout = time.Minute
	f.Interval = 3 * f.Timeout
	found := r.expect(f, "1 open "+alpha)
	mu.Lock()
	defer mu.Unlock()
	// A busy server may not have read QUIT yet.
	heard := strings.TrimSuffix(strings.Join(verbs, " "), " QUIT")
	if len(found.Certificates) != 1 || heard != "EHLO STARTTLS EHLO" {
		t.Errorf("saw %d certificates after %q", len(found.Certificates), verbs)
	}
}

func TestAPlainMailServerIsOpen(t *testing.T) {
	r := newRig(t)
	r.www.ServeMail(simnet.Mail{Plain: true})
	if found := r.expect(r.mailFleet(), "1 open "+alpha); len(found.Certificates) > 0 {
		t.Errorf("saw %v", found.Certificates)
	}
}

func TestASelfSignedMailCertificateIsAcceptedAndWatched(t *testing.T) {
	r := newRig(t)
	r.www.ServeMail(simnet.Mail{})
	r.www.SetCertificate(simnet.SelfSigned(5*fleet.Day+time.Hour, "localhost"))
	if got := r.expect(r.mailFleet(), "1 open "+alpha).Certificates[0].DaysLeft(fleet.At(time.Now())); got != 5 {
		t.Errorf("%d days are left, want 5", got)
	}
}

func TestMailConversations(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name    string
		replies []string
		want    string
		detail  string
	}{
		{"421 greeting", []string{"421 4.3.2 Try later"}, "closed:smtp", `"421 4.3.2 Try later"`},
		{"554 greeting", []string{"554 No service\x1b[2J\xff" + strings.Repeat("é", 900)}, "closed:smtp",
			"554 No service"},
		{"no reverse DNS", []string{"554 5.7.25 Client host rejected: cannot find your reverse hostname"},
			"unknown:mail_refused", "give them reverse DNS"},
		{"a blocklist", []string{"521 5.7.1 Service unavailable; client [192.0.2.1] blocked using bl.test"},
			"unknown:mail_refused", "bl.test"},
		{"reputation", []string{"554-mx.shop.test\r\n554 Rejected for the sending MTA's poor reputation"},
			"unknown:mail_refused", ""},
		{"our connections", []string{"421 4.7.0 mx Error: too many connections from 192.0.2.1"},
			"unknown:mail_refused", ""},
		{"everybody's connections", []string{"421 4.3.2 All server ports are busy"}, "closed:smtp", ""},
		{"a broken filter of clients",
			[]string{"451 4.3.5 <x[192.0.2.1]>: Client host rejected: Server configuration problem"},
			"closed:smtp", ""},
		{"a broken filter of names", []string{"220 hi",
			"451 4.3.5 <x>: Helo command rejected: Server configuration problem"}, "closed:smtp", ""},
		{"our rate", []string{"421 4.3.2 Connection rate limit exceeded."}, "unknown:mail_refused", ""},
		{"our name", []string{"220 hi", "450 4.7.1 <x>: Helo command rejected: Host not found"},
			"unknown:mail_refused", ""},
		{"bare codes", []string{"220", "250", "221"}, "open", ""},
		{"HELO only", []string{"220 old", "500 What?", "250 old"}, "open", ""},
		{"EHLO refused", []string{"220 hi", "550 Not you", "550 Nor so"}, "closed:smtp",
			`answered EHLO with "550 Not you"`},
		{"TLS unavailable", []string{"220 hi", "250-hi\r\n250 starttls", "454 Not now"}, "open", ""},
		{"TLS broken", []string{"220 hi", "250-hi\r\n250 STARTTLS", "220 Go on"}, "closed:tls", "handshake"},
		{"hangs up", nil, "closed:smtp", "hung up and did not greet"},
		{"another protocol", []string{"SSH-2.0-OpenSSH"}, "closed:smtp", "not SMTP"},
		{"endless lines", []string{strings.Repeat("220-more\r\n", 5000)}, "closed:smtp", "too long"},
		{"endless line", []string{"220 " + strings.Repeat("x", 50_000)}, "closed:smtp", "too long"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.www.Serve(25, script(c.replies...))
			r.mentions(r.expect(r.mailFleet(), "1 "+c.want+" "+alpha), c.detail)
		})
	}
}

func TestFiveHundredServersThatNeverGreetCloseOnTime(t *testing.T) {
	// Alone, since its burst of connections would starve the tests that have short timeouts.
	r := newLoneRig(t)
	r.www.Serve(25, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	f := fleetOf(shopURL)
	// This leaves the attempts nearly four seconds to start in, and one after another they would take half an hour.
	f.Interval = 7 * time.Second
	f.Timeout = 3 * time.Second
	for range 500 {
		f.Targets = append(f.Targets, fleet.Target{URL: "smtp://" + r.www.IPv4.String()})
	}
	r.mentions(r.expect(f, "2 open "+alpha, "500 closed:smtp system"), "did not greet in time")
}

func TestExchangers(t *testing.T) {
	r := newRig(t)
	r.www.ServeMail(simnet.Mail{})
	r.shop.Add("null.shop.test MX 0 .", "out.shop.test MX 10 a.triple.example", "out.shop.test MX 20 gone.shop.test")
	r.shop.Add(r.www.Records("null.shop.test")...)

	r.mentions(r.expect(fleetOf("mx:null.shop.test"), "1 closed:dns "+alpha), "takes no mail")
	r.mentions(r.expect(fleetOf("mx:nothing.shop.test"), "1 closed:dns "+alpha), "does not exist")
	if d := r.expect(fleetOf("mx:www.shop.test"), "2 open "+alpha).Doors[0].Door; d.Name != "www.shop.test" {
		t.Errorf("with no MX record, got %s", d)
	}
	r.mentions(r.expect(fleetOf("mx:out.shop.test"), "2 open "+alpha, "1 closed:dns "+alpha),
		"gone.shop.test does not exist")
}

func TestOnlyThePreferredExchangersAreTried(t *testing.T) {
	r := newRig(t)
	for i := range 30 {
		r.shop.Add(fmt.Sprintf("shop.test MX %d mx%02d.shop.test", 100-i, i))
	}
	found := r.expect(fleetOf("mx:shop.test"), fmt.Sprint(dns.MaxExchangers, " closed:dns ", alpha))
	if first := found.Doors[0].Door.Name; first != "mx14.shop.test" {
		t.Errorf("the least preferred is %s", first)
	}
}

func TestEHLONamesAnAddressOrTheConfiguredName(t *testing.T) {
	for name, want := range map[string]string{"": "EHLO [127.0.0.1]", "Probe.Shop.Test": "EHLO probe.shop.test"} {
		r := newLoneRig(t)
		heard := make(chan string, 10)
		r.www.ServeMail(simnet.Mail{Heard: func(command string) { heard <- command }})
		r.options.SMTPHelo = name
		r.expect(r.mailFleet(), "1 open "+alpha)
		if got := <-heard; got != want {
			t.Errorf("the server heard %q, want %q", got, want)
		}
	}
}

func TestAGreetingVouchesOnlyForItsOwnFamily(t *testing.T) {
	t.Parallel()
	for name, control := range map[string]string{"no control": "", "a control": "b.triple.test"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.options.SMTPControl = control
			r.Block(simnet.Fault{Region: region, Port: 25, Family: fleet.IPv6, Effect: simnet.NoRoute})
			f := fleetOf("smtp://a.triple.test")
			r.steady(f, r.expect(f, "1 open "+alpha, "1 unknown:port25 "+alpha), 1)
		})
	}
}

func TestAControlWithoutIPv6LeavesThatFamilyToMemory(t *testing.T) {
	r := newRig(t)
	r.options.SMTPControl = r.Host("b").IPv4.String()
	f := fleetOf("smtp://a.triple.test")
	r.expect(f, "2 open "+alpha)
	r.Block(simnet.Fault{Target: "a", Effect: simnet.NoRoute})
	if found := r.expect(f, "2 closed:connect "+alpha); found.Doors[0].Remembered || !found.Doors[1].Remembered {
		t.Errorf("got %+v", found.Doors)
	}
}

// startingTLS offers STARTTLS, and goes on under the configuration.
func startingTLS(config *tls.Config) func(net.Conn) {
	return func(conn net.Conn) {
		script("220 hi", "250-hi\r\n250 STARTTLS")(conn)
		_, _ = io.WriteString(conn, "220 Go on\r\n")
		secured := tls.Server(conn, config)
		_, _ = bufio.NewReader(secured).ReadString('\n')
		script("250 hi")(secured)
	}
}

func TestASenderFallsBackToAnOlderHello(t *testing.T) {
	r := newRig(t)
	config := r.www.TLSConfig()
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if slices.Contains(hello.SupportedCurves, tls.X25519MLKEM768) {
			return nil, hello.Conn.Close()
		}
		return nil, nil
	}
	r.www.Serve(25, startingTLS(config))
	r.expect(r.mailFleet(), "1 open "+alpha)
}

func TestACipherThatOnlySendersHaveIsNoOutage(t *testing.T) {
	r := newRig(t)
	config := r.www.TLSConfig()
	config.MaxVersion = tls.VersionTLS12
	config.CipherSuites = []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256}
	r.www.Serve(25, startingTLS(config))
	r.expect(r.mailFleet(), "1 unknown:cipher "+alpha)
}

func TestASenderFallsBackWhenTheHelloIsRefusedAsIfForItsCiphers(t *testing.T) {
	r := newRig(t)
	config := r.www.TLSConfig()
	choosy := config.Clone()
	choosy.MaxVersion = tls.VersionTLS12
	choosy.CipherSuites = []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256}
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if slices.Contains(hello.SupportedCurves, tls.X25519MLKEM768) {
			return choosy, nil
		}
		return nil, nil
	}
	r.www.Serve(25, startingTLS(config))
	r.expect(r.mailFleet(), "1 open "+alpha)
}
