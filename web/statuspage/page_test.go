package statuspage

import (
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/test/fixture"
	"ajar/web/view"
)

func TestEachStateIsSaidInWords(t *testing.T) {
	h := serve(fixtures())
	for _, c := range []struct {
		path        string
		says, omits []string
	}{
		{"up/", []string{"Available: 40 of 40 doors open", "14:29:30 UTC",
			"from aws-us-east-1, gcp-europe-west1 and hetzner-fsn1", "4 more hosts",
			"11 days ago", "30 days 99.972% 100% coverage", "3 nines", "31.2 min of 43.2 min left",
			"Every HTTPS certificate comes from one issuer",
			"If hosts failed independently 99.99999%", "hetzner · fsn1"}, []string{"Email address"}},
		{"degraded/", []string{"Available: 32 of 40 doors open", "3 more hosts", "Host c: 8 doors closed on connecting",
			"A certificate expires in 12 days",
			"gcp-europe-west1 has no working IPv6", "1 open incident", "Kernel upgrades", "Announced", "Email address"},
			[]string{"Investigating"}},
		{"down/", []string{"Down: 0 of 40 doors open", "Now since 12 Jan 2027, 13:40 UTC", "rolling it back",
			"18.8 min over budget"}, nil},
		{"partial/", []string{"no way in through HTTPS", "no way in from hetzner-fsn1", "answering slowly",
			"open, but closed from hetzner-fsn1"}, nil},
		{"blind/", []string{"20 untested", "No region can test the mail path",
			"no reports are arriving from fly-syd"}, nil},
		{"maintenance/", []string{"Down for planned maintenance", "Under way", "3 more windows",
			"24 hours 100%"}, nil},
		{"stale/", []string{"Stale.", "12 Jan 2027, 14:30:00 UTC", "This status is out of date",
			"Last known: available"}, []string{"4 more hosts"}},
		{"stale/incidents", []string{"Stale."}, nil},
		{"lapsed/", []string{"Unknown: no recent checks", "not checked recently", "87.5% coverage"},
			[]string{"doors open", "Got through", "more hosts"}},
		{"new/", []string{"Unknown: waiting for the first check", "No data"}, []string{"100%", "Error budget"}},
		{"empty/", []string{"Nothing is monitored yet"}, nil},
		{"several/", []string{"The status of Documentation is unknown", "History is simulated.", "15:29:30 CET",
			"Confirmation emails are delayed",
			"With all it depends on 99.962%", "Standby"}, []string{"billing"}},
		{"many/", []string{"2 of 200 services are down", "5 services to watch Uptime over 90 days Service 67 Down",
			"Service 199"}, []string{"Hosts and doors"}},
		{"addresses/", []string{"Host server-3 is down", "A certificate has expired", "Host server-2 of Edge",
			"HTTPS #2"}, nil},
		{"up/fleets/checkin/2026-12-31", []string{"Down 11 min 30 s",
			"Down for 30 s 16:30:00 UTC to 16:30:30 UTC 40 doors failed in DNS.", "When host a was down"}, nil},
		{"up/fleets/checkin/2026-11-12", []string{"Unknown for 14 h 30 min", "39.5% coverage"}, nil},
		{"up/incidents/outage", []string{"Resolved : Check-in service outage", "Downtime 11 min", "What happened",
			"Identified", "Down for 11 min"}, nil},
		{"up/incidents/host-b", []string{"host b down", "1 h 35 min of host b alone"}, nil},
		{"up/incidents/withdrawn", []string{"there was no downtime"}, []string{"failed in DNS"}},
		{"down/incidents", []string{"Open now Check-in service outage", "January 2027", "December 2026"}, nil},
		{"up/reports/2026-12", []string{"99.973%", "99.9% met", "26.9%", "Host a 99.907%", "2 incidents",
			"40 doors took no connection"}, nil},
		{"down/reports/2027-01", []string{"the month is not over", "99.9% missed"}, nil},
	} {
		t.Run(c.path, func(t *testing.T) {
			text := read(t, h, "/s/"+c.path)
			says(t, text, c.says...)
			omits(t, text, c.omits...)
		})
	}
}

func TestARegionIsNotCalledSilentBeforeAReportIsDue(t *testing.T) {
	pageWith := func(region snapshot.Region) string {
		page := fixture.Page(fixture.NewFleet(9, "shop", "Shop", fixture.Hosts("a")))
		page.Fleets[0].Regions = []snapshot.Region{region}
		return read(t, serveOne(page), "/")
	}
	says(t, pageWith(snapshot.Region{Name: "local"}), "o reports are arriving from local")
	omits(t, pageWith(snapshot.Region{Name: "local", Excused: true}), "reports are arriving", "Not reporting")
}

func TestLosingSightOfAnOutageDoesNotEndIt(t *testing.T) {
	shut := fixture.Closed(fixture.Everywhere, fleet.StageConnect)
	lapsed := fixture.Page(fixture.NewFleet(9, "shop", "Shop", fixture.Hosts("a")).Run(3*time.Hour,
		time.Hour).Run(2*time.Hour, time.Hour, shut))
	says(t, read(t, serveOne(lapsed), "/"), "Not known to be over last seen down 12 Jan 2027, 13:30 UTC")
	stale := fixture.Page(fixture.Checkin().Since(time.Hour, shut))
	stale.Stale = true
	says(t, read(t, serveOne(stale), "/"), "Not known to be over")
}

func TestOneSecondDownInAYearShowsEverywhere(t *testing.T) {
	b := fixture.NewFleet(9, "shop", "Shop", fixture.Hosts("a", "b")).Since(365*fleet.Day).
		Run(2*fleet.Day, time.Second, fixture.Closed(fixture.Everywhere, fleet.StageConnect))
	h := serveOne(fixture.Page(b))
	says(t, read(t, h, "/fleets/shop"), "365 days 99.999%", "If hosts failed independently 99.99999%")
	says(t, get(h, "/").Body.String(), `class="down" title="10 Jan 2027: 99.998%, 1 s down"`)
	says(t, read(t, h, "/fleets/shop/2027-01-10"), "Down for 1 s")
	says(t, read(t, h, "/reports/2027-01"), "Uptime 99.999%")
	says(t, get(h, "/badge/shop/uptime.json?window=365d").Body.String(), `"99.999%"`)
}

func TestBarsMoveOnAtMidnightThoughTheFleetHasNotChanged(t *testing.T) {
	source := &changing{page: fixtures()["up"]}
	h := serve(source)
	says(t, read(t, h, "/"), "15 Oct 2026 12 Jan 2027")
	tomorrow := *source.page
	tomorrow.At = tomorrow.At.Add(10 * time.Hour)
	source.set(&tomorrow)
	says(t, read(t, h, "/"), "16 Oct 2026 13 Jan 2027")
}

func TestFiguresAreKeptWhileTheFleetIs(t *testing.T) {
	page := fixtures()["up"]
	cache := newFigureCache()
	figuresOf := func(pointer int) *figures {
		f := page.Fleets[0]
		if pointer > 0 {
			f = new(*f)
		}
		return newRenderer(new(*page), 0, resource{}, cache).figures(f)
	}
	if kept := figuresOf(0); kept != figuresOf(0) || kept == figuresOf(1) {
		t.Error("figures must last exactly as long as the fleet's pointer")
	}
}

func TestAFlappingIncidentHasABoundedTimeline(t *testing.T) {
	b := fixture.NewFleet(9, "shop", "Shop", fixture.Hosts("a")).Since(fleet.Day)
	for i := range time.Duration(150) {
		b.Run(5*time.Hour-i*time.Minute, 30*time.Second, fixture.Closed(fixture.Everywhere, fleet.StageHTTP))
	}
	page := fixture.Page(b)
	page.Incidents = []fleet.Incident{
		{ID: "flap", Fleet: 9, Impact: fleet.Critical, Start: fixture.Now.Add(-5 * time.Hour)},
	}
	says(t, read(t, serveOne(page), "/incidents/flap"), "Downtime 1 h 15 min", "This leaves out 100 changes")
	dips := strings.Count(read(t, serveOne(page), "/fleets/shop/2027-01-12"), "gave no good HTTP reply")
	if dips != 150 {
		t.Errorf("the day lists %d dips of 150", dips)
	}
}

func TestBandsFillTheBarAndKeepEveryToneVisible(t *testing.T) {
	d := day{
		Uptime: timeline.Uptime{
			Up:          24 * time.Hour,
			Degraded:    time.Second,
			Down:        time.Second,
			Unknown:     2 * time.Second,
			Paused:      time.Second,
			Maintenance: time.Second,
		},
	}
	bands := d.bands()
	bottom := 0
	for _, b := range bands {
		if b.top != bottom || b.height < 10 {
			t.Errorf("band %+v after %d", b, bottom)
		}
		bottom += b.height
	}
	if len(bands) != len(view.Tones) || bottom != 100 || d.tone() != view.Down {
		t.Errorf("bands %+v, tone %s", bands, d.tone())
	}
}

func TestComputedFiguresRoundAgainstTheFleet(t *testing.T) {
	threeNines := timeline.Uptime{Up: 999 * time.Hour, Down: time.Hour}
	year := timeline.Uptime{Up: 365 * fleet.Day}
	for i, c := range [][2]string{
		{product([]timeline.Uptime{threeNines, year}), "99.9%"},
		{product([]timeline.Uptime{threeNines, threeNines}), "99.8%"},
		{product([]timeline.Uptime{year, {Up: 365 * fleet.Day, Down: time.Millisecond}}), "99.999%"},
		{product([]timeline.Uptime{year, year}), "100%"},
		{product([]timeline.Uptime{year, {}}), "no data"},
		{probabilityText(1, false), "99.99999%"},
		{probabilityText(0.98765499999, false), "98.76549%"},
		{nines(99.9), "3 nines"}, {nines(99.95), "3.3 nines"}, {nines(99.899), "2.9 nines"}, {nines(90), "1 nine"},
		{nines(0), "0 nines"},
		{budgetText(timeline.Budget{Allowed: time.Minute, Spent: time.Second}), "0.9\u00a0min of 1\u00a0min left"},
		{budgetText(timeline.Budget{Spent: time.Second}), "0.1\u00a0min over budget"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}

func TestColumnsAreSharedAcrossHosts(t *testing.T) {
	for _, c := range []struct{ host, name, want string }{
		{"a", "a.example.com", "*.example.com"},
		{"a", "api-a.example.com", "api-*.example.com"},
		{"1", "web1.example.com", "web*.example.com"},
		{"EU", "eu.example.com", "*.example.com"},
		{"example.com", "example.com", ""},
		{"localhost:3000", "localhost", ""},
		{"192.0.2.1:22", "192.0.2.1", ""},
	} {
		if got := namePattern(fleet.Door{Host: c.host, Name: c.name}); got != c.want {
			t.Errorf("%s of host %s: got %q, want %q", c.name, c.host, got, c.want)
		}
	}
}

func TestAnyAccentGivesLegibleText(t *testing.T) {
	if got := black.contrast(white); got != 21 {
		t.Fatalf("black on white has contrast %v", got)
	}
	for rgb := range 6 * 6 * 6 {
		accent := colour{byte(rgb / 36 * 51), byte(rgb / 6 % 6 * 51), byte(rgb % 6 * 51)}
		light := accent.legibleOn(lightBackground, black)
		dark := accent.legibleOn(darkBackground, white)
		if min(light.contrast(lightBackground), light.contrast(white), dark.contrast(darkBackground),
			dark.contrast(black)) < legibleContrast {
			t.Errorf("%s becomes %s and %s", accent, light, dark)
		}
	}
}
