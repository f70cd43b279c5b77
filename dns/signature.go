package dns

import (
	"cmp"
	"crypto/rsa"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"
)

const (
	// clockSkew is how far a signature's dates may be off, as in Unbound.
	clockSkew = time.Hour
	// A zone can be made to cost any amount of work (KeyTrap). Past these bounds it is left to the resolver.
	maxKeys          = 32
	maxSignatures    = 16
	maxVerifications = 8
)

// Anchor is a DS record: a parent zone's word on which key signs its child.
type Anchor struct {
	KeyTag     uint16 `json:"key_tag"`
	Algorithm  uint8  `json:"algorithm"`
	DigestType uint8  `json:"digest_type"`
	Digest     string `json:"digest"`
}

// Validators differ on the other algorithms, such as RSA with SHA-1, and some take such a zone for unsigned.
var (
	algorithms  = []uint8{dns.RSASHA256, dns.RSASHA512, dns.ECDSAP256SHA256, dns.ECDSAP384SHA384, dns.ED25519}
	digestTypes = []uint8{dns.SHA1, dns.SHA256, dns.SHA384}
)

// anchorsIn returns the DS records of a zone, sorted, or none if its signatures are not to be checked here.
// The parent's own signature must be in date, which is the control for this prober's clock.
func anchorsIn(section []dns.RR, zone string, now time.Time) []Anchor {
	records, signatures := signedSet(section, zone, dns.TypeDS)
	if !slices.ContainsFunc(signatures, func(sig *dns.RRSIG) bool { return dated(sig, now) == flawless }) {
		return nil
	}
	var anchors []Anchor
	for _, ds := range only[*dns.DS](records) {
		if !slices.Contains(algorithms, ds.Algorithm) || len(records) > maxKeys {
			return nil
		}
		if slices.Contains(digestTypes, ds.DigestType) {
			anchors = append(anchors, Anchor{ds.KeyTag, ds.Algorithm, ds.DigestType, strings.ToLower(ds.Digest)})
		}
	}
	slices.SortFunc(anchors, func(a, b Anchor) int { return cmp.Compare(a.Digest, b.Digest) })
	return anchors
}

func (a Anchor) names(key *dns.DNSKEY) bool {
	if key.Algorithm != a.Algorithm || key.KeyTag() != a.KeyTag {
		return false
	}
	ds := key.ToDS(a.DigestType)
	return ds != nil && strings.EqualFold(ds.Digest, a.Digest)
}

// flaw is why validators refuse a set of records. Of several the greatest is reported.
type flaw uint8

const (
	// flawless also stands for whatever cannot be judged here.
	flawless flaw = iota
	unanchored
	unsigned
	mismatched
	premature
	expired
)

// String completes "the A records of example.com ...".
func (f flaw) String() string {
	return [...]string{
		unanchored: "lack the key that the DS record in the parent zone names",
		unsigned:   "have no signature",
		mismatched: "do not match their signature",
		premature:  "have a signature that is not valid yet",
		expired:    "have an expired signature",
	}[f]
}

// signedSet returns a name's records of one type, and the signatures that cover them.
func signedSet(section []dns.RR, name string, kind uint16) ([]dns.RR, []*dns.RRSIG) {
	records := recordsOf(section, name)
	signatures := slices.DeleteFunc(only[*dns.RRSIG](records), func(sig *dns.RRSIG) bool { return sig.TypeCovered != kind })
	return slices.DeleteFunc(records, func(rr dns.RR) bool { return rr.Header().Rrtype != kind }), signatures
}

// dated compares in the arithmetic of serial numbers (RFC 4034 §3.1.5).
func dated(sig *dns.RRSIG, now time.Time) flaw {
	switch {
	case int32(sig.Expiration-uint32(now.Add(-clockSkew).Unix())) < 0:
		return expired
	case int32(sig.Inception-uint32(now.Add(clockSkew).Unix())) > 0:
		return premature
	}
	return flawless
}

// verify checks that one of the keys has signed a name's records of one type (RFC 4035 §5.3).
func verify(section []dns.RR, name string, kind uint16, keys []*dns.DNSKEY, now time.Time) flaw {
	records, signatures := signedSet(section, name, kind)
	switch {
	case len(signatures) == 0:
		return unsigned
	case len(signatures) > maxSignatures:
		return flawless
	}
	worst := mismatched
	tries := 0
	for _, sig := range signatures {
		for _, key := range keys {
			if key.KeyTag() != sig.KeyTag || key.Algorithm != sig.Algorithm || plain(key.Hdr.Name) != plain(sig.SignerName) {
				continue
			}
			tries++
			if tries > maxVerifications {
				return flawless
			}
			found := verifyOne(sig, key, records, now)
			if found == flawless {
				return flawless
			}
			worst = max(worst, found)
		}
	}
	return worst
}

func verifyOne(sig *dns.RRSIG, key *dns.DNSKEY, records []dns.RR, now time.Time) flaw {
	switch err := sig.Verify(key, records); {
	case err == nil:
		return dated(sig, now)
	case errors.Is(err, dns.ErrSig), errors.Is(err, dns.ErrRRset), errors.Is(err, rsa.ErrVerification):
		return mismatched
	}
	// The key is of a kind that Go cannot use, and others may.
	return flawless
}

// verifyKeys checks a reply that has a zone's DNSKEY records against its anchors.
func verifyKeys(reply *dns.Msg, zone Zone, now time.Time) flaw {
	keys := only[*dns.DNSKEY](recordsOf(reply.Answer, zone.Name))
	if len(keys) > maxKeys {
		return flawless
	}
	keys = slices.DeleteFunc(keys, func(key *dns.DNSKEY) bool {
		return !slices.ContainsFunc(zone.Anchors, func(a Anchor) bool { return a.names(key) })
	})
	if len(keys) == 0 {
		return unanchored
	}
	return verify(reply.Answer, zone.Name, dns.TypeDNSKEY, keys, now)
}

// verifyAnswer checks the records of a reply that say where a name leads.
func verifyAnswer(reply *dns.Msg, name string, kind uint16, keys []*dns.DNSKEY, now time.Time) finding {
	check := func(section []dns.RR, name string, kind uint16) finding {
		return finding{flaw: verify(section, name, kind, keys, now), name: name, kind: kind}
	}
	// The CNAME record that a server makes from a DNAME has no signature (RFC 6672 §5.3.1).
	for _, dname := range only[*dns.DNAME](reply.Answer) {
		if owner := plain(dname.Hdr.Name); owner != name && within(name, owner) {
			return check(reply.Answer, owner, dns.TypeDNAME)
		}
	}
	for _, kind := range []uint16{dns.TypeCNAME, kind} {
		if records, _ := signedSet(reply.Answer, name, kind); len(records) > 0 {
			return check(reply.Answer, name, kind)
		}
	}
	// Clients go on from a denial of these two types, and only if it validates.
	if soa := only[*dns.SOA](reply.Ns); len(soa) > 0 && (kind == dns.TypeMX || kind == dns.TypeDS) {
		return check(reply.Ns, plain(soa[0].Hdr.Name), dns.TypeSOA)
	}
	return finding{}
}
