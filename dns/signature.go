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
	if !slices.ContainsFunc(signatures, func(sig *dns.RRSIG) bool { return checkDates(sig, now) == flawNone }) {
		return nil
	}
	var anchors []Anchor
	for _, ds := range ofType[*dns.DS](records) {
		if !slices.Contains(algorithms, ds.Algorithm) || len(records) > maxKeys {
			return nil
		}
		if slices.Contains(digestTypes, ds.DigestType) {
			anchors = append(anchors, Anchor{
				KeyTag:     ds.KeyTag,
				Algorithm:  ds.Algorithm,
				DigestType: ds.DigestType,
				Digest:     strings.ToLower(ds.Digest),
			})
		}
	}
	slices.SortFunc(anchors, func(a, b Anchor) int { return cmp.Compare(a.Digest, b.Digest) })
	return anchors
}

func (a Anchor) matches(key *dns.DNSKEY) bool {
	if key.Algorithm != a.Algorithm || key.KeyTag() != a.KeyTag {
		return false
	}
	ds := key.ToDS(a.DigestType)
	return ds != nil && strings.EqualFold(ds.Digest, a.Digest)
}

// flaw is why validators refuse a set of records. Of several the greatest is reported.
type flaw uint8

const (
	// flawNone also stands for whatever cannot be judged here.
	flawNone flaw = iota
	flawNoKey
	flawUnsigned
	flawMismatch
	flawNotYetValid
	flawExpired
)

// String completes "the A records of example.com ...".
func (f flaw) String() string {
	return [...]string{
		flawNoKey:       "lack the key that the DS record in the parent zone names",
		flawUnsigned:    "have no signature",
		flawMismatch:    "do not match their signature",
		flawNotYetValid: "have a signature that is not valid yet",
		flawExpired:     "have an expired signature",
	}[f]
}

// signedSet returns a name's records of one type, and the signatures that cover them.
func signedSet(section []dns.RR, name string, qtype uint16) ([]dns.RR, []*dns.RRSIG) {
	records := recordsOf(section, name)
	signatures := ofType[*dns.RRSIG](records)
	signatures = slices.DeleteFunc(signatures, func(sig *dns.RRSIG) bool { return sig.TypeCovered != qtype })
	return slices.DeleteFunc(records, func(rr dns.RR) bool { return rr.Header().Rrtype != qtype }), signatures
}

// checkDates compares in the arithmetic of serial numbers (RFC 4034 §3.1.5).
func checkDates(sig *dns.RRSIG, now time.Time) flaw {
	switch {
	case int32(sig.Expiration-uint32(now.Add(-clockSkew).Unix())) < 0:
		return flawExpired
	case int32(sig.Inception-uint32(now.Add(clockSkew).Unix())) > 0:
		return flawNotYetValid
	}
	return flawNone
}

// verify checks that one of the keys has signed a name's records of one type (RFC 4035 §5.3).
func verify(section []dns.RR, name string, qtype uint16, keys []*dns.DNSKEY, now time.Time) flaw {
	records, signatures := signedSet(section, name, qtype)
	switch {
	case len(signatures) == 0:
		return flawUnsigned
	case len(signatures) > maxSignatures:
		return flawNone
	}
	worst := flawMismatch
	tries := 0
	for _, sig := range signatures {
		for _, key := range keys {
			sameKey := key.KeyTag() == sig.KeyTag && key.Algorithm == sig.Algorithm
			if !sameKey || canonical(key.Hdr.Name) != canonical(sig.SignerName) {
				continue
			}
			tries++
			if tries > maxVerifications {
				return flawNone
			}
			found := verifyOne(sig, key, records, now)
			if found == flawNone {
				return flawNone
			}
			worst = max(worst, found)
		}
	}
	return worst
}

func verifyOne(sig *dns.RRSIG, key *dns.DNSKEY, records []dns.RR, now time.Time) flaw {
	switch err := sig.Verify(key, records); {
	case err == nil:
		return checkDates(sig, now)
	case errors.Is(err, dns.ErrSig), errors.Is(err, dns.ErrRRset), errors.Is(err, rsa.ErrVerification):
		return flawMismatch
	}
	// The key is of a kind that Go cannot use, and others may.
	return flawNone
}

// verifyKeys checks a reply that has a zone's DNSKEY records against its anchors.
func verifyKeys(reply *dns.Msg, zone Zone, now time.Time) flaw {
	keys := ofType[*dns.DNSKEY](recordsOf(reply.Answer, zone.Name))
	if len(keys) > maxKeys {
		return flawNone
	}
	keys = slices.DeleteFunc(keys, func(key *dns.DNSKEY) bool {
		return !slices.ContainsFunc(zone.Anchors, func(a Anchor) bool { return a.matches(key) })
	})
	if len(keys) == 0 {
		return flawNoKey
	}
	return verify(reply.Answer, zone.Name, dns.TypeDNSKEY, keys, now)
}

// verifyAnswer checks the records of a reply that say where a name leads.
func verifyAnswer(reply *dns.Msg, name string, qtype uint16, keys []*dns.DNSKEY, now time.Time) validation {
	check := func(section []dns.RR, name string, qtype uint16) validation {
		return validation{flaw: verify(section, name, qtype, keys, now), name: name, qtype: qtype}
	}
	// The CNAME record that a server makes from a DNAME has no signature (RFC 6672 §5.3.1).
	for _, dname := range ofType[*dns.DNAME](reply.Answer) {
		if owner := canonical(dname.Hdr.Name); owner != name && inZone(name, owner) {
			return check(reply.Answer, owner, dns.TypeDNAME)
		}
	}
	for _, qtype := range []uint16{dns.TypeCNAME, qtype} {
		if records, _ := signedSet(reply.Answer, name, qtype); len(records) > 0 {
			return check(reply.Answer, name, qtype)
		}
	}
	// Clients go on from a denial of these two types, and only if it validates.
	if soa := ofType[*dns.SOA](reply.Ns); len(soa) > 0 && (qtype == dns.TypeMX || qtype == dns.TypeDS) {
		return check(reply.Ns, canonical(soa[0].Hdr.Name), dns.TypeSOA)
	}
	return validation{}
}
