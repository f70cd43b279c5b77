package prober_test

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	miekg "github.com/miekg/dns"

	"ajar/fleet"
	"ajar/simnet"
)

// The simulated resolver checks no signature, so these tests show what the prober sees by itself.

func TestBadSignaturesCloseDoorsThoughTheResolverDoesNotValidate(t *testing.T) {
	r := newRig(t)
	r.shop.Sign()
	f := fleetOf(shopURL)
	r.expect(f, "2 open "+alpha)
	for words, flaw := range map[string]simnet.Flaw{
		"the DNSKEY records of shop.test have an expired signature":             {Spoil: simnet.Expired},
		"the A records of www.shop.test have a signature that is not valid yet": {Spoil: simnet.Premature, Type: "A"},
		"the A records of www.shop.test have no signature":                      {Spoil: simnet.Missing, Type: "A"},
		"the AAAA records of www.shop.test do not match their signature":        {Spoil: simnet.Garbled, Type: "AAAA"},
	} {
		r.shop.SetFlaw(flaw)
		want := []string{"2 closed:dns " + alpha}
		if flaw.Type != "" {
			want = []string{"1 closed:dns " + alpha, "1 open " + alpha}
		}
		found := r.expect(f, want...)
		r.mentions(found, words)
		r.steady(f, found, 2)
	}
}

func TestEveryRecordThatAClientNeedsIsValidated(t *testing.T) {
	r := newRig(t)
	r.www.ServeMail(simnet.Mail{})
	r.shop.Sign()
	r.shop.Add("shop.test MX 10 www.shop.test", "shop.test TXT hello", "in.shop.test CNAME www.shop.test")
	r.Zone("triple.example").Add("out.triple.example CNAME far.triple.test", "triple.example MX 10 www.shop.test")
	r.Zone("triple.test").Add("far.triple.test CNAME www.shop.test")
	for _, c := range []struct {
		kind, target string
		want         []string
	}{
		{"MX", "mx:shop.test", []string{"2 closed:dns " + alpha}},
		{"SOA", "mx:www.shop.test", []string{"2 closed:dns " + alpha}},
		{"AAAA", "mx:shop.test", []string{"1 closed:dns " + alpha, "1 open " + alpha}},
		{"AAAA", "mx:triple.example", []string{"1 closed:dns " + beta, "1 open " + beta}},
		{"TXT", "dns:shop.test?type=TXT", []string{"2 closed:dns " + alpha}},
		{"TXT", shopURL, []string{"2 open " + alpha}},
		{"CNAME", "http://in.shop.test", []string{"2 closed:dns " + alpha}},
		{"A", "http://in.shop.test", []string{"1 closed:dns " + alpha, "1 open " + alpha}},
		{"AAAA", "http://out.triple.example", []string{"1 closed:dns " + beta, "1 open " + beta}},
	} {
		t.Logf("%s with bad %s records", c.target, c.kind)
		r.shop.SetFlaw(simnet.Flaw{Type: c.kind, Spoil: simnet.Garbled})
		r.expect(fleetOf(c.target), c.want...)
	}
}

func TestBadSignaturesCloseOnlyAProviderThatHasNoGoodOnes(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	zone.Add(r.www.Records("www.dual.test")...)
	zone.Sign()
	zone.SetFlaw(simnet.Flaw{Server: "ns1." + beta, Spoil: simnet.Expired})
	r.steady(f, r.expect(f, "2 open "+alpha, "2 open "+beta), 2)
	zone.SetFlaw(simnet.Flaw{Server: "beta", Spoil: simnet.Missing})
	r.verdict(f, r.expect(f, "2 open "+alpha, "2 closed:dns "+beta), fleet.Degraded)
}

func TestAKeyCountsOnceTheRegistryHasIt(t *testing.T) {
	r := newRig(t)
	r.shop.Sign()
	f := fleetOf(shopURL)
	r.shop.ReplaceKey()
	r.mentions(r.expect(f, "2 closed:dns "+alpha), "lack the key that the DS record in the parent zone names")
	r.shop.PublishKey()
	r.expect(f, "2 open "+alpha)
}

func TestSubzonesAreValidatedByTheirOwnKeys(t *testing.T) {
	t.Parallel()
	for _, name := range []string{alpha, beta} {
		t.Run("at "+name, func(t *testing.T) {
			r := newRig(t)
			r.shop.Sign()
			provider := map[string]*simnet.Provider{alpha: r.Alpha, beta: r.Beta}[name]
			r.AddZone("plain.shop.test", provider).Add(r.www.Records("www.plain.shop.test")...)
			signed := r.AddZone("a.signed.shop.test", provider)
			signed.Add(r.www.Records("www.a.signed.shop.test")...)
			signed.Sign()
			f := fleetOf("http://www.plain.shop.test", "http://www.a.signed.shop.test")
			r.expect(f, "4 open "+name)
			signed.SetFlaw(simnet.Flaw{Spoil: simnet.Expired})
			r.expect(f, "2 open "+name, "2 closed:dns "+name)
			signed.SetFlaw(simnet.Flaw{})

			t.Log("a new key is believed although the old DS record is cached")
			signed.ReplaceKey()
			signed.PublishKey()
			r.expect(f, "4 open "+name)

			r.shop.SetFlaw(simnet.Flaw{Type: "DNSKEY", Spoil: simnet.Expired})
			r.expect(f, "4 closed:dns "+name)
		})
	}
}

func TestAProberWithAWrongClockBlamesNoSignature(t *testing.T) {
	r := newRig(t)
	r.shop.Sign()
	r.options.Now = func() time.Time { return time.Now().Add(10 * fleet.Day) }
	r.expect(fleetOf("http://www.shop.test"), "2 open "+alpha)
}

func TestAResolverThatFailsEveryNameBlamesNoZone(t *testing.T) {
	r := newRig(t)
	r.shop.Add("out.shop.test CNAME a.triple.example")
	f := fleetOf(shopURL, "http://out.shop.test")
	r.expect(f, "4 open "+alpha)
	for _, zone := range []string{".", "test", "example", "shop.test", "triple.example"} {
		r.Zone(zone).SetBogus(true)
	}
	r.expect(f, "2 open "+alpha, "2 unknown:resolver "+alpha)
}

func TestAProviderWhoseOwnDomainIsBogusKeepsItsDoors(t *testing.T) {
	r := newRig(t)
	zone, f := r.dual()
	zone.Add(r.www.Records("www.dual.test")...)
	r.Zone(beta).SetBogus(true)
	r.expect(f, "2 open "+alpha, "2 open "+beta)
}

func TestTheMachineDoesNotFindANameThatTheResolverRefuses(t *testing.T) {
	r := newRig(t)
	r.options.Network.LookupLocal = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{r.www.IPv4}, nil
	}
	r.Block(simnet.Fault{Target: simnet.Nameservers, Region: region, Effect: simnet.Refuse})
	r.Zone("triple.test").Add("alias.triple.test CNAME www.shop.test")
	r.shop.SetBogus(true)
	r.mentions(r.expect(fleetOf("http://alias.triple.test"), "1 closed:dns system"),
		"alias.triple.test fails DNSSEC validation")
}

// overheard is a connection whose datagrams a test reads as they are sent.
type overheard struct {
	net.Conn
	hear func(*miekg.Msg)
}

func (c overheard) Write(datagram []byte) (int, error) {
	var m miekg.Msg
	if m.Unpack(datagram) == nil {
		c.hear(&m)
	}
	return c.Conn.Write(datagram)
}

func TestValidationIsOffOnlyForMadeUpNames(t *testing.T) {
	r := newLoneRig(t)
	dial := r.options.Network.Dial
	r.options.Network.Dial = func(ctx context.Context, network string, to netip.AddrPort) (net.Conn, error) {
		conn, err := dial(ctx, network, to)
		if err != nil || network != "udp" {
			return conn, err
		}
		return overheard{conn, func(m *miekg.Msg) {
			q := m.Question[0]
			if m.CheckingDisabled && (!strings.HasPrefix(q.Name, "ajar-") || q.Qtype != miekg.TypeCNAME) {
				t.Errorf("validation is off for %s", &q)
			}
		}}, nil
	}
	r.Zone("triple.test").SetBogus(true)
	r.expect(r.Fleet, "20 closed:dns "+alpha, "20 open "+beta)
}
