package api_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"ajar/client"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestWhatWasTypedComesBackByEveryRoute(t *testing.T) {
	c := tenant(t)
	const typed = `{"targets":[{"url":"shop.test"}],"interval":"60s","timeout":"10s","need":1}`
	equal(t, "the answer to PUT", strings.TrimSpace(c.expect(201, "PUT /fleets/put", typed).body), typed)
	must(c.apply(fileWith("fleets: {applied: "+typed+"}", ""), false))
	equal(t, "an applied fleet", strings.TrimSpace(c.expect(200, "GET /fleets/applied", "").body), typed)
	c.expect(204, "DELETE /fleets/put", "")
	owner := c.as("acme", store.Owner)
	equal(t, "times in the export", strings.Count(owner.expect(200, "GET /export", "").body, typed), 2)

	plan := must(c.apply(fileWith("fleets: {applied: "+strings.Replace(typed, `,"timeout":"10s"`, "", 1)+"}",
		""), true))
	equal(t, "leaving it out is a change", strings.Contains(plan, "- timeout: 10s"), true)
}

// backup is all that the database holds.
func (r *rig) backup() string {
	var export bytes.Buffer
	must(0, r.db.Export(r.t.Context(), &export, func(string, int64) {}))
	return string(must(io.ReadAll(must(gzip.NewReader(&export)))))
}

func TestSecretsGoWhenTheyAreReplacedOrRemoved(t *testing.T) {
	c := tenant(t)
	fleetWith := func(secret string) string {
		const spec = `{"targets": [{"url": "https://me:X@shop.test/?key=X", "body": "X", "headers": {"Authorization": "X"}}]}`
		return strings.ReplaceAll(spec, "X", secret)
	}
	kept := func(secret string) bool { return strings.Contains(c.backup(), secret) }
	c.expect(201, "PUT /fleets/web", fleetWith("first-secret"))
	c.expect(201, "PUT /fleets/job", `{"period": "1h", "token": "first-secret-0123456789"}`)
	equal(t, "a secret in use is kept", kept("first-secret"), true)
	c.expect(200, "PUT /fleets/web", fleetWith("second-secret"))
	c.expect(200, "PUT /fleets/job", `{"period": "1h", "token": "second-secret-0123456789"}`)
	equal(t, "a replaced secret is kept", kept("first-secret"), false)
	c.expect(204, "DELETE /fleets/web", "")
	c.expect(204, "DELETE /fleets/job", "")
	equal(t, "a removed fleet's secret is kept", kept("second-secret"), false)
}

func TestAKeyInAQueryIsNeverShownAndOldRevisionsAreStillJudged(t *testing.T) {
	c := tenant(t)
	c.expect(201, "PUT /fleets/web", `{"targets": ["https://shop.test/?key=first-secret"]}`)
	c.expect(201, "POST /destinations", `{"webhook": "http://hook.test/"}`)
	c.step()
	region := must(c.db.Regions(t.Context()))[0]
	assignment := must(c.live.Assigner.Assignment(region, wire.Caller{}, ""))
	first := assignment.Fleets[0]
	door := fleet.Door{
		Endpoint: must(first.Fleet.Endpoints())[0].ID,
		Host:     "shop.test",
		Name:     "shop.test",
		Protocol: fleet.HTTPS,
		Family:   fleet.IPv4,
	}
	report := func(at fleet.Instant) {
		receipt := must(c.live.Ingester.Upload(t.Context(), region, &wire.Upload{
			Installation: assignment.Installation,
			Findings: append(new(wire.Upload).Findings,
				wire.EncodeFindings(ft.Findings([]fleet.Door{door}, ft.Closed()))),
			Reports: []wire.Report{{Fleet: first.ID, Revision: first.Number, Round: first.RoundAt(at),
				Timings: wire.EncodeTimings(ft.Timings(1, 1))}},
		}, 0))
		equal(t, "refused reports", len(receipt.Refused), 0)
		c.step()
	}
	nextRound := func() fleet.Instant {
		c.now.Store(int64(first.RoundAt(c.instant()).End))
		return c.instant()
	}
	missed := nextRound()
	for range 4 {
		report(nextRound())
	}
	nextRound()
	c.step()
	status := func() client.FleetStatus {
		return decode[client.FleetStatus](c.expect(200, "GET /fleets/web/status", ""))
	}
	equal(t, "the door's id", status().Doors[0].ID, door.ID())

	owner := c.as("acme", store.Owner)
	incident := list[client.Incident](c, "/incidents")[0].ID
	for _, path := range []string{
		"/fleets/web", "/fleets/web/status", "/fleets/web/doors/" + door.ID(), "/incidents/" + incident + "/evidence",
		"/deliveries", "/audit", "/export",
	} {
		equal(t, "the key shows at "+path,
			strings.Contains(owner.expect(200, "GET "+path, "").body, "first-secret"), false)
	}

	c.expect(200, "PUT /fleets/web", `{"targets": ["https://shop.test/?key=second-secret"]}`)
	down := status().Uptime["all"].DownSeconds
	report(missed)
	equal(t, "downtime from the late report", status().Uptime["all"].DownSeconds-down, 30)
	equal(t, "the replaced key is kept", strings.Contains(c.backup(), "first-secret"), false)
}
