package api_test

import (
	"strings"
	"testing"

	"ajar/client"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestOnCallThroughTheClient(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addOrg("acme")
	owner := r.as("acme", store.Owner)
	c := must(client.New(r.server.URL, owner.token, false))
	ctx := t.Context()
	owner.expect(201, "PUT /fleets/acme-web", acmeFleet)
	owner.expect(201, "POST /destinations", `{"webhook": "http://hook.acme.test/", "after": "15m", "remind": "1h"}`)
	owner.rounds(2)
	owner.rounds(4, ft.Closed())

	alarm := must(c.Alarms(ctx))[0]
	equal(t, "the delivery", list[client.Delivery](owner, "/deliveries")[0].State, "held")
	taken := must(c.Acknowledge(ctx, alarm.Event.Data.Incident))[0]
	equal(t, "the incident's alarm", taken.ID, alarm.ID)
	equal(t, "who has it", must(c.Alarms(ctx))[0].AcknowledgedBy, taken.AcknowledgedBy)
	equal(t, "it is taken", taken.AcknowledgedAt.IsZero(), false)

	for _, body := range []string{
		`{"duration": "1h"}`,
		`{"duration": "8d", "all": true}`,
		`{"duration": "1h", "all": true, "fleets": ["acme-web"]}`,
		`{"duration": "1h", "all": true, "reason": "two\nlines"}`,
	} {
		owner.expect(422, "POST /mutes", body)
	}
	owner.expect(404, "POST /mutes", `{"duration": "1h", "fleets": ["acme-web", "typo"]}`)
	equal(t, "mutes after refusals", len(must(c.Mutes(ctx))), 0)
	web := client.MuteScope{Fleets: []string{"acme-web", "acme-web"}}
	must(c.Mute(ctx, client.NewMute{MuteScope: web, Duration: "1h", Reason: "Known"}))
	all := must(c.Mute(ctx, client.NewMute{MuteScope: client.MuteScope{All: true}, Duration: "2h"}))
	equal(t, "the alarm's mute", must(c.Alarms(ctx))[0].MutedUntil, all[0].Until)

	owner.expect(200, "POST /fleets/acme-web/rename", `{"name": "shop"}`)
	export := owner.expect(200, "GET /export", "").body
	for _, want := range []string{`"acknowledgement":{"alert":"` + alarm.ID, `"kind":"mute","fleet":"shop"`} {
		equal(t, "the export has "+want, strings.Contains(export, want), true)
	}
	equal(t, "what unmuting all ends", len(must(c.Unmute(ctx, client.MuteScope{All: true}))), 1)
	equal(t, "the mute that is left", must(c.Mutes(ctx))[0].Fleet, "shop")
	equal(t, "what an empty scope ends", len(must(c.Unmute(ctx, client.MuteScope{}))), 1)
	must(c.Unacknowledge(ctx, alarm.ID))
	equal(t, "who has it now", must(c.Alarms(ctx))[0].AcknowledgedBy, "")
}
