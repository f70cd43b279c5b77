package wire

import (
	"cmp"
	"slices"

	"ajar/fleet"
)

// Since returns the assignment as changes to an earlier one.
func (a *Assignment) Since(base *Assignment) *Assignment {
	gone := make(map[fleet.ID]fleet.Revision, len(base.Fleets))
	for _, revision := range base.Fleets {
		gone[revision.ID] = revision
	}
	changes := *a
	changes.Base = base.Version
	changes.Fleets = nil
	for _, revision := range a.Fleets {
		if gone[revision.ID] != revision {
			changes.Fleets = append(changes.Fleets, revision)
		}
		delete(gone, revision.ID)
	}
	for id := range gone {
		changes.Removed = append(changes.Removed, id)
	}
	slices.Sort(changes.Removed)
	return &changes
}

// Applied is the reverse of Since. It returns an assignment that is whole already as it is.
func (a *Assignment) Applied(base *Assignment) *Assignment {
	if a.Base == "" {
		return a
	}
	replaced := make(map[fleet.ID]bool, len(a.Fleets)+len(a.Removed))
	for _, id := range a.Removed {
		replaced[id] = true
	}
	for _, revision := range a.Fleets {
		replaced[revision.ID] = true
	}
	kept := slices.DeleteFunc(slices.Clone(base.Fleets), func(r fleet.Revision) bool { return replaced[r.ID] })
	whole := *a
	whole.Base = ""
	whole.Removed = nil
	whole.Fleets = slices.Concat(kept, a.Fleets)
	slices.SortFunc(whole.Fleets, func(x, y fleet.Revision) int { return cmp.Compare(x.ID, y.ID) })
	return &whole
}
