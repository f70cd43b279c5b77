package dashboard

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"ajar/fleet"
	"ajar/manage"
	"ajar/web/view"
)

// certificate is a leaf, and the fleets that serve it.
type certificate struct {
	*fleet.Certificate
	tone          view.Tone
	fleets, hosts []string
}

// certificates lists each leaf once, the most urgent first.
func (r *request) certificates() []certificate {
	all := r.org.Certificates()
	slices.SortFunc(all, func(a, b manage.ServedCertificate) int {
		return cmp.Or(a.CompareUrgency(b.Certificate), cmp.Compare(a.By.ID, b.By.ID))
	})
	found := make([]certificate, 0, len(all))
	indexes := make(map[string]int, len(all))
	for _, s := range all {
		i, seen := indexes[s.Fingerprint]
		if !seen {
			i = len(found)
			indexes[s.Fingerprint] = i
			found = append(found, certificate{Certificate: &s.Certificate, tone: view.Up})
		}
		c := &found[i]
		c.fleets = append(c.fleets, s.By.Config.Name)
		c.hosts = append(c.hosts, s.Hosts...)
		tone := view.CertificateTone(r.org.Live, s.By.FleetStatus, s.Certificate)
		if tone.Urgency() < c.tone.Urgency() {
			c.tone = tone
		}
	}
	return found
}

// domain is a registration, and how near its end is.
type domain struct {
	fleet.Registration
	tone view.Tone
	left string
}

// domains lists each registration once, the soonest expiry first.
func (r *request) domains() []domain {
	found := map[string]domain{}
	for _, f := range r.org.Fleets {
		for _, reg := range f.Domains {
			d := domain{Registration: reg, tone: view.Up}
			d.left = view.CertificateLeft(r.org.Live, fleet.Certificate{NotAfter: reg.Expires})
			switch {
			case reg.Status == fleet.AutoRenewed:
				d.tone = view.Down
				d.left = "may be unpaid"
			case reg.Status != "":
				d.tone = view.Down
				d.left = string(reg.Status)
			case reg.Expires == 0:
				d.tone = view.Unknown
				d.left = "not published"
			case reg.Expires < r.org.Live.At:
				d.tone = view.Down
			case reg.Expiring(r.org.Live.At):
				d.tone = view.Degraded
			}
			found[reg.Domain] = d
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b domain) int {
		return cmp.Or(cmp.Compare(a.due(), b.due()), cmp.Compare(a.Domain, b.Domain))
	})
}

// due is when a domain needs attention: at once if its status is bad, and otherwise when it expires.
func (d domain) due() fleet.Instant {
	if d.Status != "" {
		return 0
	}
	return cmp.Or(d.Expires, math.MaxInt64)
}

func showCertificates(r *request) error {
	certificates, p := pageOf(r, r.certificates())
	body := certificatesPage(r, certificates, p, r.domains())
	return r.show(screen{title: "Certificates", section: "/certificates", live: true}, body)
}
