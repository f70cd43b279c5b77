package prober_test

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/simnet"
)

// quirk changes every reply over UDP about names with a prefix, as an odd server would have sent it.
// The resolver's replies are those with RecursionDesired.
func (r *rig) quirk(prefix string, edit func(reply *dns.Msg)) {
	dial := r.options.Network.Dial
	r.options.Network.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		conn, err := dial(ctx, network, to)
		if err == nil && network == "udp" {
			conn = quirkyConn{conn, prefix, edit}
		}
		return conn, err
	}
}

type quirkyConn struct {
	net.Conn
	prefix string
	edit   func(*dns.Msg)
}

func (c quirkyConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	var reply dns.Msg
	if err != nil || reply.Unpack(into[:n]) != nil || !strings.HasPrefix(reply.Question[0].Name, c.prefix) {
		return n, err
	}
	c.edit(&reply)
	packed, err := reply.Pack()
	return copy(into, packed), err
}

func failsFor(kind uint16) func(*dns.Msg) {
	return func(reply *dns.Msg) {
		if reply.Question[0].Qtype == kind {
			reply.Rcode = dns.RcodeServerFailure
			reply.Answer = nil
		}
	}
}

func TestALoadBalancerThatFailsAAAAQuestionsHasNoIPv6(t *testing.T) {
	r := newRig(t)
	r.site("lb.shop.test", says("ok"))
	r.quirk("lb.shop.test", failsFor(dns.TypeAAAA))
	r.expect(fleetOf("https://lb.shop.test"), "1 open "+alpha)
	r.www.ServeWeb(redirects(302, "https://lb.shop.test/"))
	r.mentions(r.expect(fleetOf(shopURL), "2 open "+alpha), "IPv6 ends at lb.shop.test")
}

func TestAFailedAQuestionClosesIPv4ThoughItWasNeverSeen(t *testing.T) {
	r := newRig(t)
	r.quirk(r.www.Name, failsFor(dns.TypeA))
	r.mentions(r.expect(fleetOf(shopURL), "1 open "+alpha, "1 closed:dns "+alpha), "SERVFAIL")
}

func TestTheUsualPortIsLeftOutOfHost(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.TLS == nil {
			// as AWS's load balancers write it
			http.Redirect(w, request, "https://www.shop.test:443/", http.StatusMovedPermanently)
		} else if request.Host != r.www.Name {
			http.NotFound(w, request)
		}
	}))
	r.expect(fleetOf("http://www.shop.test"), "2 open "+alpha)
}

func TestALocationIsReadAsClientsReadIt(t *testing.T) {
	r := newRig(t)
	for location, want := range map[string]string{
		"/find?q=thé": "/find?q=th%C3%A9",
		`\a\..\b`:     "/b",
		"/a%2Fb c":    "/a%2Fb%20c",
	} {
		r.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.RequestURI == "/" {
				w.Header().Set("Location", location)
				w.WriteHeader(http.StatusFound)
			} else if request.RequestURI != want {
				w.WriteHeader(http.StatusBadRequest)
			}
		}))
		r.expect(fleetOf(shopURL), "2 open "+alpha)
	}
}

func TestAPlainConnectionShowsThatPort25IsOpen(t *testing.T) {
	r := newRig(t)
	f := fleetOf("tcp://a.triple.test:25")
	r.expect(f, "2 open "+alpha)
	r.Block(simnet.Fault{Target: "a", Effect: simnet.NoRoute})
	r.expect(f, "2 closed:connect "+alpha)
}

func TestSilenceOnPort465CountsOnceThePortWasSeenOpen(t *testing.T) {
	r := newRig(t)
	r.www.Serve(465, func(net.Conn) {})
	lift := r.Block(simnet.Fault{Port: 465, Region: region})
	f := fleetOf("tcp://www.shop.test:465")
	r.expect(hurried(f), "2 unknown:port465 "+alpha)
	lift()
	r.expect(f, "2 open "+alpha)
	r.Block(simnet.Fault{Target: r.www.Name, Effect: simnet.NoRoute})
	r.expect(f, "2 closed:connect "+alpha)
}

func TestARegistryThatServesItsSecondLevelToo(t *testing.T) {
	r := newRig(t)
	registry := r.AddProvider("uk", "nic.example")
	r.AddZone("uk", registry)
	r.AddZone("co.uk", registry)
	zone := r.AddZone("shop.co.uk", r.Alpha)
	zone.Add(r.www.Records("www.shop.co.uk")...)
	f := fleetOf("http://www.shop.co.uk")
	r.expect(f, "2 open "+alpha)
	zone.SetLapsed(true)
	r.mentions(r.expect(f, "2 closed:dns "+alpha), "shop.co.uk is not delegated")
}

func TestALoadBalancerThatLeavesOutTheAuthorityBit(t *testing.T) {
	r := newRig(t)
	r.quirk(r.www.Name, func(reply *dns.Msg) { reply.Authoritative = false })
	r.expect(fleetOf(shopURL), "2 open "+alpha)
}

func TestAReferralThatClaimsAuthority(t *testing.T) {
	r := newRig(t)
	r.AddZone("eu.shop.test", r.Beta).Add(r.www.Records("www.eu.shop.test")...)
	r.quirk("www.eu.shop.test", func(reply *dns.Msg) { reply.Authoritative = !reply.RecursionDesired })
	r.expect(fleetOf("http://www.eu.shop.test"), "2 open "+beta)
}

func TestAnExchangerNamedAfterItsDomainWithNoAddress(t *testing.T) {
	r := newRig(t)
	r.shop.Add("shop.test MX 10 shop.test", "shop.test MX 20 a.triple.test")
	f := fleetOf("mx:shop.test")
	r.verdict(f, r.expect(f, "2 open "+alpha, "1 closed:dns "+alpha), fleet.Degraded)
}

// denyFromCache makes the resolver deny made-up names as Unbound does, from an NSEC record of that age in seconds.
func (r *rig) denyFromCache(age uint32) {
	r.quirk("ajar-", func(reply *dns.Msg) {
		reply.Rcode = dns.RcodeNameError
		reply.Ns = []dns.RR{&dns.RRSIG{
			Hdr:         dns.RR_Header{Name: "test.", Rrtype: dns.TypeRRSIG, Class: dns.ClassINET, Ttl: 300 - age},
			TypeCovered: dns.TypeNSEC, OrigTtl: 300, SignerName: "test.",
		}}
	})
}

func TestADenialFromTheResolversCacheHidesNoDarkProvider(t *testing.T) {
	t.Parallel()
	for age, want := range map[uint32]string{0: "2 open system", 60: "1 closed:dns " + alpha} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.denyFromCache(age)
			r.Block(simnet.Fault{Target: "alpha", Region: region, Effect: simnet.Refuse})
			r.expect(fleetOf(shopURL), want)
		})
	}
}

func TestADenialFromTheResolversCacheIsNoSignOfAnUplink(t *testing.T) {
	r := newRig(t)
	r.denyFromCache(60)
	r.Block(simnet.Fault{Target: "alpha", Effect: simnet.Refuse})
	r.Block(simnet.Fault{Target: simnet.Nameservers, Region: region, Effect: simnet.NoRoute})
	r.expect(fleetOf(shopURL), "1 unknown:resolver")
}

func TestAPrivateNameUnderADomainThatIsLameInPublic(t *testing.T) {
	r := newRig(t)
	inside := r.AddHostAt("wiki", netip.MustParseAddr("10.0.0.7"), netip.MustParseAddr("fd00::7"))
	inside.ServeWeb(says("ok"))
	r.Publish("wiki.shop.test", inside)
	r.quirk("w", func(reply *dns.Msg) {
		if !reply.RecursionDesired {
			reply.Rcode = dns.RcodeRefused
			reply.Answer = nil
		}
	})
	r.expect(fleetOf("http://wiki.shop.test"), "2 open system")
	t.Log("a public address is the resolver's memory of the nameservers before a bad move")
	r.expect(fleetOf(shopURL), "1 closed:dns "+alpha)
}
