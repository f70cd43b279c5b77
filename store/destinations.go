package store

import (
	"reflect"
	"slices"

	"ajar/fleet"
)

// saveDestinations stores an organisation's destinations after an edit.
func (q *queries) saveDestinations(org OrgID, before, after []fleet.Destination, _ fleet.Instant) {
	after = slices.Clone(after)
	for i, to := range after {
		if old := fleet.IndexByID(before, to.ID()); old >= 0 && !reflect.DeepEqual(before[old], to) {
			after[i].Edits = before[old].Edits + 1
		}
	}
	q.run(`UPDATE orgs SET destinations = ? WHERE id = ?`, q.toJSON(after), org)
}
