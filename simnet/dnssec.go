package simnet

import (
	"crypto"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// zoneKey signs a zone's answers as they are sent. Denials carry no proof but their signed SOA record.
type zoneKey struct {
	public  *dns.DNSKEY
	private crypto.Signer
}

func newZoneKey(zone string) *zoneKey {
	public := &dns.DNSKEY{
		Hdr:   dns.RR_Header{Name: zone, Rrtype: dns.TypeDNSKEY, Class: dns.ClassINET},
		Flags: dns.ZONE | dns.SEP, Protocol: 3, Algorithm: dns.ED25519,
	}
	return &zoneKey{public: public, private: must(public.Generate(256)).(crypto.Signer)}
}

// Flaw spoils a signed zone's signatures. Each field but Spoil narrows it.
type Flaw struct {
	// Server names a provider or one nameserver.
	Server string
	// Type is the type of the records, such as "AAAA".
	Type  string
	Spoil Spoil
}

// Spoil is what is wrong with a signature.
type Spoil uint8

// The ways to spoil one.
const (
	Sound Spoil = iota
	Expired
	Premature
	Missing
	Garbled
)

// Sign signs the zone and those above it, and gives each one's parent its DS record.
// The resolver does not check signatures; see SetBogus.
func (z *Zone) Sign() {
	z.change(func() {
		for _, above := range z.net.zonesAbove(z.name) {
			if above.key == nil {
				above.key = newZoneKey(above.name)
				above.ds = above.key.public.ToDS(dns.SHA256)
			}
		}
	})
}

// ReplaceKey signs the zone with a new key, and does not tell its parent.
func (z *Zone) ReplaceKey() { z.change(func() { z.key = newZoneKey(z.name) }) }

// PublishKey gives the parent the DS record of the zone's present key.
func (z *Zone) PublishKey() { z.change(func() { z.ds = z.key.public.ToDS(dns.SHA256) }) }

// SetFlaw replaces what is wrong with the zone's signatures.
func (z *Zone) SetFlaw(flaw Flaw) { z.change(func() { z.flaw = flaw }) }

func (z *Zone) dsRecords() []dns.RR {
	if z.ds == nil {
		return nil
	}
	return []dns.RR{dns.Copy(z.ds)}
}

// signed returns a set of records with its signature, as one server has it.
func (z *Zone) signed(server *Host, records []dns.RR) []dns.RR {
	if z.key == nil || len(records) == 0 {
		return records
	}
	spoil := z.flaw.Spoil
	otherServer := z.flaw.Server != "" && !server.hasName(z.flaw.Server)
	otherType := z.flaw.Type != "" && dns.StringToType[z.flaw.Type] != records[0].Header().Rrtype
	if otherServer || otherType {
		spoil = Sound
	}
	const validity = 48 * time.Hour
	start := time.Now().Add(-validity / 2)
	switch spoil {
	case Missing:
		return records
	case Expired:
		start = start.Add(-validity)
	case Premature:
		start = start.Add(validity)
	}
	sig := &dns.RRSIG{
		Algorithm: z.key.public.Algorithm, KeyTag: z.key.public.KeyTag(), SignerName: z.name,
		Inception: uint32(start.Unix()), Expiration: uint32(start.Add(validity).Unix()),
	}
	if err := sig.Sign(z.key.private, records); err != nil {
		panic(err)
	}
	if spoil == Garbled {
		sig.Inception--
	}
	return append(slices.Clone(records), sig)
}
