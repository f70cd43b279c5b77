package api_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
	"ajar/web/atlassian"
	"ajar/web/badge"
	"ajar/web/report"
	"ajar/web/statusjson"
	"ajar/web/view"
)

// newWatchedRig has the fleet web, with a budget, on the operator's public page.
func newWatchedRig(t *testing.T) (caller, *client.Client) {
	c := newRig(t).as("main", store.Owner)
	c.expect(201, "PUT /fleets/web", `{"hosts": ["a", "b"], "slo": 99.99, "targets": ["https://{host}.shop.test"]}`)
	c.rounds(2)
	return c, must(client.New(c.server.URL, c.token, false))
}

// page is the operator's, with every edit made so far.
func (c caller) page() *snapshot.Page {
	c.expect(200, "GET /fleets", "")
	return c.live.Publisher.Page("")
}

type publicFleet struct {
	State         string
	MeasuredState string `json:"measured_state"`
	Uptime        map[string]client.Uptime
	Discounts     []struct{ Incident, Reason string }
}

func (c caller) publicFleets() []publicFleet {
	var public struct{ Fleets []publicFleet }
	must(0, json.Unmarshal(statusjson.Public(c.page()), &public))
	return public.Fleets
}

// wantSeconds holds the API, status.json, the budget and the report to the same downtime and discounted time.
func (c caller) wantSeconds(down, discounted int64) client.Uptime {
	c.t.Helper()
	status := decode[client.FleetStatus](c.expect(200, "GET /fleets/web/status", ""))
	want := [2]int64{down, discounted}
	figures := map[string]client.Uptime{"API": status.Uptime["24h"], "page": c.publicFleets()[0].Uptime["all"]}
	for name, u := range figures {
		equal(c.t, "the time of the "+name, [2]int64{u.DownSeconds, u.DiscountedSeconds}, want)
	}
	equal(c.t, "the budget spent", status.Budget.SpentSeconds, down)
	var reported [2]int64
	for _, month := range report.Months(c.page()) {
		u := report.New(c.page(), month).Fleets[0].Uptime
		reported[0] += u.DownSeconds()
		reported[1] += u.DiscountedSeconds()
	}
	equal(c.t, "the time of the report", reported, want)
	return status.Uptime["24h"]
}

func (c caller) alerts() (types []fleet.EventType) {
	for _, event := range must(c.db.Alerts(c.t.Context(), store.Operator)) {
		types = append(types, event.Type)
	}
	return types
}

func TestADiscountMakesDowntimeUnknownEverywhereUntilItIsUndone(t *testing.T) {
	c, api := newWatchedRig(t)
	c.rounds(4, ft.Closed())
	c.rounds(3)
	id := list[client.Incident](c, "/incidents")[0].ID
	round := int64(decode[client.FleetStatus](c.expect(200, "GET /fleets/web/status", "")).IntervalSeconds)
	measured := c.wantSeconds(4*round, 0)

	c.expect(422, "PUT /incidents/"+id+"/discount", `{"reason": " "}`)
	c.expect(409, "DELETE /incidents/"+id+"/discount", "")
	c.expect(409, "DELETE /incidents/"+id, "")
	const reason = "=Our firewall blocked the prober."
	equal(t, "the reason", must(api.Discount(t.Context(), id, reason)).Discount.Reason, reason)
	if u := c.wantSeconds(0, 4*round); u.Coverage >= measured.Coverage {
		t.Errorf("the coverage went from %v to %v", measured.Coverage, u.Coverage)
	}
	equal(t, "the published reason", c.publicFleets()[0].Discounts[0].Reason, reason)
	page := c.page()
	month := report.New(page, report.Months(page)[0])
	equal(t, "the CSV has the reason", strings.Contains(string(month.CSV(time.UTC)), ",'"+reason), true)
	equal(t, "withdrawn", month.Incidents[0].Withdrawn(), false)

	c.rounds(1)
	equal(t, "the budget's alarm has ended", slices.Contains(c.alerts(), fleet.BudgetSteady), true)
	c.rounds(3, ft.Closed())
	c.rounds(1)
	equal(t, "the number of incidents after another outage", len(list[client.Incident](c, "/incidents")), 2)
	c.wantSeconds(3*round, 4*round)

	must(api.UndoDiscount(t.Context(), id))
	c.wantSeconds(7*round, 0)
}

func TestAnIncidentByHandSetsItsFleetsStatesAndNoFigure(t *testing.T) {
	c, api := newWatchedRig(t)
	c.expect(201, "PUT /fleets/shop", `{"targets": ["shop.test"]}`)
	c.expect(201, "PUT /fleets/blog", `{"targets": ["blog.test"]}`)
	c.expect(201, "PUT /pages/shop", `{"private": false, "fleets": ["shop"]}`)
	want := func(state, component string) {
		t.Helper()
		page := c.page()
		f := view.FleetNamed(page, "web")
		status := decode[client.FleetStatus](c.expect(200, "GET /fleets/web/status", ""))
		equal(t, "the API's state", status.State, state)
		equal(t, "status.json's", c.publicFleets()[slices.Index(page.Fleets, f)].State, state)
		equal(t, "the badge's", badge.Subject{Page: page, Fleet: f}.Status().Message, state)
		var summary struct{ Components []struct{ Status string } }
		must(0, json.Unmarshal(must(atlassian.Endpoints[0].JSON(page, "/")), &summary))
		equal(t, "the component's", summary.Components[slices.Index(page.Fleets, f)].Status, component)
		equal(t, "the uptime", f.Uptime(timeline.Fleet, 0).String(), "100%")
	}
	opened := must(api.OpenIncident(t.Context(),
		client.NewIncident{Title: "Payments fail", Fleets: []string{"web", "shop", "web"}, Impact: fleet.Critical}))
	equal(t, "the fleets", strings.Join(opened.Fleets, " "), "web shop")
	want("down", "major_outage")
	equal(t, "the headline", view.NewHeadline(c.page(), c.page().Fleets).Text, "2 of 3 services are down")
	onShop := view.Latest(c.live.Publisher.Page("shop"), 1)
	equal(t, "what the shop's page names", onShop[0].Of.Config.Name, "shop")

	c.expect(204, "DELETE /fleets/shop", "")
	must(api.EditIncident(t.Context(), opened.ID, client.IncidentEdit{Impact: fleet.Major, Fleets: &opened.Fleets}))
	want("degraded", "partial_outage")
	must(api.EditIncident(t.Context(), opened.ID, client.IncidentEdit{State: fleet.ShowMeasured}))
	want("up", "operational")
	must(api.EditIncident(t.Context(), opened.ID,
		client.IncidentEdit{State: client.ByImpact, Impact: fleet.Minor, Fleets: &[]string{}}))
	want("up", "operational")
	must(api.EditIncident(t.Context(), opened.ID, client.IncidentEdit{Impact: fleet.Critical}))
	want("down", "major_outage")
	must(api.EditIncident(t.Context(), opened.ID, client.IncidentEdit{Impact: fleet.Minor, State: fleet.ShowDegraded}))
	want("degraded", "degraded_performance")
	must(api.PostUpdate(t.Context(), opened.ID, client.NewUpdate{Status: fleet.Resolved, Body: "Mended."}))
	want("up", "operational")
}

func TestEditsAreMarkedAndADeletedIncidentIsGone(t *testing.T) {
	c, api := newWatchedRig(t)
	ctx := t.Context()
	id := must(api.OpenIncident(ctx, client.NewIncident{Title: "Slow serch", Fleet: "web", Body: "Lokking"})).ID
	same := must(api.EditIncident(ctx, id, client.IncidentEdit{Title: new("Slow serch")}))
	equal(t, "an unchanged title is unmarked", same.TitleEditedAt.IsZero(), true)
	must(api.EditIncident(ctx, id, client.IncidentEdit{Title: new("Slow search")}))
	edited := must(api.EditUpdate(ctx, id, 1, "Looking"))
	if edited.Title != "Slow search" || edited.TitleEditedAt.IsZero() || edited.Updates[0].EditedAt.IsZero() {
		t.Errorf("got %+v", edited)
	}
	c.expect(404, "PATCH /incidents/"+id+"/updates/2", `{"body": "x"}`)
	c.expect(422, "PATCH /incidents/"+id, `{"title": ""}`)
	c.expect(404, "PATCH /incidents/"+id, `{"title": "Lost", "fleets": ["nope"]}`)
	c.expect(409, "PUT /incidents/"+id+"/discount", `{"reason": "x"}`)
	equal(t, "the preview", must(api.Preview(ctx, "**<b>**")).HTML, "<p><strong>&lt;b&gt;</strong></p>\n")
	equal(t, "the title after refusals", must(api.Incident(ctx, id)).Title, "Slow search")

	first := must(api.AddNote(ctx, id, "It was Bob."))
	must(api.AddNote(ctx, id, "It was not."))
	must(0, api.DeleteNote(ctx, id, first.ID))
	equal(t, "the note", must(api.Notes(ctx, id))[0].Body, "It was not.")
	equal(t, "the export has it", strings.Contains(c.expect(200, "GET /export", "").body, "It was not."), true)
	equal(t, "the pages have it", strings.Contains(string(must(io.ReadAll(c.live.Save()))), "It was not."), false)

	must(0, api.DeleteIncident(ctx, id))
	c.expect(404, "GET /incidents/"+id, "")
	c.expect(404, "POST /incidents/"+id+"/notes", `{"body": "x"}`)
	equal(t, "the incidents", len(c.page().Incidents), 0)
	equal(t, "the state", c.publicFleets()[0].State, "up")
	equal(t, "the notes", len(must(c.db.AllNotes(ctx, store.Operator))), 0)
}
