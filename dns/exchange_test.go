package dns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
)

func records(t testing.TB, texts ...string) []dns.RR {
	t.Helper()
	var all []dns.RR
	for _, text := range texts {
		rr, err := dns.NewRR(text)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, rr)
	}
	return all
}

// clientOf returns a client whose every datagram goes to the handler, and which has no TCP.
func clientOf(t *testing.T, handler dns.HandlerFunc) *Client {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	go func() { _ = (&dns.Server{PacketConn: conn, Handler: handler}).ActivateAndServe() }()
	return NewClient(Config{
		Resolvers: []netip.AddrPort{netip.MustParseAddrPort("192.0.2.53:53")},
		Changed:   func() {},
		Dial: func(_ context.Context, network string, _ netip.AddrPort) (net.Conn, error) {
			if network != "udp" {
				return nil, errors.ErrUnsupported
			}
			return net.Dial(network, conn.LocalAddr().String())
		},
	})
}

func acceptAll(*dns.Msg) bool { return true }

func askOnce(t *testing.T, c *Client, timeout time.Duration) (*dns.Msg, error) {
	start := c.inTurn([]target{{}}, query{name: "shop.test", qtype: dns.TypeA}, acceptAll)
	o := stagger(t.Context(), timeout, 1, start)
	return o.value, o.err()
}

func TestExchange(t *testing.T) {
	reply := func(w dns.ResponseWriter, q *dns.Msg, edit func(*dns.Msg)) {
		m := new(dns.Msg).SetReply(q)
		edit(m)
		_ = w.WriteMsg(m)
	}
	answer := func(m *dns.Msg) { m.Answer = records(t, "shop.test A 192.0.2.1") }
	beforeEDNS := func(code int) dns.HandlerFunc {
		return func(w dns.ResponseWriter, q *dns.Msg) {
			if q.IsEdns0() != nil {
				reply(w, q, func(m *dns.Msg) {
					m.Rcode = code
					m.Question = nil
				})
			} else {
				reply(w, q, answer)
			}
		}
	}
	for _, c := range []struct {
		name  string
		serve dns.HandlerFunc
		want  error
	}{
		{"stray replies are passed over", func(w dns.ResponseWriter, q *dns.Msg) {
			_, _ = w.Write([]byte("noise"))
			reply(w, q, func(m *dns.Msg) { m.Id++ })
			reply(w, q, func(m *dns.Msg) { m.Question[0].Name = "other.test." })
			reply(w, q, answer)
		}, nil},
		{"a server from before EDNS", beforeEDNS(dns.RcodeFormatError), nil},
		{"one that calls it not implemented", beforeEDNS(dns.RcodeNotImplemented), nil},
		{"truncation with no TCP", func(w dns.ResponseWriter, q *dns.Msg) {
			reply(w, q, func(m *dns.Msg) { m.Truncated = true })
		}, errTruncated},
		{"a broken record", func(w dns.ResponseWriter, q *dns.Msg) {
			m := new(dns.Msg).SetReply(q)
			answer(m)
			packed, _ := m.Pack()
			_, _ = w.Write(packed[:len(packed)-2])
		}, errMalformed},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := askOnce(t, clientOf(t, c.serve), 10*time.Second)
			if !errors.Is(err, c.want) || err == nil && len(got.Answer) != 1 {
				t.Errorf("got %v, %v; want the error %v", got, err, c.want)
			}
		})
	}
}

func TestAClosedPortIsToldFromSilence(t *testing.T) {
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	ask := func(waitLimit time.Duration) failure {
		dial := func(_ context.Context, network string, _ netip.AddrPort) (net.Conn, error) {
			return net.Dial(network, server.LocalAddr().String())
		}
		_, err := askOnce(t, NewClient(Config{Dial: dial}), waitLimit)
		return failureOf(err)
	}
	if got := ask(50 * time.Millisecond); got != errNoAnswer {
		t.Errorf("a server that reads nothing %v", got)
	}
	_ = server.Close()
	if got := ask(10 * time.Second); got != errRefused {
		t.Errorf("a closed port %v", got)
	}
}

func TestARouterThatDeniesEveryNameProvesNothing(t *testing.T) {
	c := clientOf(t, func(w dns.ResponseWriter, q *dns.Msg) {
		m := new(dns.Msg).SetRcode(q, dns.RcodeNameError)
		m.RecursionAvailable = true
		_ = w.WriteMsg(m)
	})
	found := c.Begin(t.Context(), Round{Timeout: 5 * time.Second}).
		Resolve(Query{Name: "www.shop.test", WasPublic: true})
	if got := found.Routes[0].IPv4; got.Blindness != "resolver" {
		t.Errorf("got %+v", got)
	}
}

func TestALapseIsSeenBeforeTheCachedDelegationExpires(t *testing.T) {
	c := clientOf(t, func(w dns.ResponseWriter, q *dns.Msg) {
		m := new(dns.Msg).SetRcode(q, dns.RcodeNameError)
		m.Authoritative = true
		m.Ns = records(t, "test SOA ns.nic.test admin.nic.test 1 1 1 1 1")
		if q.Question[0].Qtype == dns.TypeA && !q.RecursionDesired {
			m.Rcode = dns.RcodeSuccess
			m.Answer = records(t, "www.shop.test A 192.0.2.1")
		}
		_ = w.WriteMsg(m)
	})
	for name, into := range map[string]*cache[Zone]{"test": c.suffixes, "shop.test": c.domains} {
		zone := Zone{Name: name, Servers: []Server{{Name: "ns." + name, Addrs: c.config.Resolvers}}}
		into.entries.Add(name, &entry[Zone]{value: zone, known: true, expires: time.Now().Add(time.Hour)})
	}
	s := c.Begin(t.Context(), Round{Timeout: 5 * time.Second})
	route := s.Resolve(Query{Name: "www.shop.test"}).Routes[0]
	if got := s.CheckRoute(route, fleet.IPv4); !route.Found() || got == nil ||
		got.Problem != notDelegated("shop.test") {
		t.Errorf("got the objection %+v to %+v", got, route)
	}
}

func TestAServerIsBelievedOnlyAboutItsOwnZone(t *testing.T) {
	reply := &dns.Msg{Answer: records(t, "www.shop.test CNAME cdn.other.test", "cdn.other.test A 192.0.2.1")}
	if a, end := followAliases(reply, "shop.test", "www.shop.test", dns.TypeA); a.Found() || end != "cdn.other.test" {
		t.Errorf("got %+v at %s", a, end)
	}
	reply = &dns.Msg{Ns: records(t, "shop.test NS ns.other.example"), Extra: records(t, "ns.other.example A 192.0.2.1")}
	if zone, _ := referral(reply, "test", "shop.test"); zone == nil || zone.Servers[0].Addrs != nil {
		t.Errorf("got %+v", zone)
	}
	if zone, _ := referral(&dns.Msg{Ns: records(t, ". NS a.root.test")}, "shop.test", "www.shop.test"); zone != nil {
		t.Errorf("followed a referral up to %+v", zone)
	}
}

func FuzzReply(f *testing.F) {
	for _, m := range []*dns.Msg{
		{Answer: records(f, "www.shop.test CNAME a.shop.test", "a.shop.test A 192.0.2.1", "a.shop.test AAAA ::1",
			"a.shop.test MX 0 .")},
		{Ns: records(f, "shop.test NS ns.shop.test"), Extra: records(f, "ns.shop.test A 192.0.2.1")},
	} {
		packed, _ := m.Pack()
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		reply := new(dns.Msg)
		if reply.Unpack(packed) != nil {
			return
		}
		for _, kind := range []uint16{dns.TypeA, dns.TypeAAAA, dns.TypeMX} {
			a, _ := followAliases(reply, "shop.test", "www.shop.test", kind)
			if len(a.Addrs) > MaxAddresses || len(exchangers(ofType[*dns.MX](a.records))) > MaxExchangers ||
				slices.ContainsFunc(a.Addrs,
					func(addr netip.Addr) bool { return addressType(FamilyOf(addr)) != kind }) {
				t.Errorf("got %+v", a)
			}
		}
		zone, _ := delegated(reply, "test", "shop.test")
		if zone != nil && (zone.Name != "shop.test" || len(zone.Servers) == 0 || len(zone.Servers) > maxServers) {
			t.Errorf("got %+v", zone)
		}
	})
}
