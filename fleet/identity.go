package fleet

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
)

// ID tells a stored destination from the organisation's others, however it has been edited.
func (d Destination) ID() string { return cmp.Or(d.FixedID, d.Key()) }

// Replacing returns the destination as an edit of a stored one.
func (d Destination) Replacing(old Destination) Destination {
	d.Edits = old.Edits
	d.Scope = old.Scope
	d.FixedID = ""
	if d.Key() != old.ID() {
		d.FixedID = old.ID()
	}
	return d
}

// Joining returns the destination as a new one, under an identity that none of the stored ones has.
func (d Destination) Joining(stored []Destination) Destination {
	if IndexByID(stored, d.Key()) >= 0 {
		id := make([]byte, keyBytes)
		rand.Read(id)
		d.FixedID = hex.EncodeToString(id)
	}
	return d
}

// SameName reports whether both destinations have one name. Case does not count.
func (d Destination) SameName(other Destination) bool {
	return d.Name != "" && strings.EqualFold(d.Name, other.Name)
}

// SameAddress reports whether both destinations lead to one receiver.
func (d Destination) SameAddress(other Destination) bool { return d.Key() == other.Key() }

// Clashes reports whether one organisation could not have both destinations.
func (d Destination) Clashes(other Destination) bool {
	return d.SameName(other) || d.SameAddress(other)
}

// resembles reports whether the two could be one destination at a new address.
func (d Destination) resembles(other Destination) bool {
	bothNamed := d.Name != "" && other.Name != ""
	sameFilters := slices.Equal(d.Fleets, other.Fleets) && slices.Equal(d.Events, other.Events)
	return !bothNamed && d.Channel == other.Channel && sameFilters
}

// Identify returns a file's entries under the identities of the stored destinations that they
// replace: by name, then by address, and then by channel and filters. The others get new
// identities, apart from those of the destinations that are kept.
func Identify(entries, replaced, kept []Destination) []Destination {
	stored := slices.Concat(replaced, kept)
	identified := make([]Destination, len(entries))
	for i, entry := range entries {
		identified[i] = entry.Joining(stored)
	}
	matched := make([]bool, len(entries))
	unmatched := slices.Clone(replaced)
	matchers := []func(a, b Destination) bool{Destination.SameName, Destination.SameAddress, Destination.resembles}
	for _, matches := range matchers {
		for i, entry := range entries {
			if matched[i] {
				continue
			}
			at := slices.IndexFunc(unmatched, func(old Destination) bool { return matches(entry, old) })
			if at >= 0 {
				matched[i] = true
				identified[i] = entry.Replacing(unmatched[at])
				unmatched = slices.Delete(unmatched, at, at+1)
			}
		}
	}
	return identified
}

// IndexByID returns the place of the destination with that identity, or -1.
func IndexByID(destinations []Destination, id string) int {
	return slices.IndexFunc(destinations, func(d Destination) bool { return d.ID() == id })
}
