package dns

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// plain turns a name as DNS writes it into this package's form.
func plain(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// within reports whether a name is the zone or lies under it.
func within(name, zone string) bool {
	rest, ok := strings.CutSuffix(name, zone)
	return ok && (zone == "" || rest == "" || strings.HasSuffix(rest, "."))
}

func lastLabel(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// registrable returns the domain that a registry delegates for a name, or "" if there is none.
// Private suffixes such as github.io are ordinary zones, and do not count.
func registrable(name string) string {
	suffix, icann := publicsuffix.PublicSuffix(name)
	for !icann && strings.Contains(suffix, ".") {
		_, parent, _ := strings.Cut(suffix, ".")
		suffix, icann = publicsuffix.PublicSuffix(parent)
	}
	if rest, ok := strings.CutSuffix(name, "."+suffix); ok {
		return lastLabel(rest) + "." + suffix
	}
	return ""
}

// operators names well-known providers by the first label of their nameservers' domains.
// Several spread one set of servers over many domains, and would otherwise count as many.
var operators = map[string]string{
	"cloudflare": "cloudflare", "foundationdns": "cloudflare",
	"azure-dns": "azure", "googledomains": "google", "nsone": "ns1", "domaincontrol": "godaddy",
	"akam": "akamai", "akamaiedge": "akamai", "ultradns": "ultradns", "ultradns2": "ultradns",
	"dnsimple": "dnsimple", "dnsimple-edge": "dnsimple", "dnsmadeeasy": "dnsmadeeasy", "constellix": "constellix",
	"hetzner": "hetzner", "first-ns": "hetzner", "second-ns": "hetzner", "your-server": "hetzner",
	"ui-dns": "ionos", "registrar-servers": "namecheap", "digitalocean": "digitalocean", "linode": "linode",
	"ovh": "ovh", "gandi": "gandi", "desec": "desec", "cloudns": "cloudns", "inwx": "inwx", "easydns": "easydns",
	"vercel-dns": "vercel", "wordpress": "wordpress", "transip": "transip", "openprovider": "openprovider",
	"njalla": "njalla", "eurodns": "eurodns", "cscdns": "csc", "comlaude-dns": "comlaude", "udag": "united-domains",
}

// operator returns the default name of the provider that runs a nameserver.
func operator(nameserver string) string {
	domain := registrable(nameserver)
	label, _, _ := strings.Cut(domain, ".")
	switch {
	case strings.HasPrefix(label, "awsdns-"):
		return "route53"
	case operators[label] != "":
		return operators[label]
	case domain == "":
		// The dot keeps a one-label name from passing for a known provider, or for "system".
		return nameserver + "."
	}
	return domain
}
