package fleet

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
