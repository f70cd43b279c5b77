package dns

import (
	"strings"

	"ajar/fleet"
)

// operators names well-known providers by the first label of their nameservers' domains.
// A provider's name is part of its doors' ids, so a new entry needs a word in the changelog.
var operators = map[string]string{
	"cloudflare": "cloudflare", "foundationdns": "cloudflare",
	"azure-dns": "azure", "googledomains": "google", "nsone": "ns1", "domaincontrol": "godaddy",
	"akam": "akamai", "akamaiedge": "akamai", "akadns": "akamai", "akagtm": "akamai", "akamaitech": "akamai",
	"ultradns": "ultradns", "ultradns2": "ultradns",
	"dnsimple": "dnsimple", "dnsimple-edge": "dnsimple", "dnsmadeeasy": "dnsmadeeasy", "constellix": "constellix",
	"hetzner": "hetzner", "first-ns": "hetzner", "second-ns": "hetzner", "your-server": "hetzner",
	"ui-dns": "ionos", "registrar-servers": "namecheap", "digitalocean": "digitalocean", "linode": "linode",
	"ovh": "ovh", "gandi": "gandi", "desec": "desec", "cloudns": "cloudns", "inwx": "inwx", "easydns": "easydns",
	"vercel-dns": "vercel", "wordpress": "wordpress", "transip": "transip", "openprovider": "openprovider",
	"njalla": "njalla", "eurodns": "eurodns", "cscdns": "csc", "cscudns": "csc", "comlaude-dns": "comlaude",
	"udag": "united-domains", "gcorelabs": "gcore", "gcdn": "gcore", "huaweicloud-dns": "huawei",
	"hwclouds-dns": "huawei", "exoscale": "exoscale",
}

// operator returns the default name of the provider that runs a nameserver.
func operator(nameserver string) string {
	domain := registrableDomain(nameserver)
	label, _, _ := strings.Cut(domain, ".")
	switch {
	case strings.HasPrefix(label, "awsdns-"):
		return "route53"
	case strings.HasPrefix(label, "vercel-dns-"):
		return "vercel"
	case operators[label] != "":
		return operators[label]
	case domain == "":
		// The dot keeps a one-label name from passing for a known provider, or for "system".
		return nameserver + "."
	}
	return domain
}

// operatorsOf names the provider of each of a zone's nameservers.
func operatorsOf(servers []Server) []string {
	names := make([]string, len(servers))
	for i, server := range servers {
		names[i] = operator(server.Name)
	}
	merged := fleet.MergeProviders(names)
	for i, name := range names {
		names[i] = merged[name]
	}
	return names
}
