package api_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/store"
)

// unlogged are the routes, other than reads, that leave no entry, and why.
var unlogged = map[string]string{
	"POST /discovery":         "it only looks at a domain",
	"POST /incidents/preview": "it only renders text",
	"DELETE /organisation":    "the log goes with it",
}

// TestEveryRouteAsEverybody holds tries to the route table.
func TestNoWriteGoesUnlogged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	owner := r.as("acme", store.Owner)
	ids := furnish(owner)
	org := must(r.accounts.AsToken(t.Context(), owner.token))
	entries := func() []store.AuditEntry { return must(r.db.Audit(t.Context(), org.Org, 0, 1000)) }
	for _, try := range tries {
		r.now.Add((10 * time.Second).Milliseconds()) // refills the limit on calling out
		r.step()
		method, pattern, _ := strings.Cut(try.route, " ")
		path := strings.Replace(cmp.Or(try.path, pattern), "dry_run=true", "", 1)
		before := entries()
		owner.expect(try.status, acmes(method+" "+ids.Replace(path)), acmes(ids.Replace(try.body)))
		after := entries()
		added := after[:max(len(after)-len(before), 0)]
		isRead := method == http.MethodGet && pattern != "/export"
		if wanted := !isRead && unlogged[try.route] == ""; wanted != (len(added) > 0) {
			t.Errorf("%s logged %v", try.route, added)
		}
		for _, e := range added {
			saysNothing := e.Subject == "" && len(e.Changes) == 0
			if e.Actor != org.Actor || saysNothing || strings.Contains(fmt.Sprint(e), secretMark) {
				t.Errorf("%s logged %+v", try.route, e)
			}
		}
	}
}

func TestTheLogSaysWhatChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	c := r.as("acme", store.Owner)
	c.expect(201, "PUT /fleets/web", `{"targets": ["a.test"]}`)
	hook := decode[client.Destination](c.expect(201, "POST /destinations", acmeHook))
	incident := decode[client.Incident](c.expect(201, "POST /incidents", `{"title": "Slow", "body": "s3cret"}`))
	for _, step := range []struct{ route, body, want string }{
		{"PUT /pages/acme", `{"private": false}`, "page acme: visibility changed from private to public"},
		{"PUT /pages/acme", `{"private": false, "fleets": ["web"]}`, "page acme: fleets gained web"},
		{"PUT /fleets/web", `{"targets": ["a.test"], "interval": "1m"}`, "fleet web: interval set to 1m"},
		{"POST /fleets/web/rename", `{"name": "www"}`, "fleet www: renamed from web"},
		{
			"PUT /destinations/" + hook.ID, `{"webhook": "(hidden)", "secret": "(hidden)", "headers": {"X-Key": "s3cret2"}}`,
			hook.Label + ": headers.X-Key changed",
		},
		{
			"POST /maintenance", `{"title": "Move", "start": "2099-03-20T22:00:00Z", "duration": "1h"}`,
			`fleet www: has the maintenance "Move" from 2099-03-20 22:00:00 UTC to 2099-03-20 23:00:00 UTC`,
		},
		{"PATCH /incidents/" + incident.ID, `{"impact": "major"}`, "impact changed from minor to major"},
		{"PATCH /organisation", `{"name": "Acme"}`, "organisation: name changed from acme to Acme"},
		{"DELETE /fleets/www", "", "fleet www: removed, was {targets: [a.test], interval: 1m, renamed_from: web}"},
	} {
		got := c.send(step.route, step.body)
		if changes := list[client.AuditEntry](c, "/audit")[0].Changes; !slices.Contains(changes, step.want) {
			t.Errorf("%s gave %d, and logged %q", step.route, got.status, changes)
		}
	}
	equal(t, "showing a secret", strings.Contains(c.expect(200, "GET /audit", "").body, secretMark), false)
}

func TestALargeApplyIsOneBoundedEntry(t *testing.T) {
	t.Parallel()
	c := newRig(t).as("main", store.Owner)
	var fleets strings.Builder
	for i := range 100 {
		fmt.Fprintf(&fleets, "  f%d: {targets: [f%[1]d.test]}\n", i)
	}
	c.expect(200, "PUT /config", "fleets:\n"+fleets.String())
	changes := list[client.AuditEntry](c, "/audit")[0].Changes
	equal(t, "the last line", changes[len(changes)-1], "and 60 more")
}
