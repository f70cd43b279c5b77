package store

import (
	"context"
	"maps"
	"slices"

	"ajar/fleet"
)

// CheckIns holds the latest check-in of each timer.
type CheckIns map[fleet.ID]fleet.Instant

// CheckIn merges check-ins by taking the later, so that their order and repeats do not matter.
func (s *Store) CheckIn(ctx context.Context, checkIns CheckIns) error {
	return s.write(ctx, "storing check-ins", func(q *queries) {
		insert(q, `check_ins (fleet_id, at)`, slices.Sorted(maps.Keys(checkIns)),
			`ON CONFLICT (fleet_id) DO UPDATE SET at = excluded.at WHERE check_ins.at < excluded.at`,
			func(id fleet.ID) []any { return []any{id, checkIns[id]} })
	})
}

// CheckIns reads every timer's.
func (s *Store) CheckIns(ctx context.Context) (CheckIns, error) {
	checkIns := CheckIns{}
	err := s.peek(ctx, "reading check-ins", func(q *queries) {
		var id, at int64
		q.query(`SELECT fleet_id, at FROM check_ins`).each(func() { checkIns[fleet.ID(id)] = fleet.Instant(at) }, &id, &at)
	})
	return checkIns, err
}
