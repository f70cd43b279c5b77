package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// sightings gathers the certificates that any region saw.
func (b *ballot) sightings() []Sighting {
	return indexCertificates(b.doors, func(door int) (served []Certificate) {
		for r, result := range b.results[door] {
			if result == nil {
				continue
			}
			for _, index := range result.Certificates {
				served = append(served, b.reports[r].Findings.Certificates[index])
			}
		}
		return served
	})
}

// indexCertificates lists the certificates that the doors served, the most urgent first,
// and points each door at its own.
func indexCertificates(doors []DoorVerdict, servedAt func(door int) []Certificate) []Sighting {
	served := make([][]Certificate, len(doors))
	worst := map[string]Certificate{}
	for i := range doors {
		served[i] = servedAt(i)
		for _, c := range served[i] {
			// One leaf may come with chains that expire at different times,
			// and not every region has read its issuer's list.
			if known, seen := worst[c.Fingerprint]; !seen || c.CompareUrgency(known) < 0 {
				worst[c.Fingerprint] = c
			}
		}
	}
	sightings := slices.Grow([]Sighting(nil), len(worst))
	position := make(map[string]int, len(worst))
	byUrgency := func(a, b Certificate) int {
		return cmp.Or(a.CompareUrgency(b), cmp.Compare(a.Fingerprint, b.Fingerprint))
	}
	for _, c := range slices.SortedFunc(maps.Values(worst), byUrgency) {
		position[c.Fingerprint] = len(sightings)
		sightings = append(sightings, Sighting{Certificate: c})
	}
	for i := range doors {
		doors[i].Certificates = nil
		for _, c := range served[i] {
			at := position[c.Fingerprint]
			doors[i].Certificates = AppendNew(doors[i].Certificates, at)
			sightings[at].Hosts = AppendNew(sightings[at].Hosts, doors[i].Door.Host)
			if doors[i].Door.Origin != "" {
				sightings[at].OriginOf = AppendNew(sightings[at].OriginOf, doors[i].Door.Name)
			}
		}
	}
	return sightings
}

// Service is an endpoint on one host. It is finer than a host, whose mail server's
// certificate says nothing of its web server's.
type Service struct {
	Host     string `cbor:"1,keyasint"`
	Endpoint string `cbor:"2,keyasint"`
}

// Service is what the door leads to.
func (d Door) Service() Service { return Service{Host: d.Host, Endpoint: d.Endpoint} }

// ShownAfter returns the verdict for showing, with what must be remembered of the one shown before.
func (v *Verdict) ShownAfter(earlier *Verdict) *Verdict {
	return v.stillHiding(earlier.Unpublished).withLastCertificates(earlier)
}

// withLastCertificates gives each service that served no certificate the ones that it had in an
// earlier verdict, since a certificate expires whether or not its host is dark.
func (v *Verdict) withLastCertificates(earlier *Verdict) *Verdict {
	had := earlier.servedBy()
	has := v.servedBy()
	remembered := false
	for service, certificates := range had {
		now, present := has[service]
		if present && !slices.ContainsFunc(now, isServed) && slices.ContainsFunc(certificates, isServed) {
			has[service] = append(now, Without(certificates, func(c Certificate) bool { return c.Client })...)
			remembered = true
		}
	}
	if !remembered {
		return v
	}
	shown := *v
	shown.Doors = slices.Clone(v.Doors)
	servedAt := func(door int) []Certificate { return has[v.Doors[door].Door.Service()] }
	shown.Certificates = indexCertificates(shown.Doors, servedAt)
	return &shown
}

func isServed(c Certificate) bool { return !c.Client }

func (v *Verdict) servedBy() map[Service][]Certificate {
	served := make(map[Service][]Certificate, len(v.Doors))
	for i := range v.Doors {
		service := v.Doors[i].Door.Service()
		certificates := served[service]
		for _, index := range v.Doors[i].Certificates {
			certificates = append(certificates, v.Certificates[index].Certificate)
		}
		served[service] = certificates
	}
	return served
}
