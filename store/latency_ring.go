package store

import (
	"cmp"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
)

// joinLatencyRing finishes the migration that made one row of a fleet's day of latencies.
func (q *queries) joinLatencyRing() {
	var id fleet.ID
	ids := collect(q.query(`SELECT DISTINCT fleet_id FROM latency_ring`), &id, &id)
	for chunk := range slices.Chunk(ids, rowsPerLookup) {
		steps := map[fleet.ID][]snapshot.LatencySums{}
		for _, row := range bodies[snapshot.LatencySums](q, "latency_ring", `fleet_id IN `+numbers(chunk)) {
			steps[row.Fleet] = append(steps[row.Fleet], *row.Value)
		}
		var days []Of[*snapshot.Latencies]
		for id, ring := range steps {
			slices.SortFunc(ring, func(a, b snapshot.LatencySums) int { return cmp.Compare(a.Start, b.Start) })
			days = append(days, Of[*snapshot.Latencies]{Fleet: id, Value: new(snapshot.Latencies{}.With(ring...))})
		}
		replace(q, "latencies", days, func(fleet.ID) Seq { return 0 })
	}
	q.run(`DROP TABLE latency_ring`)
}
