package fleet

import (
	"cmp"
	"slices"
)

// sightings gathers the certificates that any region saw, and points each door at its own.
func (b *ballot) sightings() []Sighting {
	var sightings []Sighting
	for _, report := range b.reports {
		for _, c := range report.Findings.Certificates {
			sightings = append(sightings, Sighting{Certificate: c})
		}
	}
	// One leaf may come with chains that expire at different times; the soonest stands.
	slices.SortStableFunc(sightings, func(a, b Sighting) int {
		return cmp.Or(cmp.Compare(a.NotAfter, b.NotAfter), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	position := map[string]int{}
	distinct := sightings[:0]
	for _, s := range sightings {
		if _, seen := position[s.Fingerprint]; !seen {
			position[s.Fingerprint] = len(distinct)
			distinct = append(distinct, s)
		}
	}
	for i := range b.doors {
		door := &b.doors[i]
		for r, result := range b.results[i] {
			if result == nil {
				continue
			}
			for _, index := range result.Certificates {
				at := position[b.reports[r].Findings.Certificates[index].Fingerprint]
				door.Certificates = appendNew(door.Certificates, at)
				distinct[at].Hosts = appendNew(distinct[at].Hosts, door.Door.Host)
			}
		}
	}
	return distinct
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
