package api_test

import (
	"strings"
	"testing"

	"ajar/client"
	"ajar/fleet"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestADestinationIsEditedInPlace(t *testing.T) {
	c := tenant(t)
	added := decode[client.Destination](c.expect(201, "POST /destinations", acmeHook))
	path := " /destinations/" + added.ID
	stored := func() fleet.Destination { return must(c.db.Org(t.Context(), store.Operator+1)).Destinations[0] }
	before := stored()

	read := c.expect(200, "GET"+path, "")
	renamed := c.sendIf("If-Match", read.header.Get("ETag"), "PUT"+path,
		strings.Replace(read.body, "{", `{"name": "on-call",`, 1))
	equal(t, "the status", renamed.status, 200)
	got := stored()
	if got.Name != "on-call" || got.Address != before.Address || got.Secret != before.Secret ||
		got.Headers["X-Key"] != "s3cret" {
		t.Fatalf("it became %+v", got)
	}
	equal(t, "the version", renamed.header.Get("ETag"), c.expect(200, "GET"+path, "").header.Get("ETag"))

	c.expect(200, "PUT"+path, strings.Replace(renamed.body, `"X-Key":"(hidden)"`, `"X-Key":"another"`, 1))
	for _, method := range []string{"PUT", "DELETE"} {
		equal(t, method+" over an unseen change of a secret",
			c.sendIf("If-Match", renamed.header.Get("ETag"), method+path, renamed.body).status, 412)
	}

	c.expect(422, "PUT"+path, `{"webhook": "http://elsewhere.test/", "secret": "(hidden)"}`)
	c.expect(422, "PUT"+path, `{"webhook": "(hidden)", "headers": {"X-Key": "Bearer (hidden)"}}`)
	c.expect(200, "PUT"+path, `{"name": "on-call", "webhook": "http://elsewhere.test/"}`)
	equal(t, "the identity at a new address", list[client.Destination](c, "/destinations")[0].ID, added.ID)

	c.expect(409, "POST /destinations", `{"name": "On-Call", "slack": "http://chat.test/"}`)
	other := decode[client.Destination](c.expect(201, "POST /destinations", acmeHook))
	c.expect(409, "PUT /destinations/"+other.ID, `{"webhook": "http://elsewhere.test/"}`)
}

func TestApplyMovesANamedDestinationWithItsWaitingAlerts(t *testing.T) {
	c := tenant(t)
	const file = "fleets: {web: {hosts: [a], targets: [\"{host}.shop.test\"]}}\n" +
		"alerts: [{name: ops, events: [fleet.down], "
	c.expect(200, "PUT /config", file+`webhook: "http://typo.test/"}]`)
	c.rounds(2)
	c.rounds(4, ft.Closed())
	id := list[client.Destination](c, "/destinations")[0].ID

	changes := decode[client.Applied](c.expect(200, "PUT /config", file+`slack: "http://chat.test/"}]`)).Changes
	if len(changes) != 1 || changes[0].Action != "change" {
		t.Errorf("the changes are %+v", changes)
	}
	deliveries := list[client.Delivery](c, "/deliveries")
	d := deliveries[0]
	if len(deliveries) != 1 || d.State != "waiting" || d.Destination != id || d.To != `slack "ops" to chat.test` {
		t.Errorf("the deliveries are %+v", deliveries)
	}
	equal(t, "changes of a second apply",
		len(decode[client.Applied](c.expect(200, "PUT /config", file+`slack: "http://chat.test/"}]`)).Changes), 0)
}
