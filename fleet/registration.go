package fleet

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// DomainWarning is how long before a domain's registration ends that Ajar warns.
const DomainWarning = 30 * Day

// Registration is what a registry last said of a domain.
type Registration struct {
	// Domain is a registrable domain, such as example.com.br.
	Domain    string `json:"domain"`
	Registrar string `json:"registrar,omitempty"`
	// Expires is zero when the registry does not say.
	Expires Instant `json:"expires,omitempty"`
}

// Expiring reports whether the registration ends, or has ended, within DomainWarning.
func (r Registration) Expiring(now Instant) bool {
	return r.Expires != 0 && r.Expires <= now.Add(DomainWarning)
}

// Domains lists, sorted, the domains that the fleet's targets need to stay registered.
func (f *Fleet) Domains() []string {
	endpoints, _ := f.Endpoints() // a fleet that cannot be expanded has none
	var domains []string
	for _, e := range endpoints {
		if domain := registeredDomain(e.Name); domain != "" {
			domains = append(domains, domain)
		}
	}
	slices.Sort(domains)
	return slices.Compact(domains)
}

// registeredDomain is "" for a name under a private suffix such as github.io, which is somebody else's to renew.
func registeredDomain(name string) string {
	suffix, icann := publicsuffix.PublicSuffix(name)
	domain, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err != nil || IsAddress(name) || !icann && strings.Contains(suffix, ".") {
		return ""
	}
	return domain
}
