package dashboard

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/view"
)

// certificate is a leaf, and the fleets that serve it.
type certificate struct {
	*fleet.Certificate
	tone          view.Tone
	fleets, hosts []string
}

// certificates lists each leaf once, the most urgent first.
func (v *visit) certificates() []certificate {
	type served struct {
		*fleet.Sighting
		by *snapshot.Fleet
	}
	var all []served
	for _, f := range v.org.Fleets {
		for i := range f.Verdict.Certificates {
			all = append(all, served{&f.Verdict.Certificates[i], f.Fleet})
		}
	}
	slices.SortFunc(all, func(a, b served) int {
		return cmp.Or(a.CompareUrgency(b.Certificate), cmp.Compare(a.by.ID, b.by.ID))
	})
	found := make([]certificate, 0, len(all))
	places := make(map[string]int, len(all))
	for _, s := range all {
		tone := view.CertificateTone(v.org.Live, s.by, s.Certificate)
		place, seen := places[s.Fingerprint]
		if !seen {
			places[s.Fingerprint] = len(found)
			found = append(found, certificate{Certificate: &s.Certificate, tone: tone, fleets: []string{s.by.Config.Name}, hosts: slices.Clip(s.Hosts)})
			continue
		}
		c := &found[place]
		c.fleets = append(c.fleets, s.by.Config.Name)
		c.hosts = append(c.hosts, s.Hosts...)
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
func (v *visit) domains() []domain {
	found := map[string]domain{}
	for _, f := range v.org.Fleets {
		for _, r := range f.Domains {
			d := domain{r, view.Up, view.CertificateLeft(v.org.Live, fleet.Certificate{NotAfter: r.Expires})}
			switch {
			case r.Status == fleet.AutoRenewed:
				d.tone = view.Down
				d.left = "may be unpaid"
			case r.Status != "":
				d.tone = view.Down
				d.left = string(r.Status)
			case r.Expires == 0:
				d.tone = view.Unknown
				d.left = "not published"
			case r.Expires < v.org.Live.At:
				d.tone = view.Down
			case r.Expiring(v.org.Live.At):
				d.tone = view.Degraded
			}
			found[r.Domain] = d
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b domain) int {
		return cmp.Or(cmp.Compare(a.due(), b.due()), cmp.Compare(a.Domain, b.Domain))
	})
}

// due is when a domain needs somebody.
func (d domain) due() fleet.Instant {
	if d.Status != "" {
		return 0
	}
	return cmp.Or(d.Expires, math.MaxInt64)
}

func showCertificates(v *visit) error {
	certificates, p := pageOf(v, v.certificates())
	return v.show(screen{title: "Certificates", section: "/certificates", live: true}, certificatesPage(v, certificates, p, v.domains()))
}

func distinct[Item cmp.Ordered](items []Item) []Item {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
