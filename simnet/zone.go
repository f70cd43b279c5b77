package simnet

import (
	"slices"

	"github.com/miekg/dns"
)

// Provider is a DNS operator with two nameservers.
type Provider struct {
	Name        string
	Nameservers []*Host
}

// AddProvider adds an operator whose nameservers are ns1 and ns2 in a domain that it
// serves itself. Probers know it by that domain.
func (n *Net) AddProvider(name, domain string) *Provider {
	p := n.newProvider(name, domain)
	n.AddZone(domain, p)
	p.publish()
	return p
}

func (n *Net) newProvider(name, domain string) *Provider {
	p := &Provider{Name: name}
	for _, label := range []string{"ns1.", "ns2."} {
		server := n.AddHost(label + domain)
		n.mu.Lock()
		server.provider = p
		n.mu.Unlock()
		server.serveDNS(server.answer)
		p.Nameservers = append(p.Nameservers, server)
	}
	return p
}

func (p *Provider) publish() {
	for _, server := range p.Nameservers {
		server.net.Publish(server.Name, server)
	}
}

// Zone is a domain's records. They have a TTL of zero, so every change shows at once.
type Zone struct {
	net  *Net
	name string
	// providers serve the zone, and are those that its parent names unless it has lapsed.
	providers []*Provider
	records   map[string][]record
	lame      []string
	lapsed    bool
	bogus     bool
	// key is nil in an unsigned zone, and ds is what the parent has of it.
	key  *zoneKey
	ds   *dns.DS
	flaw Flaw
}

type record struct {
	dns.RR
	// only is the one provider that has the record, or nil.
	only *Provider
}

// AddZone adds a zone, which the closest zone above it delegates to the providers.
func (n *Net) AddZone(name string, providers ...*Provider) *Zone {
	z := &Zone{net: n, name: dns.CanonicalName(name), providers: providers, records: map[string][]record{}}
	z.change(func() { n.zones[z.name] = z })
	z.Add(z.name + " SOA " + providers[0].Nameservers[0].Name + " admin.nic.test 1 60 60 600 0")
	for _, server := range z.nameservers() {
		z.Add(z.name + " NS " + server.Name)
	}
	return z
}

// Zone returns the closest zone that holds a name.
func (n *Net) Zone(name string) *Zone {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.zonesAbove(dns.CanonicalName(name))[0]
}

// zonesAbove lists the zones that hold a name, from the closest to the root.
func (n *Net) zonesAbove(name string) []*Zone {
	var zones []*Zone
	for _, start := range dns.Split(name) {
		if z := n.zones[name[start:]]; z != nil {
			zones = append(zones, z)
		}
	}
	return append(zones, n.zones["."])
}

// Publish points a name at a host, over both families, in the zone that holds the name.
func (n *Net) Publish(name string, host *Host) { n.Zone(name).Add(host.Records(name)...) }

// Add adds records written as in a zone file, with full names: "www.shop.test A 192.0.2.1".
func (z *Zone) Add(records ...string) { z.AddAt(nil, records...) }

// AddAt adds records that only one of the zone's providers has.
func (z *Zone) AddAt(only *Provider, records ...string) {
	for _, text := range records {
		rr := must(dns.NewRR(text))
		header := rr.Header()
		header.Name = dns.CanonicalName(header.Name)
		header.Ttl = 0
		z.change(func() { z.records[header.Name] = append(z.records[header.Name], record{RR: rr, only: only}) })
	}
}

// Remove takes away all of a name's records.
func (z *Zone) Remove(name string) { z.change(func() { delete(z.records, dns.CanonicalName(name)) }) }

// SetLapsed withdraws or restores the delegation. The providers answer either way.
func (z *Zone) SetLapsed(lapsed bool) { z.change(func() { z.lapsed = lapsed }) }

// SetBogus makes the resolver treat the zone as failing DNSSEC validation, or not.
func (z *Zone) SetBogus(bogus bool) { z.change(func() { z.bogus = bogus }) }

// SetLame names the nameservers or providers that refuse queries for the zone.
func (z *Zone) SetLame(names ...string) { z.change(func() { z.lame = names }) }

func (z *Zone) change(edit func()) {
	z.net.mu.Lock()
	defer z.net.mu.Unlock()
	edit()
}

func (z *Zone) nameservers() []*Host {
	var servers []*Host
	for _, p := range z.providers {
		servers = append(servers, p.Nameservers...)
	}
	return servers
}

func (z *Zone) servedBy(server *Host) bool {
	return slices.Contains(z.providers, server.provider) && !slices.ContainsFunc(z.lame, server.hasName)
}

// find returns a provider's records of one type, and whether it has the name at all.
func (z *Zone) find(p *Provider, name string, qtype uint16) (found []dns.RR, exists bool) {
	if qtype == dns.TypeDNSKEY && name == z.name && z.key != nil {
		return []dns.RR{dns.Copy(z.key.public)}, true
	}
	if child := z.net.zones[name]; qtype == dns.TypeDS && child != nil {
		return child.dsRecords(), true
	}
	for _, r := range z.records[name] {
		if r.only == nil || r.only == p {
			exists = true
			if r.Header().Rrtype == qtype {
				found = append(found, dns.Copy(r.RR))
			}
		}
	}
	return found, exists
}
