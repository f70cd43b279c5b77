package api_test

import (
	"fmt"
	"strings"
	"testing"

	"ajar/client"
	"ajar/fleet"
	"ajar/store"
)

func TestAPageOfLongIncidentsEndsEarly(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for n := range 5 {
		incident := fleet.Incident{
			ID:      fmt.Sprint(n),
			Manual:  true,
			Start:   1,
			Updates: []fleet.Update{{Body: strings.Repeat("x", 400<<10)}},
		}
		equal(t, "storing", r.db.AddIncident(t.Context(), store.Incident{Org: store.Operator, Incident: incident},
			fleet.Event{ID: incident.ID}), nil)
	}
	c := r.as(store.OperatorSlug, store.Viewer)
	first := decode[client.List[client.Incident]](c.expect(200, "GET /incidents", ""))
	rest := decode[client.List[client.Incident]](c.expect(200, "GET /incidents?cursor="+first.Next, ""))
	equal(t, "the pages", fmt.Sprint(len(first.Items), len(rest.Items), rest.Next == ""), "3 2 true")
}
