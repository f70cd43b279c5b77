package config

import (
	"net/netip"
	"slices"
	"strings"

	"ajar/fleet"
)

const dnsPort = 53

var providerKeys = []string{"nameservers", "zones"}

func readProviders(v value) []fleet.Provider {
	var providers []fleet.Provider
	owners := map[string]string{}
	for _, entry := range v.entries(maxProviders, "providers: {acme: [ns1.acme.example, ns2.acme.example]}") {
		if !isHostName(strings.ReplaceAll(entry.key, " ", "-")) || fleet.IsAddress(entry.key) {
			entry.fail("a provider's name is shown on the page; use letters, digits, spaces, `.`, `_` and `-`, and no address")
		} else if strings.EqualFold(entry.key, fleet.SystemProvider) {
			entry.fail("`%s` stands for the machine's own resolver; choose another name", fleet.SystemProvider)
		}
		p := readProvider(entry)
		for _, server := range p.Nameservers {
			if owner, taken := owners[server]; taken && owner != p.Name && server != "" {
				entry.fail("one of its nameservers also belongs to `%s`; list each under one provider", shownKey(owner))
			}
			owners[server] = p.Name
		}
		providers = append(providers, p)
	}
	return providers
}

func readProvider(v value) fleet.Provider {
	sound := v.watch()
	p := fleet.Provider{Name: v.key, Pinned: v.is(mapping)}
	servers := v
	if p.Pinned {
		keys := v.fields(providerKeys...)
		servers = keys.get("nameservers")
		for _, zone := range keys.get("zones").list(maxEndpoints) {
			p.Zones = append(p.Zones, zone.domain())
		}
	}
	for _, item := range servers.list(maxNameservers) {
		server, isAddress := readNameserver(item)
		p.Pinned = p.Pinned || isAddress
		if !slices.Contains(p.Nameservers, server) {
			p.Nameservers = append(p.Nameservers, server)
		}
	}
	if len(p.Nameservers) == 0 && sound() {
		servers.fail("the provider has no nameservers; list them, like [ns1.acme.example, 192.0.2.53]")
	}
	return p
}

func readNameserver(v value) (server string, isAddress bool) {
	text, ok := v.text()
	if !ok {
		return "", false
	}
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return netip.AddrPortFrom(addr.Unmap(), dnsPort).String(), true
	}
	if at, err := netip.ParseAddrPort(text); err == nil && at.Port() != 0 {
		return netip.AddrPortFrom(at.Addr().Unmap(), at.Port()).String(), true
	}
	name, err := fleet.ASCIIName(text)
	if err != nil || numeric(name) {
		v.fail("%s is not a nameserver; write it like ns1.example.com or 192.0.2.53, and give a port only with an address", v.shown())
	}
	return name, false
}
