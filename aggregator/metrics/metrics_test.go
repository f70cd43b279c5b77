package metrics_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
	ft "ajar/test/fleettest"
	"ajar/test/pgtest"
	"ajar/test/storetest"
)

func TestMain(m *testing.M) {
	defer pgtest.RemoveShared()
	m.Run()
}

// pair has hosts a and b, with eight doors each.
func pair(name string) *fleet.Fleet { return ft.Fleet(name, interval, "a", "b") }

// byRegion has a region find what is listed for it, and send nothing if it is not listed.
func byRegion(faults map[string]ft.Fault) finder {
	return func(f *fleet.Fleet, region string) *fleet.Findings {
		if faults[region] == nil {
			return nil
		}
		return ft.Findings(ft.Doors(f), faults[region])
	}
}

func TestEachRegionsViewOfEachDoor(t *testing.T) {
	r := newRig(t, storetest.Open(t), pair("web"))
	r.rounds(2, byRegion(map[string]ft.Fault{"aws": ft.Closed("b"), "gcp": ft.Closed("b"), "hetzner": ft.Open()}))
	s := r.scrape()
	s.want("door_open page=main fleet=web host=a", 24, 1)
	s.want("door_open host=b region=gcp", 8, 0)
	s.want("door_open host=b region=hetzner", 8, 1)
	s.want("door_state host=a state=open stage=", 8, 1)
	s.want("door_state host=b state=closed stage=connect", 8, 1)
	s.want("host_state host=b state=down standby=false", 1, 1)
	s.want("fleet_state state=degraded", 1, 1)
	s.wantCount("door_unknown", 0)

	const second = "door_duration_seconds host=a name=a.alpha.test protocol=smtp provider=alpha family=IPv4"
	s.want(second+" region=aws stage=reply", 1, 0.102)
	s.want(second+" region=hetzner stage=reply", 1, 0.302)
	s.want(second+" stage=dns", 3, 0.001)
	s.want(second+" stage=connect", 3, 0.002)
	s.want(second+" stage=tls", 3, 0.003)
	s.wantCount("door_duration_seconds host=b region=aws", 0)
	s.wantCount("door_duration_seconds host=b region=hetzner", 32)
}

func TestUnknownIsNeitherOpenNorClosed(t *testing.T) {
	r := newRig(t, storetest.Open(t), pair("web"))
	s := r.scrape()
	s.want("fleet_state state=unknown", 1, 1)
	s.want("uptime_coverage_ratio", 4, 0)
	s.wantCount("uptime_ratio", 0)
	s.wantCount("success_ratio", 0)

	r.rounds(3, byRegion(map[string]ft.Fault{"aws": ft.Open(), "gcp": ft.Blind("IPv6")}))
	s = r.scrape()
	s.want("door_open region=aws", 16, 1)
	s.want("door_open region=gcp", 8, 1)
	s.want("door_unknown region=gcp family=IPv6 reason=ipv6", 8, 1)
	s.wantCount("door_duration_seconds region=gcp family=IPv6", 0)
	s.want("door_unknown region=hetzner reason=no_report", 16, 1)
	s.wantCount("door_open region=hetzner", 0)

	// A region that is turned away shows that the server can be reached, so the other's failure counts for nothing.
	challenged := ft.Set(fleet.DoorResult{Blindness: fleet.Challenged, Detail: "a challenge"})
	r.rounds(3, byRegion(map[string]ft.Fault{"aws": ft.Closed(), "gcp": challenged}))
	s = r.scrape()
	s.wantCount("door_open", 0)
	s.want("door_unknown region=aws reason=refuted", 16, 1)
	s.want("door_state state=unknown", 16, 1)
}

func TestAnOldVerdictIsNotShownAsCurrent(t *testing.T) {
	for reason, age := range map[string]func(*rig){
		"no_report": func(r *rig) { r.wait(3 * interval) },
		// No step goes through, as when the database is away. The verdict itself is not yet overdue.
		"stale": func(r *rig) { r.now = r.now.Add(6 * time.Second) },
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t, storetest.Open(t), pair("web"))
			r.rounds(3, everywhere(ft.Closed("b")))
			age(r)
			s := r.scrape()
			s.want("door_unknown reason="+reason, 48, 1)
			s.want("door_state state=unknown stage=", 16, 1)
			s.want("host_state state=unknown", 2, 1)
			s.want("fleet_state state=unknown", 1, 1)
			s.want("doors state=unknown", 1, 16)
			s.wantCount("door_open", 0)
			s.wantCount("door_duration_seconds", 0)
			if reason == "stale" {
				s.want("stale", 1, 1)
				s.wantCount("uptime_ratio", 0)
				s.wantCount("fleet_maintenance", 0)
			} else if coverage := s.find("uptime_coverage_ratio window=24h"); coverage[0] > 0.6 {
				t.Errorf("the coverage is %v after as long a silence as there were rounds", coverage)
			}
		})
	}
}

func TestUptimeAndTheBudget(t *testing.T) {
	f := pair("web")
	f.SLO = 99.999
	r := newRig(t, storetest.Open(t), f)
	r.scrape().wantCount("budget_left_seconds", 0)
	r.wait(r.assignment(r.regions[0]).Fleets[0].RoundAt(r.now).End.Sub(r.now))
	r.rounds(6, everywhere())
	r.rounds(3, everywhere(ft.Closed()))
	s := r.scrape()
	s.want("uptime_ratio page=main fleet=web", 4, 0.66666)
	s.want("uptime_coverage_ratio", 4, 1)
	s.want("objective_ratio objective=uptime", 1, 0.99999)
	s.want("budget_allowed_seconds objective=uptime", 1, 25.92)
	s.want("budget_left_seconds objective=uptime", 1, -4.08)
	s.want("budget_spent_seconds objective=uptime", 1, 30)
}

func TestOnlyAnOpenDoorIsSlowOrNot(t *testing.T) {
	f := ft.Fleet("web", interval, "a", "b", "c")
	f.SlowAfter = time.Second
	r := newRig(t, storetest.Open(t), f, pair("patient"))
	r.rounds(2, everywhere(ft.Set(fleet.DoorResult{State: fleet.Open, Slow: true}, "b"), ft.Closed("c")))
	s := r.scrape()
	s.want("door_slow host=a", 8, 0)
	s.want("door_slow host=b", 8, 1)
	s.wantCount("door_slow host=c", 0)
}

func TestHostsThatDisagree(t *testing.T) {
	f := ft.Fleet("web", interval, "a", "b")
	f.AgreeWithin = 2 * interval
	r := newRig(t, storetest.Open(t), f)
	differing := everywhere(func(d *fleet.DoorResult) {
		d.Topic = "json.version"
		d.Readings = []fleet.Reading{{Address: "192.0.2.1", Value: "release-" + d.Door.Host}}
	})
	r.rounds(1, differing)
	r.scrape().want("fleet_hosts_disagree", 1, 0)
	r.rounds(3, differing)
	s := r.scrape()
	s.want("fleet_hosts_disagree", 1, 1)
	s.wantNoText("release-")
}

func TestBrownouts(t *testing.T) {
	f := ft.Fleet("web", interval, "a", "b", "c", "d")
	f.SlowAfter = time.Second
	f.LatencySLO = 99
	r := newRig(t, storetest.Open(t), f)
	r.wait(r.assignment(r.regions[0]).Fleets[0].RoundAt(r.now).End.Sub(r.now))
	showingRetries := func(faults ...ft.Fault) finder {
		return func(f *fleet.Fleet, _ string) *fleet.Findings {
			findings := ft.Findings(ft.Doors(f), faults...)
			findings.ShowsRetries = true
			return findings
		}
	}
	r.retime = func(door fleet.Door, t *fleet.Timing) {
		switch door.Host {
		case "a":
			t.FirstFailure = fleet.LapReply
		case "b":
			t.Reply = 3 * time.Second
		}
	}
	r.rounds(12, showingRetries())
	s := r.scrape()
	s.want("success_ratio", 4, 0.75)
	s.want("uptime_ratio", 4, 1)
	s.want("fleet_flaky", 1, 1)
	s.want("fleet_state state=degraded", 1, 1)
	s.want("host_lagging host=a", 1, 0)
	s.want("host_lagging host=b", 1, 1)
	s.want("budget_spent_seconds", 1, 0)

	r.rounds(2, showingRetries(ft.Set(fleet.DoorResult{State: fleet.Open, Slow: true})))
	s = r.scrape()
	s.want("objective_ratio objective=latency", 1, 0.99)
	s.want("budget_left_seconds objective=latency", 1, 25_920-20)

	r.wait(3 * interval)
	s = r.scrape()
	s.wantCount("fleet_flaky", 0)
	s.wantCount("host_lagging", 0)
}

func TestMaintenanceOfAHostAndOfTheFleet(t *testing.T) {
	const start = fleet.Instant(1_798_891_200_000)
	f := pair("web")
	f.Maintenance = []fleet.Maintenance{
		{Start: start, Duration: 25 * time.Second, Hosts: []string{"b"}},
		{Start: start.Add(25 * time.Second), Duration: 10 * time.Second},
	}
	r := newRig(t, storetest.Open(t), f)
	for _, want := range []struct {
		rounds      int
		fleet, a, b float64
	}{{2, 0, 0, 1}, {1, 1, 1, 1}, {1, 0, 0, 0}} {
		r.rounds(want.rounds, everywhere())
		s := r.scrape()
		s.want("fleet_maintenance", 1, want.fleet)
		s.want("host_maintenance host=a", 1, want.a)
		s.want("host_maintenance host=b", 1, want.b)
	}
}

func TestCertificates(t *testing.T) {
	r := newRig(t, storetest.Open(t), pair("web"))
	soon := r.now.Add(10 * fleet.Day)
	r.rounds(2, func(f *fleet.Fleet, _ string) *fleet.Findings {
		findings := ft.Findings(ft.Doors(f))
		findings.Certificates = []fleet.Certificate{
			{Fingerprint: "ab", Names: []string{"a.test", "b.test"}, NotAfter: soon},
			{Fingerprint: "cd", NotAfter: soon.Add(50 * fleet.Day), Revoked: 1},
		}
		findings.Doors[0].Certificates = []int{0, 1}
		return findings
	})
	s := r.scrape()
	const released = `ajar_certificate_expiry_timestamp_seconds{fingerprint="ab",fleet="web",names="a.test,b.test",page="main"}`
	if got := s.series[released]; got != float64(soon/1000) {
		t.Errorf("%s is %v", released, got)
	}
	s.want("certificate_expiring fingerprint=ab", 1, 1)
	s.want("certificate_expiring fingerprint=cd", 1, 0)
	s.want("certificate_revoked fingerprint=ab", 1, 0)
	s.want("certificate_revoked fingerprint=cd", 1, 1)
}

func TestATimerHasItsTimesAndNoDoorsOrToken(t *testing.T) {
	timer := ft.Fleet("backup", interval)
	timer.Targets = nil
	timer.Timer = &fleet.Timer{Period: time.Hour, Grace: time.Minute, Token: "s3cret-s3cret-s3cret"}
	r := newRig(t, storetest.Open(t), timer)
	due := r.now.Add(time.Hour)
	r.wait(3 * interval)
	s := r.scrape()
	s.want("timer_due_timestamp_seconds fleet=backup", 1, float64(due/1000))
	s.wantCount("timer_checked_in_timestamp_seconds", 0)
	s.wantCount("door_state", 0)
	s.wantNoText("s3cret")
}

func (s scraped) wantNoText(text string) {
	s.t.Helper()
	for series := range s.series {
		if strings.Contains(series, text) {
			s.t.Fatalf("%q is in %.500s", text, series)
		}
	}
}

func TestDoorsThatLookAlikeFailNoScrape(t *testing.T) {
	door := func(endpoint string) fleet.Door {
		return fleet.Door{Endpoint: endpoint, Host: "a", Name: "a.test", Protocol: fleet.HTTPS, Family: fleet.IPv4}
	}
	doors := []fleet.Door{
		door("https://a.test/"), door("https://a.test/s3cret"),
		door("https://a.test/?key=s3cret"), door("https://a.test/ #2"),
	}
	r := newRig(t, storetest.Open(t), pair("web"))
	find := func(*fleet.Fleet, string) *fleet.Findings { return ft.Findings(doors) }
	r.rounds(2, find)
	s := r.scrape()
	s.want("door_open region=aws", 4, 1)
	s.wantCount("door_duration_seconds region=aws stage=reply", 4)
	s.wantCount("series_cut reason=repeated", 0)
	s.wantNoText("s3cret")

	// A door's id leaves out its host, so these two are alike once their labels are cut to length.
	doors = []fleet.Door{door("https://a.test/"), door("https://a.test/")}
	long := "\"\\\n" + strings.Repeat("x", 400)
	doors[0].Host = long + "1"
	doors[1].Host = long + "2"
	r.rounds(2, find)
	s = r.scrape()
	s.want("door_open", 3, 1)
	s.wantCount("series_cut reason=repeated", 1)
	s.wantNoText(strings.Repeat("x", 300))
}

func TestEveryAggregatorGivesTheSameAnswer(t *testing.T) {
	pgtest.OnBoth(t, store.OpenSQLite, store.OpenPostgres, func(t *testing.T, open func() *store.Store) {
		r := newRig(t, open(), pair("web"))
		// A store of its own has none of the findings in its cache.
		other := open()
		r.join(other)
		for i := range 3 {
			r.addTenant(fmt.Sprint("tenant-", i), pair("web"))
		}
		compare := func() scraped {
			t.Helper()
			a := r.scrape()
			b := r.scrapeOf(r.aggregators[1], other)
			a.want("shards", 1, 32)
			for _, own := range []string{"ajar_leader", "ajar_reports_total"} {
				b.series[own] = a.series[own]
			}
			if !maps.Equal(a.series, b.series) {
				t.Fatalf("the aggregators differ at %v", r.now.Time())
			}
			return b
		}
		r.rounds(2, everywhere())
		r.rounds(1, everywhere(ft.Closed("b")))
		s := compare()
		s.want("door_open host=b", 4*24, 0)
		s.want("door_duration_seconds stage=tls", 4*24, 0.003)

		// The holder of a fleet's shard is the first to know that its next verdict is overdue.
		first := r.assignment(r.regions[0]).Fleets[0]
		r.wait(first.RoundAt(r.now).Next().End.Sub(r.now) + 100*time.Millisecond)
		if r.aggregators[0].Publisher.Page("").Fleets[0].Lapsed == r.aggregators[1].Publisher.Page("").Fleets[0].Lapsed {
			t.Fatal("the pages do not differ, so this is not that moment")
		}
		compare()
		r.wait(interval)
		compare().wantCount("door_open", 0)
	})
}

func TestTimesThatCannotBeReadAreSaidToBeMissing(t *testing.T) {
	r := newRig(t, storetest.Open(t), pair("web"))
	r.rounds(2, everywhere())
	closed := storetest.Open(t)
	closed.Close()
	s := r.scrapeOf(r.aggregators[0], closed)
	s.want("door_open", 48, 1)
	s.wantCount("door_duration_seconds", 0)
	s.want("series_cut reason=database", 1, 4*48)
}
