package atlassian

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/test/fixture"
)

func fetch[Shape any](t *testing.T, page *snapshot.Page, path string) Shape {
	t.Helper()
	body, err := Endpoints[slices.IndexFunc(Endpoints, func(e Endpoint) bool { return e.Path == path })].JSON(page,
		"https://status.example.com/")
	if err != nil {
		t.Fatal(err)
	}
	var shape Shape
	if err := json.Unmarshal(body, &shape); err != nil {
		t.Fatal(err)
	}
	return shape
}

func TestEachEndpointHasItsKeysAndNoNullList(t *testing.T) {
	for path, want := range map[string]string{
		"summary.json": "components incidents page scheduled_maintenances status", "status.json": "page status",
		"components.json": "components page", "incidents.json": "incidents page",
		"incidents/unresolved.json":            "incidents page",
		"scheduled-maintenances.json":          "page scheduled_maintenances",
		"scheduled-maintenances/active.json":   "page scheduled_maintenances",
		"scheduled-maintenances/upcoming.json": "page scheduled_maintenances",
	} {
		members := fetch[map[string]json.RawMessage](t, fixture.Page(), path)
		if got := strings.Join(slices.Sorted(maps.Keys(members)), " "); got != want {
			t.Errorf("%s has %s", path, got)
		}
		for name, value := range members {
			if string(value) == "null" {
				t.Errorf("%s: %s is null", path, name)
			}
		}
	}
}

func TestOnlyAFreshUpIsOperational(t *testing.T) {
	pages := fixture.All()
	pages["by hand"] = fixture.Page(fixture.Checkin())
	pages["by hand"].Incidents = []fleet.Incident{{ID: "x", Manual: true, Impact: fleet.Major, Start: fixture.Now}}
	for slug, want := range map[string]string{
		"up": "none operational", "degraded": "minor degraded_performance", "partial": "minor partial_outage",
		"down":        "critical major_outage",
		"maintenance": "maintenance under_maintenance", "stale": "minor degraded_performance",
		"lapsed": "minor degraded_performance",
		"new":    "minor degraded_performance", "many": "major operational", "by hand": "major operational",
	} {
		d := fetch[document](t, pages[slug], "summary.json")
		if got := d.Status.Indicator + " " + d.Components[0].Status; got != want {
			t.Errorf("%s: got %s, want %s", slug, got, want)
		}
	}
}

func TestIncidentsAndMaintenance(t *testing.T) {
	pages := fixture.All()
	var statuses []string
	outage := fetch[document](t, pages["up"], "incidents.json").Incidents[1]
	for _, u := range outage.Updates {
		statuses = append(statuses, u.Status)
	}
	if got := strings.Join(statuses, " "); got != "postmortem resolved identified investigating investigating" ||
		outage.Shortlink != "https://status.example.com/incidents/outage" || outage.ResolvedAt == nil ||
		outage.Components[0].ID != "checkin" {
		t.Errorf("%s: %+v", got, outage)
	}
	open := fetch[document](t, pages["down"], "incidents/unresolved.json").Incidents
	if len(open) != 1 || open[0].Status != "identified" || open[0].ResolvedAt != nil {
		t.Errorf("unresolved: %+v", open)
	}
	active := fetch[document](t, pages["maintenance"], "scheduled-maintenances/active.json").Maintenance
	upcoming := fetch[document](t, pages["maintenance"], "scheduled-maintenances/upcoming.json").Maintenance
	if len(active) != 1 || len(upcoming) != 5 || active[0].Status != "in_progress" ||
		upcoming[0].ID == upcoming[1].ID || !upcoming[0].ScheduledFor.After(fixture.Now.Time()) {
		t.Errorf("active %+v, upcoming %+v", active, upcoming)
	}
}
