package dns

import (
	"crypto"
	"slices"
	"testing"
	"time"

	"github.com/miekg/dns"
)

var signingTime = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// newSigner returns a key of shop.test, and a function that signs records with it for a day from signingTime.
func newSigner(t *testing.T) (*dns.DNSKEY, func(texts ...string) []dns.RR) {
	key := records(t, "shop.test DNSKEY 257 3 13 AA==")[0].(*dns.DNSKEY)
	private, err := key.Generate(256)
	if err != nil {
		t.Fatal(err)
	}
	return key, func(texts ...string) []dns.RR {
		set := records(t, texts...)
		sig := &dns.RRSIG{
			Algorithm: key.Algorithm, KeyTag: key.KeyTag(), SignerName: key.Hdr.Name,
			Inception: uint32(signingTime.Unix()), Expiration: uint32(signingTime.Add(24 * time.Hour).Unix()),
		}
		if err := sig.Sign(private.(crypto.Signer), set); err != nil {
			t.Fatal(err)
		}
		return append(set, sig)
	}
}

func TestVerifyAnswer(t *testing.T) {
	key, sign := newSigner(t)
	_, signByOther := newSigner(t)
	const address = "www.old.shop.test A 192.0.2.1"
	alias := records(t, "www.old.shop.test CNAME www.new.shop.test")
	for _, c := range []struct {
		name   string
		answer []dns.RR
		after  time.Duration
		want   flaw
	}{
		{"a name in another case", sign("WWW.Old.shop.test A 192.0.2.1"), 0, flawNone},
		{"expired for minutes", sign(address), 24*time.Hour + 30*time.Minute, flawNone},
		{"expired for hours", sign(address), 26 * time.Hour, flawExpired},
		{"a key that the zone lacks", signByOther(address), 0, flawMismatch},
		{"two keys in a rollover", append(signByOther(address), sign(address)[1]), 0, flawNone},
		{"a record added after signing", append(sign(address), records(t, "www.old.shop.test A 192.0.2.2")...), 0,
			flawMismatch},
		{"an unsigned alias", alias, 0, flawUnsigned},
		{"an alias made from a signed DNAME", append(sign("old.shop.test DNAME new.shop.test"), alias...), 0, flawNone},
		{"too many signatures to check", slices.Repeat(signByOther(address), maxSignatures+1), 0, flawNone},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := verifyAnswer(&dns.Msg{Answer: c.answer}, "www.old.shop.test", dns.TypeA, []*dns.DNSKEY{key},
				signingTime.Add(c.after))
			if got.flaw != c.want {
				t.Errorf("the records %q, want %q", got.flaw, c.want)
			}
		})
	}
}

func TestOnlyADelegationThatAllValidatorsCheckIsAnchored(t *testing.T) {
	_, sign := newSigner(t)
	const usual = "sub.shop.test DS 1 13 2 AB"
	for name, c := range map[string]struct {
		section []dns.RR
		want    int
	}{
		"the usual":                    {sign(usual), 1},
		"beside an unknown digest":     {sign(usual, "sub.shop.test DS 1 13 3 CD"), 1},
		"beside a rare algorithm":      {sign(usual, "sub.shop.test DS 2 16 2 CD"), 0},
		"in a parent that is unsigned": {records(t, usual), 0},
	} {
		if got := anchorsIn(c.section, "sub.shop.test", signingTime); len(got) != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
