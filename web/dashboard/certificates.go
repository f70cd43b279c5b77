package dashboard

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"ajar/fleet"
	"ajar/web/view"
)

// certificate is a leaf, and the fleets that serve it.
type certificate struct {
	fleet.Certificate
	tone          view.Tone
	fleets, hosts []string
}

// certificates lists each leaf once, the soonest expiry first.
func (v *visit) certificates() []certificate {
	found := map[string]certificate{}
	for _, f := range v.org.Fleets {
		for _, sighting := range f.Verdict.Certificates {
			c, seen := found[sighting.Fingerprint]
			if tone := view.CertificateTone(v.org.Live, f.Fleet, sighting.Certificate); !seen || tone.Urgency() < c.tone.Urgency() {
				c.Certificate, c.tone = sighting.Certificate, tone
			}
			c.fleets, c.hosts = append(c.fleets, f.Config.Name), append(c.hosts, sighting.Hosts...)
			found[sighting.Fingerprint] = c
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b certificate) int {
		return cmp.Or(cmp.Compare(a.NotAfter, b.NotAfter), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
}

// domain is a registration, and how near its end is.
type domain struct {
	fleet.Registration
	tone view.Tone
	left string
}

// domains lists each registration once, the soonest expiry first.
func (v *visit) domains() []domain {
	found := map[string]domain{}
	for _, f := range v.org.Fleets {
		for _, r := range f.Domains {
			d := domain{r, view.Up, view.CertificateLeft(v.org.Live, fleet.Certificate{NotAfter: r.Expires})}
			switch {
			case r.Expires == 0:
				d.tone, d.left = view.Unknown, "not published"
			case r.Expires < v.org.Live.At:
				d.tone = view.Down
			case r.Expiring(v.org.Live.At):
				d.tone = view.Degraded
			}
			found[r.Domain] = d
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b domain) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Expires, math.MaxInt64), cmp.Or(b.Expires, math.MaxInt64)), cmp.Compare(a.Domain, b.Domain))
	})
}

func showCertificates(v *visit) error {
	certificates, p := pageOf(v, v.certificates())
	return v.show(screen{title: "Certificates", section: "/certificates", live: true}, certificatesPage(v, certificates, p, v.domains()))
}

func distinct[Item cmp.Ordered](items []Item) []Item {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
