package prober_test

import (
	"net/netip"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/simnet"
)

func question(target string, expect ...string) *fleet.Fleet {
	f := fleetOf("dns:" + target)
	f.Targets[0].Expect = expect
	return f
}

func TestRecordsAreComparedAsASet(t *testing.T) {
	r := newRig(t)
	long := strings.Repeat("k", 250)
	r.shop.Add(`shop.test TXT "v=spf1 " "-all"`, `shop.test TXT "say \"é\" \\ 1"`, "shop.test MX 10 Mail.Shop.Test",
		"shop.test MX 20 b.shop.test",
		`shop.test CAA 0 issue "ca.example"`, "_sip._tcp.shop.test SRV 0 5 5060 www.shop.test",
		"alias.shop.test CNAME a.triple.example",
		"big.shop.test TXT"+strings.Repeat(" "+long, 8))
	for _, f := range []*fleet.Fleet{
		question("www.shop.test"),
		question("shop.test?type=SOA"),
		question("www.shop.test?type=AAAA", strings.ToUpper(r.www.IPv6.StringExpanded())),
		question("shop.test?type=TXT", `say "é" \ 1`, "v=spf1 -all"),
		question("big.shop.test?type=TXT", strings.Repeat(long, 8)),
		question("shop.test?type=MX", "20 B.shop.test.", "10 mail.shop.test"),
		question("shop.test?type=NS", "ns2."+alpha, "ns1."+alpha),
		question("shop.test?type=CAA", "0 issue ca.example"),
		question("_sip._tcp.shop.test?type=SRV", "0 5 5060 www.shop.test"),
		question("alias.shop.test?type=CNAME", "a.triple.example"),
		question("alias.shop.test", r.Host("a").IPv4.String()),
	} {
		r.steady(f, r.expect(f, "2 open "+alpha), 2)
	}
	for words, f := range map[string]*fleet.Fleet{
		`lack "30 c.shop.test" and have the unexpected "20 b.shop.test"`: question("shop.test?type=MX",
			"10 mail.shop.test", "30 c.shop.test"),
		`have the unexpected "20 b.shop.test"`: question("shop.test?type=MX",
			"10 mail.shop.test"),
		`lack "V=SPF1 -ALL"`:                              question("shop.test?type=TXT", "V=SPF1 -ALL"),
		"has no TXT record, according to " + alpha + "\n": question("www.shop.test?type=TXT"),
		"does not exist":                                  question("gone.shop.test"),
	} {
		r.mentions(r.expect(f, "2 closed:dns "+alpha), words)
	}
}

func TestEachProviderIsAskedForARecordOverEachFamily(t *testing.T) {
	r := newRig(t)
	zone := r.AddZone("dual.test", r.Alpha, r.Beta)
	f := question("dual.test?type=TXT")
	zone.AddAt(r.Alpha, "dual.test TXT hello")
	r.expect(f, "2 open "+alpha, "2 closed:dns "+beta)
	zone.AddAt(r.Beta, "dual.test TXT hello")
	r.Block(simnet.Fault{Target: "beta", Family: fleet.IPv6, Effect: simnet.Refuse})
	r.mentions(r.expect(f, "2 open "+alpha, "1 open "+beta, "1 closed:dns "+beta), "(IPv6) refused")
	r.Block(simnet.Fault{Family: fleet.IPv6, Effect: simnet.NoRoute})
	r.expect(f, "1 open "+alpha, "1 open "+beta, "1 unknown:ipv6 "+alpha, "1 unknown:ipv6 "+beta)
	r.Mend()
	zone.SetBogus(true)
	r.mentions(r.expect(f, "2 closed:dns "+alpha, "2 closed:dns "+beta), "DNSSEC")
	zone.SetBogus(false)
	zone.SetLapsed(true)
	r.mentions(r.expect(f, "2 closed:dns "+alpha, "2 closed:dns "+beta), "not delegated")
}

func TestOneDeadNameserverOfARecordIsAWarning(t *testing.T) {
	r := newRig(t)
	r.options.AskAll = true
	r.Block(simnet.Fault{Target: "ns2." + alpha, Family: fleet.IPv6, Effect: simnet.Refuse})
	f := question("www.shop.test")
	found := r.expect(f, "2 open "+alpha)
	r.mentions(found, "Nameserver ns2."+alpha+" (IPv6)")
	if len(found.Warnings) != 1 {
		t.Error(details(found))
	}
	r.steady(f, found, 3)
}

func TestAProviderWithOneFamilyHasOneDoorUnlessBothAreDemanded(t *testing.T) {
	r := newRig(t)
	f := question("www.shop.test")
	f.Providers = []fleet.Provider{
		{Name: "own", Pinned: true, Nameservers: []string{
			netip.AddrPortFrom(r.Alpha.Nameservers[0].IPv4, 53).String(),
		}},
	}
	r.expect(f, "1 open own")
	f.IP = []fleet.Family{fleet.IPv4, fleet.IPv6}
	r.mentions(r.expect(f, "1 open own", "1 closed:dns own"), "no nameserver of own has an IPv6 address")
}

func TestWithoutDirectDNSARecordHasOneSystemDoor(t *testing.T) {
	r := newRig(t)
	f := question("www.shop.test", r.www.IPv4.String())
	r.expect(f, "2 open "+alpha)
	r.Block(simnet.Fault{Target: simnet.Nameservers, Region: region, Effect: simnet.Refuse})
	if !r.expect(f, "1 open system").NoDirectDNS {
		t.Error("the region does not say that direct DNS is blocked")
	}
	r.expect(question("www.shop.test", "192.0.2.1"), "1 closed:dns system")
	r.Block(simnet.Fault{Effect: simnet.NoRoute})
	r.expect(f, "1 unknown:resolver")
}
