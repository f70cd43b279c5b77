package badge

import (
	"encoding/xml"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/fixture"
	"ajar/web/statusjson"
	"ajar/web/view"
)

func uptime(s Subject, window string, length time.Duration) Badge {
	s.Window = statusjson.Window{Name: window, Length: length}
	return s.Uptime()
}

func TestWords(t *testing.T) {
	pages := fixture.All()
	gap := fixture.NewFleet(9, "shop", "Shop", fixture.Hosts("a"))
	gap.CertificateLeft = 12 * time.Hour
	pages["gap"] = fixture.Page(gap.Run(7*time.Hour, time.Hour).Since(time.Hour))
	of := func(slug string) Subject { return Subject{Page: pages[slug], Fleet: pages[slug].Fleets[0]} }
	host := func(slug string, index int) Subject {
		s := of(slug)
		s.Host = &s.Fleet.Verdict.Hosts[index]
		return s
	}
	for _, c := range [][2]Badge{
		{of("up").Status(), {"checkin", "up", view.Up}},
		{of("degraded").Status(), {"checkin", "degraded", view.Degraded}},
		{of("down").Status(), {"checkin", "down", view.Down}},
		{of("maintenance").Status(), {"checkin", "maintenance", view.Maintenance}},
		{of("lapsed").Status(), {"checkin", "unknown", view.Unknown}},
		{of("stale").Status(), {"checkin", "stale", view.Unknown}},
		{host("degraded", 2).Status(), {"c", "down", view.Down}},
		{host("lapsed", 0).Status(), {"a", "unknown", view.Unknown}},
		{host("addresses", 1).Status(), {"server-2", "maintenance", view.Maintenance}},

		{uptime(of("up"), "30d", 30*fleet.Day), {"uptime 30d", "99.972%", view.Up}},
		{uptime(of("down"), "30d", 30*fleet.Day), {"uptime 30d", "99.856%", view.Degraded}},
		{uptime(of("down"), "24h", fleet.Day), {"uptime 24h", "96.527%", view.Down}},
		{uptime(of("gap"), "all", 0), {"uptime all", "100% (28.5% coverage)", view.Up}},
		{uptime(of("new"), "all", 0), {"uptime all", "no data", view.Unknown}},
		{uptime(of("stale"), "24h", fleet.Day), {"uptime 24h", "100% (stale)", view.Unknown}},
		{uptime(host("degraded", 2), "24h", fleet.Day), {"c uptime 24h", "98.263%", view.Down}},

		{of("up").Certificate(), {"certificate", "58 days left", view.Up}},
		{of("gap").Certificate(), {"certificate", "under a day left", view.Degraded}},
		{of("addresses").Certificate(), {"certificate", "expired", view.Down}},
		{of("new").Certificate(), {"certificate", "none seen", view.Unknown}},
		{host("up", 1).Certificate(), {"b certificate", "63 days left", view.Up}},
	} {
		if c[0] != c[1] {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func TestEncodings(t *testing.T) {
	b := Badge{Label: `a<&"b`, Message: "100%", Tone: view.Up}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(b.SVG(), &svg); err != nil || !slices.Equal(svg.Texts, []string{b.Label, b.Message}) {
		t.Errorf("%v: %s", err, b.SVG())
	}
	b.Label = "uptime"
	want := `{"schemaVersion":1,"label":"uptime","message":"100%","color":"15803d"}`
	if got := string(b.Shields()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
