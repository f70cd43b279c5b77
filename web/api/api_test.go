package api_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"ajar/client"
	"ajar/config"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func tenant(t *testing.T) caller {
	r := newRig(t)
	r.addOrg("acme")
	return r.as("acme", store.Owner)
}

func TestWhatIsReadCanBePutBackWithoutLosingSecrets(t *testing.T) {
	c := tenant(t)
	t.Setenv("AJAR_TEST_VALUE", "from the environment")
	c.expect(201, "PUT /fleets/web",
		`{"title": "${AJAR_TEST_VALUE}", "targets": [{"url": "https://shop.test", "headers": {"X-Key": "s3cret"}}]}`)
	read := c.expect(200, "GET /fleets/web", "")
	equal(t, "the title", decode[config.Spec](read).Title, "${AJAR_TEST_VALUE}")
	equal(t, "the fleet put back", c.expect(200, "PUT /fleets/web", read.body).body, read.body)
	org := must(c.db.OrgBySlug(t.Context(), "acme"))
	equal(t, "the stored header", must(c.db.Fleets(t.Context(), org.ID))[0].Fleet.Targets[0].Headers["X-Key"], "s3cret")

	page := c.expect(201, "PUT /pages/staff",
		`{"private": true, "domain": "status.shop.test", "fleets": ["web"], "site": {"title": "Staff"}}`)
	equal(t, "the page put back", c.expect(200, "PUT /pages/staff", page.body).body, page.body)
	c.expect(422, "PUT /pages/staff", `{"site": {"title": "Public by oversight"}}`)
}

func TestEachMistakeHasItsField(t *testing.T) {
	c := tenant(t)
	var places []string
	for _, mistake := range decode[huma.ErrorModel](c.expect(422, "PUT /fleets/web",
		`{"intervall": "1m", "targets": [{"url": "shop.test", "status": "fine"}]}`)).Errors {
		places = append(places, mistake.Location)
	}
	slices.Sort(places)
	equal(t, "the fields", strings.Join(places, " "), "body.intervall body.targets[0].status")
	equal(t, "the fleets", len(list[client.FleetSummary](c, "/fleets")), 0)
}

func TestBadRequestsAreProblemsAndChangeNothing(t *testing.T) {
	c := tenant(t)
	const file = `{"fleets": {"web": {"targets": ["shop.test"]}}}`
	before := c.expect(200, "GET /audit", "").body
	for _, bad := range []struct {
		status      int
		route, body string
	}{
		{404, "GET ", ""}, {404, "GET /", ""}, {404, "POST /nothing", ""}, {404, "GET /fleets/web/nothing", ""},
		{404, "GET /docs", ""},
		{405, "POST /fleets/web", ""}, {405, "DELETE /fleets", ""}, {405, "PUT /openapi.json", ""},
		{400, "PUT /fleets/web", ""}, {422, "PUT /fleets/web", "{"}, {422, "PUT /fleets/web", "null"},
		{422, "PUT /fleets/web", "\xff\x00"},
		{422, "PUT /fleets/web", strings.Repeat("[", 100_000)},
		{413, "PUT /fleets/web", strings.Repeat(" ", config.MaxTenantBytes+1)},
		{422, "PUT /fleets/a%20b", `{"targets": ["shop.test"]}`},
		{403, "PUT /fleets/web", `{"targets": ["shop.test"], "interval": "1s"}`},
		{422, "PUT /config?dryrun=true", file}, {422, "PUT /config?dry_run", file}, {422, "PUT /config?dry_run=", file},
		{422, "PUT /config?dry_run=maybe", file},
		{400, "POST /incidents", "{"}, {422, "POST /incidents", `{"title": "A", "colour": "red"}`},
		{404, "POST /incidents/%00/updates", `{"body": "A"}`},
		{422, "POST /maintenance", `{"duration": "soon"}`}, {422, "POST /tokens", `{"name": "A", "role": "root"}`},
		{422, "POST /invitations", `{"email": "nobody", "role": "owner"}`},
		{422, "GET /fleets?limit=0", ""}, {422, "GET /fleets?limit=501", ""}, {422, "GET /fleets?cursor=abcd", ""},
		{422, "GET /audit?cursor=YWZ0ZXIgeA", ""},
		{422, "DELETE /organisation", ""}, {422, "DELETE /organisation?confirm=main", ""},
	} {
		c.expect(bad.status, bad.route, bad.body)
	}
	equal(t, "the audit log", c.expect(200, "GET /audit", "").body, before)
	equal(t, "Allow", c.send("POST /fleets/web", "").header.Get("Allow"), "DELETE, GET, PUT")
}

func TestPagingSkipsNothingWhileItemsGo(t *testing.T) {
	c := tenant(t)
	for name := range strings.FieldsSeq("e b d a c") {
		c.expect(201, "PUT /fleets/"+name, `{"targets": ["shop.test"]}`)
	}
	var names []string
	for page := (client.List[client.FleetSummary]{}); names == nil || page.Next != ""; {
		page = decode[client.List[client.FleetSummary]](c.expect(200, "GET /fleets?limit=2&cursor="+page.Next, ""))
		for _, f := range page.Items {
			names = append(names, f.Name)
			c.expect(204, "DELETE /fleets/"+f.Name, "")
		}
	}
	equal(t, "the fleets", strings.Join(names, " "), "a b c d e")
	equal(t, "an empty list", strings.TrimSpace(c.expect(200, "GET /fleets", "").body), `{"items":[]}`)

	var entries []client.AuditEntry
	for page := (client.List[client.AuditEntry]{}); entries == nil ||
		page.Next != ""; entries = append(entries, page.Items...) {
		page = decode[client.List[client.AuditEntry]](c.expect(200, "GET /audit?limit=3&cursor="+page.Next, ""))
	}
	equal(t, "the log in pages", fmt.Sprint(entries), fmt.Sprint(list[client.AuditEntry](c, "/audit")))
	equal(t, "the newest entry", entries[0].Actor+" "+entries[0].Action+" "+entries[0].Subject,
		"token test #"+list[client.Token](c, "/tokens")[0].ID[:6]+" fleet.delete e")
}

func TestStatusFollowsTheRounds(t *testing.T) {
	c := tenant(t)
	status := func() client.FleetStatus {
		return decode[client.FleetStatus](c.expect(200, "GET /fleets/web/status", ""))
	}
	c.expect(201, "PUT /fleets/web", `{"hosts": ["a", "b"], "targets": ["https://{host}.shop.test"]}`)
	if s := status(); s.State != "unknown" || s.Uptime["24h"].Percent != nil || !s.CheckedAt.IsZero() {
		t.Fatalf("before the first round, got %+v", s)
	}
	c.rounds(2)
	equal(t, "the state", status().State, "up")
	equal(t, "the certificate is expiring", list[client.Certificate](c, "/certificates")[0].Expiring, true)

	c.rounds(4, ft.Closed())
	s := status()
	equal(t, "the states", s.State+" "+s.Doors[0].State+" "+s.Doors[0].Regions[0].Region+" "+
		s.Doors[0].Regions[0].State, "down closed aws closed")
	equal(t, "the uptime is under 100", *s.Uptime["24h"].Percent < 100, true)
	door := decode[client.DoorHistory](c.expect(200, "GET /fleets/web/doors/"+s.Doors[0].ID, ""))
	equal(t, "the door's witnesses", fmt.Sprintln(door.Results[0].Region, door.Results[0].Timings.Total > 0,
		door.LastFailure.Witnesses), "aws true [aws]\n")
	evidence := list[client.Evidence](c, "/incidents/"+list[client.Incident](c, "/incidents")[0].ID+"/evidence")
	equal(t, "the evidence", fmt.Sprint(evidence[0].State, len(evidence[0].Doors)), fmt.Sprint("down", len(s.Doors)))

	c.rounds(2)
	c.now.Add(time.Hour.Milliseconds())
	c.step()
	s = status()
	equal(t, "the states once reports stop", s.State+" "+s.Hosts[0].State+" "+s.Doors[0].State,
		"unknown unknown unknown")
}

func TestOnlyEditorsLearnWhereATimerChecksIn(t *testing.T) {
	c := tenant(t)
	c.expect(201, "PUT /fleets/backup", `{"period": "1h"}`)
	path := func(c caller) string {
		return decode[client.FleetStatus](c.expect(200, "GET /fleets/backup/status", "")).PingPath
	}
	equal(t, "an owner has it", strings.HasPrefix(path(c), "/ping/"), true)
	equal(t, "a viewer's", path(c.as("acme", store.Viewer)), "")
}

func TestADiscoveredFleetCanBePut(t *testing.T) {
	c := tenant(t)
	found := decode[client.Discovery](c.expect(200, "POST /discovery", `{"domain": "shop.test"}`))
	equal(t, "providers and certificates", fmt.Sprint(len(found.Providers), len(found.Certificates)), "2 1")
	c.expect(201, "PUT /fleets/"+found.Fleets[0].Name, string(config.YAML(found.Fleets[0].Value)))
}

func TestATestAlertArrives(t *testing.T) {
	c := tenant(t)
	id := decode[client.Destination](c.expect(201, "POST /destinations", acmeHook)).ID
	equal(t, "the result", decode[client.TestResult](c.expect(200, "POST /destinations/"+id+"/test", "")),
		client.TestResult{Delivered: true})
	equal(t, "webhooks", c.hooked.Load(), 1)
	c.hook.Close()
	got := c.expect(200, "POST /destinations/"+id+"/test", "")
	if decode[client.TestResult](got).Delivered || strings.Contains(got.body, secretMark) {
		t.Fatalf("with the receiver gone, got %s", got.body)
	}
}

func TestTheDocumentDescribesFleetsAndRefersOnlyToWhatItHas(t *testing.T) {
	t.Parallel()
	got := caller{rig: newRig(t)}.expect(200, "GET /openapi.json", "")
	d := decode[document](got)
	for _, match := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllStringSubmatch(got.body, -1) {
		if d.Components.Schemas[match[1]] == nil {
			t.Errorf("there is no schema %s", match[1])
		}
	}
	type object struct{ Properties map[string]struct{ Type any } }
	spec := decode[object](reply{body: string(d.Components.Schemas["Spec"])})
	equal(t, "the type of hosts", fmt.Sprint(spec.Properties["hosts"].Type), "object")
}
