package certwatch

import (
	"crypto/x509"
	"errors"
	"math/big"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
	"golang.org/x/crypto/ocsp"

	"ajar/fleet"
)

var errUnreadable = errors.New("it is not a revocation list in DER")

func serialKey(serial *big.Int) string { return serial.Text(16) }

// readList returns when each wanted serial number was revoked, if the list has it and the issuer signed the list.
func readList(der []byte, issuer *x509.Certificate, wanted func(serial string) bool) (map[string]fleet.Instant, error) {
	short, signed, err := shorten(der, wanted)
	if err != nil {
		return nil, err
	}
	crl, err := x509.ParseRevocationList(short)
	if err != nil {
		return nil, err
	}
	crl.RawTBSRevocationList = signed
	if err := crl.CheckSignatureFrom(issuer); err != nil {
		return nil, err
	}
	revoked := map[string]fleet.Instant{}
	for _, e := range crl.RevokedCertificateEntries {
		revoked[serialKey(e.SerialNumber)] = max(instant(e.RevocationTime), 1)
	}
	return revoked, nil
}

// shorten returns a list (RFC 5280 §5.1) with only the wanted entries, and the part of the whole
// that was signed. Parsed whole, a list takes over ten times its size in memory.
func shorten(der cryptobyte.String, wanted func(serial string) bool) (short, signed []byte, err error) {
	var outer, whole, fields cryptobyte.String
	if !der.ReadASN1(&outer, asn1.SEQUENCE) || !outer.ReadASN1Element(&whole, asn1.SEQUENCE) {
		return nil, nil, errUnreadable
	}
	signed = whole
	whole.ReadASN1(&fields, asn1.SEQUENCE)
	var b cryptobyte.Builder
	b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) {
		b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) { copyFields(b, fields, wanted) })
		b.AddBytes(outer)
	})
	short, err = b.Bytes()
	return short, signed, err
}

func copyFields(b *cryptobyte.Builder, fields cryptobyte.String, wanted func(serial string) bool) {
	// The entries follow the algorithm and the issuer.
	const entries = 3
	sequences := 0
	for !fields.Empty() {
		var field cryptobyte.String
		var tag asn1.Tag
		if !fields.ReadAnyASN1Element(&field, &tag) {
			b.SetError(errUnreadable)
			return
		}
		if tag == asn1.SEQUENCE {
			sequences++
		}
		if tag == asn1.SEQUENCE && sequences == entries {
			b.AddASN1(asn1.SEQUENCE, func(b *cryptobyte.Builder) { copyEntries(b, field, wanted) })
		} else {
			b.AddBytes(field)
		}
	}
}

func copyEntries(b *cryptobyte.Builder, field cryptobyte.String, wanted func(serial string) bool) {
	var entries, parts cryptobyte.String
	field.ReadASN1(&entries, asn1.SEQUENCE)
	serial := new(big.Int)
	for !entries.Empty() {
		start := entries
		if !entries.ReadASN1(&parts, asn1.SEQUENCE) || !parts.ReadASN1Integer(serial) {
			b.SetError(errUnreadable)
			return
		}
		if wanted(serialKey(serial)) {
			b.AddBytes(start[:len(start)-len(entries)])
		}
	}
}

// Stapled says when the leaf was revoked according to the OCSP response that came with it, or returns zero.
// The chain may be nil.
func (c *Chain) Stapled(staple []byte) fleet.Instant {
	if c == nil || len(c.links) == 0 || len(staple) == 0 {
		return 0
	}
	// Nearly every staple says "good", and then its signature does not matter.
	claim, err := ocsp.ParseResponse(staple, nil)
	if err != nil || claim.Status != ocsp.Revoked || serialKey(claim.SerialNumber) != c.links[0].serial {
		return 0
	}
	if _, err := ocsp.ParseResponse(staple, c.links[0].issuer); err != nil {
		return 0
	}
	return max(instant(claim.RevokedAt), 1)
}
