package api_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// Every secret that the tests store has secretMark in it, and everything else of acme's has acmeMark.
const (
	secretMark, acmeMark = "s3cret", "acme"

	acmeFleet = `{"hosts": ["a", "b"], "targets": [{"url": "https://me:s3cret@{host}.acme.test/", "method": "POST", "body": "s3cret", "headers": {"Authorization": "s3cret"}}]}`
	acmeHook  = `{"webhook": "http://hook.acme.test/s3cret", "secret": "whsec_s3crets3crets3crets3crets3crets3", "headers": {"X-Key": "s3cret"}}`
)

// try is how a route is tried. Words in braces stand for the ids of acme's things.
type try struct {
	route string
	// path replaces the route's own, where that has to say whose id it takes.
	path, body string
	lowest     store.Role
	status     int
	// foreign means that it names one of acme's things, which nobody else can find.
	foreign bool
}

// tries are in an order in which each succeeds once.
var tries = []try{
	{"GET /fleets", "", "", store.Viewer, 200, false},
	{"GET /fleets/{name}", "", "", store.Viewer, 200, true},
	{"GET /fleets/{name}/status", "", "", store.Viewer, 200, true},
	{"GET /fleets/{name}/doors/{id}", "/fleets/{name}/doors/{door}", "", store.Viewer, 200, true},
	{"GET /fleets/{name}/runs", "/fleets/acme-job/runs", "", store.Viewer, 200, true},
	{"GET /metrics", "", "", store.Viewer, 200, false},
	{"GET /fleets/{name}/latency", "/fleets/{name}/latency?window=90d", "", store.Viewer, 200, true},
	{"GET /certificates", "", "", store.Viewer, 200, false},
	{"GET /regions", "", "", store.Viewer, 200, false},
	{"POST /regions", "", `{"name": "office"}`, store.Owner, 201, false},
	{"DELETE /regions/{name}", "/regions/office", "", store.Owner, 204, false},
	{"POST /discovery", "", `{"domain": "shop.test"}`, store.Editor, 200, false},
	{"POST /fleets/{name}/trial", "/fleets/new/trial", `{"targets": ["https://me:s3cret@shop.test/?key=s3cret"]}`,
		store.Editor, 200, false},
	{"POST /incidents", "", `{"title": "Slow", "fleet": "{name}"}`, store.Editor, 201, true},
	{"POST /incidents/{id}/updates", "/incidents/{incident}/updates", `{"body": "On it."}`, store.Editor, 201, true},
	{"POST /incidents/preview", "", `{"body": "On it."}`, store.Editor, 200, false},
	{"PATCH /incidents/{id}", "/incidents/{incident}", `{"title": "Down"}`, store.Editor, 200, true},
	{"PATCH /incidents/{id}/updates/{number}", "/incidents/{incident}/updates/1", `{"body": "Over."}`,
		store.Editor, 200, true},
	{"POST /incidents/{id}/publish", "/incidents/{incident}/publish", "", store.Editor, 200, true},
	{"PUT /incidents/{id}/discount", "/incidents/{incident}/discount", `{"reason": "False."}`, store.Editor, 200, true},
	{"DELETE /incidents/{id}/discount", "/incidents/{incident}/discount", "", store.Editor, 200, true},
	{"POST /incidents/{id}/notes", "/incidents/{incident}/notes", `{"body": "Ours."}`, store.Editor, 201, true},
	{"GET /incidents/{id}/notes", "/incidents/{incident}/notes", "", store.Viewer, 200, true},
	{"DELETE /incidents/{id}/notes/{note}", "/incidents/{by hand}/notes/{note}", "", store.Editor, 204, true},
	{"DELETE /incidents/{id}", "/incidents/{by hand}", "", store.Editor, 204, true},
	{"GET /incidents", "", "", store.Viewer, 200, false},
	{"GET /incidents/{id}", "/incidents/{incident}", "", store.Viewer, 200, true},
	{"GET /incidents/{id}/evidence", "/incidents/{incident}/evidence", "", store.Viewer, 200, true},
	{"POST /maintenance", "", `{"fleet": "{name}", "duration": "30m"}`, store.Editor, 201, true},
	{"GET /maintenance", "", "", store.Viewer, 200, false},
	{"PATCH /maintenance/{id}", "/maintenance/{window}", `{"duration": "2h"}`, store.Editor, 200, true},
	{"DELETE /maintenance/{id}", "/maintenance/{window}", "", store.Editor, 204, true},
	{"POST /maintenance/end", "", `{"fleet": "{name}"}`, store.Editor, 200, true},
	{"GET /destinations", "", "", store.Viewer, 200, false},
	{"GET /destinations/{id}", "/destinations/{destination}", "", store.Viewer, 200, true},
	{"PUT /destinations/{id}", "/destinations/{destination}",
		`{"name": "ops", "webhook": "(hidden)", "secret": "(hidden)"}`, store.Editor, 200, true},
	{"POST /destinations/{id}/test", "/destinations/{destination}/test", "", store.Editor, 200, true},
	{"GET /deliveries", "", "", store.Viewer, 200, false},
	{"POST /deliveries/{id}/redeliver", "/deliveries/{delivery}/redeliver", "", store.Editor, 204, true},
	{"POST /deliveries/{id}/dismiss", "/deliveries/{set aside}/dismiss", "", store.Editor, 204, true},
	{"GET /alarms", "", "", store.Viewer, 200, false},
	{"POST /alarms/{id}/acknowledge", "/alarms/{alarm}/acknowledge", "", store.Editor, 200, true},
	{"POST /alarms/{id}/unacknowledge", "/alarms/{alarm}/unacknowledge", "", store.Editor, 200, true},
	{"POST /mutes", "", `{"fleets": ["{name}"], "duration": "30m"}`, store.Editor, 200, true},
	{"GET /mutes", "", "", store.Viewer, 200, false},
	{"POST /mutes/end", "", `{"fleets": ["{name}"]}`, store.Editor, 200, true},
	{"POST /destinations", "", `{"slack": "https://hooks.slack.test/s3cret"}`, store.Editor, 201, false},
	{"GET /pages", "", "", store.Viewer, 200, false},
	{"GET /pages/{slug}", "", "", store.Viewer, 200, true},
	{"POST /pages/{slug}/prove", "", "", store.Editor, 200, true},
	{"PUT /pages/{slug}", "/pages/{unique}", `{"private": false, "site": {"title": "More"}}`, store.Editor, 201, false},
	{"GET /members", "", "", store.Viewer, 200, false},
	{"PATCH /members/{id}", "/members/{member}", `{"role": "viewer"}`, store.Owner, 204, true},
	{"GET /sign-in-policy", "", "", store.Viewer, 200, false},
	{"PUT /sign-in-policy", "", `{"require_second_factor": true}`, store.Owner, 204, false},
	{"GET /invitations", "", "", store.Owner, 200, false},
	{"POST /invitations", "", `{"email": "new@example.com", "role": "editor"}`, store.Owner, 201, false},
	{"GET /tokens", "", "", store.Owner, 200, false},
	{"POST /tokens", "", `{"name": "CI", "role": "viewer"}`, store.Owner, 201, false},
	{"GET /organisation", "", "", store.Viewer, 200, false},
	{"PATCH /organisation", "", `{"name": "Renamed"}`, store.Owner, 204, false},
	{"GET /quota", "", "", store.Viewer, 200, false},
	{"GET /audit", "", "", store.Owner, 200, false},
	{"GET /export", "", "", store.Owner, 200, false},
	{"POST /imported", "", `{"from": "Gatus", "pages": [{"slug": "old"}]}`, store.Editor, 200, false},
	{"PUT /config", "/config?dry_run=true", `{"fleets": {"new": {"targets": ["new.test"]}}}`, store.Editor, 200, false},
	{"PUT /fleets/{name}", "/fleets/more", `{"targets": ["https://me:s3cret@more.test"]}`, store.Editor, 201, false},
	{"POST /fleets/{name}/pause", "", "", store.Editor, 200, true},
	{"POST /fleets/{name}/resume", "", "", store.Editor, 200, true},
	{"POST /fleets/{name}/rename", "/fleets/more/rename", `{"name": "most"}`, store.Editor, 200, false},
	{"DELETE /destinations/{id}", "/destinations/{destination}", "", store.Editor, 204, true},
	{"POST /pages/{slug}/move", "", `{"slug": "acme-moved"}`, store.Editor, 200, true},
	{"DELETE /pages/{slug}", "/pages/acme-moved", "", store.Editor, 204, true},
	{"DELETE /fleets/{name}", "", "", store.Editor, 204, true},
	{"DELETE /members/{id}", "/members/{member}", "", store.Owner, 204, true},
	{"DELETE /invitations/{id}", "/invitations/{invitation}", "", store.Owner, 204, true},
	{"DELETE /tokens/{id}", "/tokens/{token}", "", store.Owner, 204, true},
	{"DELETE /organisation", "/organisation?confirm={unique}", "", store.Owner, 204, false},
}

// furnish gives acme one of everything, and returns their ids.
func furnish(owner caller) *strings.Replacer {
	owner.expect(201, "PUT /fleets/acme-web", acmeFleet)
	owner.expect(201, "PUT /fleets/acme-job", `{"period": "1d"}`)
	destination := decode[client.Destination](owner.expect(201, "POST /destinations", acmeHook))
	page := decode[client.Page](owner.expect(201, "PUT /pages/acme-page",
		`{"private": true, "domain": "acme.shop.test"}`))
	owner.zone.Add(fmt.Sprintf("%s TXT %q", page.Proof.Name, page.Proof.Value))
	spare := decode[client.Destination](owner.expect(201, "POST /destinations", `{"slack": "http://acme.test/s3cret"}`))
	owner.rounds(2)
	owner.rounds(4, ft.Closed())
	owner.expect(204, "DELETE /destinations/"+spare.ID, "")
	deliveryThat := func(state string) string {
		all := list[client.Delivery](owner, "/deliveries")
		return fmt.Sprint(all[slices.IndexFunc(all, func(d client.Delivery) bool { return d.State == state })].ID)
	}
	joined := decode[client.Invited](owner.expect(201, "POST /invitations",
		`{"email": "ann@acme.test", "role": "editor"}`))
	member := must(owner.accounts.Join(owner.t.Context(), "", path.Base(joined.Link), "a s3cret password"))
	measured := list[client.Incident](owner, "/incidents")[0].ID
	byHand := decode[client.Incident](owner.expect(201, "POST /incidents", `{"title": "Slow"}`)).ID
	return strings.NewReplacer(
		"{name}", "acme-web", "{slug}", page.Slug, "{destination}", destination.ID, "{member}", string(member.User.ID),
		"{door}", decode[client.FleetStatus](owner.expect(200, "GET /fleets/acme-web/status", "")).Doors[0].ID,
		"{incident}", measured, "{by hand}", byHand,
		"{note}", decode[client.Note](owner.expect(201, "POST /incidents/"+byHand+"/notes", `{"body": "acme"}`)).ID,
		"{alarm}", list[client.Alarm](owner, "/alarms")[0].ID,
		"{window}", decode[client.ScheduledWindow](owner.expect(201, "POST /maintenance",
			`{"fleet": "acme-web", "start": "2099-03-20 22:00", "duration": "1h"}`)).ID,
		"{delivery}", deliveryThat("waiting"), "{set aside}", deliveryThat("set aside"),
		"{invitation}", decode[client.Invited](owner.expect(201, "POST /invitations",
			`{"email": "bob@acme.test", "role": "viewer"}`)).ID,
		"{token}", decode[client.MadeToken](owner.expect(201, "POST /tokens",
			`{"name": "acme's", "role": "viewer"}`)).ID,
	)
}

// document is as much of the OpenAPI document as the tests read.
type document struct {
	Paths map[string]map[string]struct {
		Responses map[string]json.RawMessage
	}
	Components struct{ Schemas map[string]json.RawMessage }
}

func TestEveryRouteAsEverybody(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	r.addOrg("rival")
	roles := map[store.Role]caller{
		store.Viewer: r.as("acme", store.Viewer),
		store.Editor: r.as("acme", store.Editor),
		store.Owner:  r.as("acme", store.Owner),
	}
	rival := r.as("rival", store.Owner)
	ids := furnish(roles[store.Owner])
	untried := decode[document](caller{rig: r}.expect(200, "GET /openapi.json", ""))

	for _, try := range tries {
		r.now.Add((10 * time.Second).Milliseconds()) // refills the limit on calling out
		r.step()
		method, pattern, _ := strings.Cut(try.route, " ")
		_, documented := untried.Paths[pattern][strings.ToLower(method)].Responses[fmt.Sprint(try.status)]
		if !documented {
			t.Errorf("the document has no %d for %s", try.status, try.route)
		}
		delete(untried.Paths[pattern], strings.ToLower(method))
		if try.path != "" {
			pattern = try.path
		}
		route := method + " " + ids.Replace(pattern)
		body := ids.Replace(try.body)

		caller{rig: r}.expect(401, route, body)
		caller{r, "ajar_UNKNOWN"}.expect(401, route, body)
		for role := store.Viewer; role < try.lowest; role++ {
			roles[role].expect(403, strings.ReplaceAll(route, "{unique}", "acme"), body)
		}
		if try.foreign {
			rival.expect(404, route, body)
		} else if got := rival.expect(try.status, rivals(route), body); strings.Contains(got.body, acmeMark) {
			t.Errorf("%s shows another organisation acme's things: %s", route, got.body)
		}
		for role := try.lowest; role == try.lowest || method == http.MethodGet && role <= store.Owner; role++ {
			if got := roles[role].expect(try.status, acmes(route), body); strings.Contains(got.body, secretMark) {
				t.Errorf("%s shows a secret: %s", route, got.body)
			}
		}
	}
	for pattern, methods := range untried.Paths {
		if len(methods) > 0 {
			t.Errorf("%v %s has no entry in tries", slices.Collect(maps.Keys(methods)), pattern)
		}
	}
	roles[store.Owner].expect(401, "GET /fleets", "")
}

func rivals(route string) string { return ownName(route, "rival") }
func acmes(route string) string  { return ownName(route, "acme") }

// ownName fills in what each organisation has to name for itself.
func ownName(route, slug string) string {
	return strings.NewReplacer("={unique}", "="+slug, "{unique}", slug+"-more").Replace(route)
}

func TestTheDatabaseIsGone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.as("main", store.Owner)
	r.db.Close()
	got := c.expect(503, "PUT /fleets/web", `{"targets": ["shop.test"]}`)
	if !strings.Contains(got.body, "database") || strings.Contains(got.body, "sql") ||
		got.header.Get("Retry-After") == "" {
		t.Fatalf("got %v %s", got.header, got.body)
	}
	c.expect(200, "GET /openapi.json", "")
}
