package explain

import (
	"maps"
	"slices"

	"ajar/fleet"
)

// sharedFates says which of a fleet's domains could be lost together, though they count as separate failures.
func sharedFates(f *fleet.Fleet, registrations []fleet.Registration) []string {
	if len(registrations) < 2 {
		return nil
	}
	own := f.Domains()
	sharing := map[string][]string{}
	for _, r := range registrations {
		if !slices.Contains(own, r.Domain) {
			continue
		}
		if r.Registrar != "" {
			fate := " share one registrar (" + r.Registrar + "), so one locked account could take them together."
			sharing[fate] = append(sharing[fate], r.Domain)
		}
		if r.Expires != 0 {
			fate := " expire in the same month, " + r.Expires.Time().UTC().Format("January 2006") + ", so one missed renewal could take them together."
			sharing[fate] = append(sharing[fate], r.Domain)
		}
	}
	var sentences []string
	for _, fate := range slices.Sorted(maps.Keys(sharing)) {
		if domains := sharing[fate]; len(domains) > 1 {
			sentences = append(sentences, "The domains "+fleet.List(slices.Sorted(slices.Values(domains)))+fate)
		}
	}
	return sentences
}
