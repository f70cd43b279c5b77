package store

import (
	"testing"

	"ajar/fleet"
)

func testIncidentUsage(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	acme := must(s.AddOrg(ctx, "acme", "Acme"))
	add := func(org OrgID, id string) {
		incident := fleet.Incident{ID: id, Manual: true, Start: noon, Updates: []fleet.Update{{Body: "é<"}}}
		check(t, s.AddIncident(ctx, Incident{Org: org, Incident: incident}, fleet.Event{ID: id}))
	}
	add(Operator, "other")
	equal(t, "the usage with no incident", must(s.IncidentUsage(ctx, acme)), IncidentUsage{})
	add(acme, "open")
	add(acme, "resolved")
	check(t, s.EditIncident(ctx, acme, "resolved", func(i *fleet.Incident) (fleet.Event, error) {
		i.Updates = append(i.Updates, fleet.Update{Body: "Done"})
		i.End = noon + 1
		return fleet.Event{ID: "done"}, nil
	}))
	want := IncidentUsage{TextBytes: 10, Updates: 3, OpenByHand: 1}
	equal(t, "the usage", must(s.IncidentUsage(ctx, acme)), want)

	check(t, s.write(ctx, "upgrading", func(q *queries) {
		q.run(`UPDATE incidents SET text_bytes = 0, updates = 0, open_by_hand = 0`)
		q.measureIncidents()
	}))
	equal(t, "the usage after the migration", must(s.IncidentUsage(ctx, acme)), want)
}
