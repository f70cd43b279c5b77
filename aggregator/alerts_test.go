package aggregator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/manage"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestAnOutageOpensAndClosesOneIncident(t *testing.T) {
	t.Parallel()
	for regions := 1; regions <= 3; regions++ {
		t.Run(fleet.Count(regions, "region"), func(t *testing.T) {
			r := newRig(t, regions, trio())
			r.rounds(2)
			began := r.now
			r.rounds(2, ft.Closed())
			r.expect("")
			r.rounds(1, ft.Closed(), ft.Blind("smtp", "IPv6"))
			down := r.expect("fleet.down")[0].Data
			equal(t, "since", fleet.At(down.Since), began)
			equal(t, "witnesses, closed and untested doors",
				fmt.Sprint(len(down.Witnesses), len(down.Doors), len(down.Untested)), fmt.Sprint(regions, 18, 6))

			r.restart()
			r.rounds(3, ft.Closed())
			r.rounds(3, ft.Blind())
			r.rounds(1, ft.Closed())
			ended := r.now
			r.rounds(1)
			r.restart()
			r.rounds(1)
			var ups []fleet.Event
			for _, event := range r.events()[1:] {
				if event.Type != fleet.FleetUnknown && event.Type != fleet.FleetSeen {
					ups = append(ups, event)
				}
			}
			equal(t, "further alerts", len(ups), 1)
			equal(t, "the recovery", fmt.Sprint(ups[0].Type, " ", ups[0].Data.DownSeconds, " ", ups[0].Data.Incident),
				"fleet.up 14 "+down.Incident)
			equal(t, "incidents", len(r.incidents()), 1)
			equal(t, "the incident's times", fleet.Round{Start: r.incidents()[0].Start, End: r.incidents()[0].End},
				fleet.Round{Start: began, End: ended})
		})
	}
}

func TestADipLowersTheFigureWithoutAnAlert(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(5)
	r.rounds(1, ft.Closed())
	r.rounds(4)
	r.expect("")
	equal(t, "uptime", r.uptime(timeline.Fleet).String(), "90%")
	equal(t, "incidents", len(r.incidents()), 0)
	evidence := must(r.db.Evidence(t.Context(), 1, 0, r.now))
	equal(t, "changes with evidence", len(evidence), 3)
	equal(t, "the dip's evidence", evidence[1].Doors[0].Detail, "it refused the connection")
}

func TestFlappingAlertsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	for range 20 {
		r.rounds(2, ft.Closed())
		r.rounds(1)
	}
	r.expect("fleet.down")
}

func TestTheWidestEventStandsForThoseItCauses(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name           string
		faults         []ft.Fault
		alarms, ends   string
		firstSubjects  string
		secondSubjects string
	}{
		{"a provider goes dark", []ft.Fault{ft.Dark("beta")}, "path.down", "path.up", "provider:beta", ""},
		{"HTTPS closes while mail greets", []ft.Fault{ft.Closed("https")}, "path.down", "path.up",
			"protocol:https", ""},
		{"a family closes", []ft.Fault{ft.Closed("IPv6")}, "path.down", "path.up", "family:IPv6", ""},
		{"a host dies", []ft.Fault{ft.Closed("b")}, "host.down", "host.up", "host:b", ""},
		{"two hosts die", []ft.Fault{ft.Closed("a"), ft.Closed("b")}, "fleet.at_risk host.down",
			"fleet.redundant host.up", "fleet", "host:a host:b"},
		{"a provider and a host", []ft.Fault{ft.Closed("a"), ft.Dark("beta")}, "path.down host.down", "path.up host.up",
			"provider:beta", "host:a"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, 2, trio())
			r.rounds(6, test.faults...)
			events := r.expect(test.alarms)
			for i, want := range []string{test.firstSubjects, test.secondSubjects}[:len(events)] {
				equal(t, "subjects", strings.Join(events[i].Data.Subjects, " "), want)
			}
			equal(t, "uptime", r.uptime(timeline.Fleet).String(), "100%")
			r.rounds(2)
			r.expect(test.ends)
		})
	}
}

func TestDeadHTTPSShowsInItsOwnFigure(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3)
	r.rounds(1, ft.Closed("https"))
	equal(t, "HTTPS, mail and fleet", fmt.Sprint(r.uptime(timeline.Protocol(fleet.HTTPS)),
		r.uptime(timeline.Protocol(fleet.SMTP)), r.shown().State), "75% 100% degraded")
}

func TestAFailureThatSpreadsIsOneAlert(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(1, ft.Closed("a", "beta"))
	r.rounds(5, ft.Dark("beta"))
	r.expect("path.down")
}

func TestANarrowerAlarmFiresLaterIfStillTrue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed())
	r.expect("fleet.down")
	r.rounds(2, ft.Closed("c"))
	r.expect("fleet.up host.down")
	r.rounds(2, ft.Closed("c", "smtp", "IPv6"))
	equal(t, "doors in one alert", len(r.expect("host.up door.closed")[1].Data.Doors), 2)
	r.rounds(2)
	r.expect("door.open")
}

func TestARegionThatIsLockedOut(t *testing.T) {
	t.Parallel()
	for regions := 2; regions <= 3; regions++ {
		r := newRig(t, regions, trio())
		r.roundsOf(5, r.sees(ft.Closed()), r.sees())
		equal(t, "witnesses", fleet.List(r.expect("fleet.partial")[0].Data.Witnesses), "aws")
		equal(t, "state and uptime", fmt.Sprint(r.shown().State, r.uptime(timeline.Fleet)), "degraded 100%")
		r.rounds(2)
		r.expect("fleet.reachable")
	}
}

func TestALockedOutRegionsSilenceIsNoRecovery(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.roundsOf(3, r.sees(ft.Closed()), r.sees())
	r.roundsOf(4, r.sees(ft.Blind()), r.sees())
	r.expect("fleet.partial")
	r.away[0] = true
	equal(t, "revoking it", r.db.RevokeRegion(t.Context(), store.Operator, "aws", r.now), nil)
	r.rounds(2)
	r.expect("fleet.reachable")
}

func TestAStandbyMayBeShut(t *testing.T) {
	t.Parallel()
	f := trio()
	f.Hosts[2].Standby = true
	r := newRig(t, 1, f)
	r.rounds(5, ft.Closed("c"))
	r.expect("")
	equal(t, "state", r.shown().State, fleet.Up)
}

func TestAnAlarmEndsWhenItsHostLeaves(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed("c"))
	r.expect("host.down")
	r.edit(func() { r.config.Fleets = []*fleet.Fleet{ft.Fleet("trio", interval, "a", "b")} })
	r.rounds(2)
	equal(t, "summary", r.expect("host.up")[0].Data.Summary, "trio no longer has c.")
	equal(t, "the host's incident is open", r.incidents()[0].Ongoing(), false)
}

func TestAnAlarmEndsWhenItsHostBecomesAStandby(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(4, ft.Closed("c"))
	r.expect("host.down")
	r.edit(func() { r.config.Fleets[0].Hosts[2].Standby = true })
	r.rounds(4, ft.Closed("c"))
	equal(t, "summary", r.expect("host.up")[0].Data.Summary, r.config.Fleets[0].Title+" no longer counts on c.")
	equal(t, "the incident is open", r.incidents()[0].Ongoing(), false)
}

func TestRemovingAFleetKeepsItsHistory(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio(), ft.Fleet("other", time.Hour, "a"))
	both := r.config.Fleets
	r.rounds(4, ft.Closed())
	r.expect("fleet.down")
	r.edit(func() { r.config.Fleets = both[1:] })
	r.wait(time.Minute)
	r.expect("fleet.up")
	r.edit(func() { r.config.Fleets = both })
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 4*interval)
	equal(t, "the incident is open", r.incidents()[0].Ongoing(), false)
}

func TestAnAlertSaysWhenItRestsOnMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Set(fleet.DoorResult{State: fleet.Closed, Stage: fleet.StageConnect, Remembered: true}, "smtp"))
	data := r.expect("path.down")[0].Data
	equal(t, "it rests on memory, in data and words",
		data.RestsOnMemory && strings.Contains(strings.Join(data.Notes, " "), "earlier round"), true)
}

func (r *rig) caller() manage.Caller {
	service := &manage.Service{Store: r.db, Now: func() time.Time { return r.now.Time() }}
	return service.As(store.Operator, "operator", store.Owner)
}

func TestMaintenanceInsideAnOutage(t *testing.T) {
	t.Parallel()
	for after, want := range map[string]string{"up": "fleet.up", "down": ""} {
		t.Run(after, func(t *testing.T) {
			r := newRig(t, 1, trio())
			r.rounds(3, ft.Closed())
			r.expect("fleet.down")
			must(r.caller().StartMaintenance(t.Context(), manage.MaintenanceScope{}, "", 6*interval))
			for range 3 { // never two good rounds in a row
				r.rounds(1)
				r.rounds(1, ft.Closed())
			}
			r.expect("")
			equal(t, "time set apart", r.uptime(timeline.Fleet).Maintenance, 6*interval)
			if after == "up" {
				r.rounds(4)
			} else {
				r.rounds(4, ft.Closed())
			}
			r.expect(want)
		})
	}
}

func TestADeployPagesNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, ft.Fleet("pair", interval, "a", "b"))
	scope := manage.MaintenanceScope{Hosts: []string{"a"}}
	must(r.caller().StartMaintenance(t.Context(), scope, "Deploy", time.Hour))
	r.rounds(6, ft.Closed("a"))
	r.expect("")
	equal(t, "the host's downtime", r.uptime(timeline.Host("a")).Down, 0)
	equal(t, "the window shown", r.shown().Maintenance[0].Title, "Deploy")

	r.rounds(3, ft.Closed())
	r.expect("fleet.down")
	must(r.caller().EndMaintenance(t.Context(), scope))
	r.rounds(3, ft.Closed("a"))
	r.expect("fleet.up fleet.at_risk host.down")
}

func TestPlannedMaintenanceIsAnnouncedAndMutes(t *testing.T) {
	t.Parallel()
	f := trio()
	// 12:01 UTC
	f.Maintenance = []fleet.Maintenance{{Cron: "1 13 * * *", Zone: "Europe/Berlin", Duration: 20 * time.Second}}
	r := newRig(t, 1, f)
	r.rounds(1)
	window := r.shown().Maintenance[0]
	equal(t, "the next window", window.Start.Time().Format(time.TimeOnly), "12:01:00")
	for r.now < window.Start {
		r.rounds(1)
	}
	r.rounds(10, ft.Closed())
	r.rounds(2)
	r.expect("")
	equal(t, "uptime", r.uptime(timeline.Fleet).String(), "100%")
}

func TestTheBudgetBurns(t *testing.T) {
	t.Parallel()
	f := trio()
	f.SLO = 99.998 // 52 s in 30 days
	r := newRig(t, 1, f)
	for range 2 {
		r.rounds(1, ft.Closed())
		r.rounds(2)
	}
	r.expect("")
	r.rounds(1, ft.Closed())
	r.rounds(2)
	equal(t, "seconds down", r.expect("budget.burning")[0].Data.DownSeconds, 6)
	r.skip(fleet.Day)
	r.rounds(1)
	r.expect("budget.steady")
}

// skip stops the whole installation for a while.
func (r *rig) skip(length time.Duration) {
	r.now = r.now.Add(length)
	r.restart()
}
