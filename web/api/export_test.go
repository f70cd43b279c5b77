package api_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"ajar/client"
	"ajar/store"
)

func TestTheExportSaysWhatIsGoneAndHasOneKindOfTime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	c := r.as("acme", store.Owner)
	ids := furnish(c)
	for _, step := range [][2]string{
		{"POST /incidents/{incident}/updates", `{"body": "On it."}`},
		{"PATCH /incidents/{incident}", `{"title": "Down"}`},
		{"PATCH /incidents/{incident}/updates/1", `{"body": "Over."}`},
		{"PUT /incidents/{incident}/discount", `{"reason": "False."}`},
		{"PATCH /maintenance/{window}", `{"title": "New racks"}`},
		{"POST /alarms/{alarm}/acknowledge", ""},
		{"POST /mutes", `{"fleets": ["acme-web"], "duration": "1h"}`},
		{"POST /regions", `{"name": "office"}`},
		{"PUT /pages/more", `{"private": false, "site": {"review_incidents": true, "components": [{"name": "api"}]}}`},
		{"DELETE /fleets/acme-job", ""},
	} {
		if got := c.send(ids.Replace(step[0]), step[1]); got.status >= 300 {
			t.Fatalf("%s gave %s", step[0], got.body)
		}
	}
	export := c.expect(200, "GET /export", "").body
	if epoch := regexp.MustCompile(`"\w+":\d{10,}`).FindAllString(export, -1); epoch != nil {
		t.Errorf("these are not dates: %v", epoch)
	}
	fleets := map[string]string{}
	for line := range strings.Lines(export) {
		var record struct {
			Kind, Fleet string
			Spec        json.RawMessage
		}
		must(0, json.Unmarshal([]byte(line), &record))
		if record.Spec != nil {
			fleets[record.Kind] += record.Fleet
		}
	}
	equal(t, "the live fleets", fleets["spec"], "acme-web")
	equal(t, "the deleted fleets", fleets["deleted_fleet"], "acme-job")
	for _, want := range []string{
		`"title":"New racks"`, `"review_since":"2`, `"deleted_at":"2`, `"kind":"token"`, `"region":{"name":"office"`,
	} {
		equal(t, "having "+want, strings.Contains(export, want), true)
	}
	equal(t, "showing a secret", strings.Contains(export, secretMark), false)
	equal(t, "the newest entry", list[client.AuditEntry](c, "/audit")[0].Action, "org.export")
}
