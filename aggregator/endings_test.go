package aggregator_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// everyAlarm leaves a standing alarm of each kind that a fleet can have at once.
func everyAlarm(t *testing.T) *rig {
	f := trio()
	f.SLO = 99.998
	r := newRig(t, 2, f, ft.Fleet("other", time.Hour, "a"))
	expiring := r.sees(ft.Closed("a"), ft.Closed("b"), ft.Closed("c", "smtp", "IPv6", "beta"))
	expiring.Certificates = []fleet.Certificate{
		{Fingerprint: "leaf", Names: []string{"c.test"}, NotBefore: r.now.Add(-80 * fleet.Day),
			NotAfter: r.now.Add(5 * fleet.Day)},
	}
	expiring.Doors[16].Certificates = []int{0}
	r.roundsOf(3, expiring)
	r.expect("cert.expiring fleet.at_risk host.down door.closed")
	r.rounds(4, ft.Closed())
	r.rounds(4, ft.Blind())
	r.expect("fleet.down budget.burning fleet.unknown")
	return r
}

func TestEveryAlarmEndsWhenAFleetIsNoLongerWatched(t *testing.T) {
	t.Parallel()
	timer := &fleet.Fleet{
		Name:      "trio",
		Title:     "trio",
		Timer:     &everyMinute,
		Interval:  interval,
		Need:      1,
		DownAfter: 1,
		UpAfter:   1,
	}
	tests := []struct {
		name   string
		become []*fleet.Fleet
		ending fleet.Ending
		why    string
	}{
		{"removed", nil, fleet.EndRemoved, "was removed"},
		{"replaced by another", []*fleet.Fleet{ft.Fleet("three", time.Hour, "a")}, fleet.EndRemoved, "was removed"},
		{"paused", []*fleet.Fleet{paused(trio(), true)}, fleet.EndPaused, "was paused"},
		{"turned into a timer", []*fleet.Fleet{timer}, fleet.EndReplaced, "to a timer"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := everyAlarm(t)
			r.edit(func() { r.config.Fleets = append(r.config.Fleets[1:], test.become...) })
			for _, event := range r.expect("door.open fleet.redundant fleet.up host.up cert.renewed budget.steady fleet.seen") {
				equal(t, "the ending of "+string(event.Type), event.Data.Ending, test.ending)
				equal(t, "it says why", strings.Contains(event.Data.Summary, test.why), true)
			}
			equal(t, "alarms and their ends", checkNothingTwice(r.events()), nil)
			for _, incident := range must(r.db.Incidents(t.Context(), store.Operator)) {
				equal(t, "an incident's end", fmt.Sprint(incident.End, incident.Ending), fmt.Sprint(r.now, test.ending))
			}
			r.restart()
			r.wait(30 * time.Second)
			r.expect("")
		})
	}
}

func TestLateReportsDoNotReopenARemovedFleetsIncident(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio(), ft.Fleet("other", time.Hour, "a"))
	both := r.config.Fleets
	r.rounds(3, ft.Closed())
	r.edit(func() { r.config.Fleets = both[1:] })
	removed := r.now
	r.wait(10 * interval)
	r.edit(func() { r.config.Fleets = both })
	r.upload(0, r.gap(r.sees(), r.sees(), r.sees(), r.sees())...)
	r.rounds(3)
	r.expect("fleet.down fleet.up")
	equal(t, "the incident's end", r.incidents()[0].End, removed)
}

func TestRevokingALockedOutRegionEndsItsAlarms(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, trio())
	r.roundsOf(3, r.sees(ft.Closed()), r.sees())
	r.away[0] = true
	r.rounds(7)
	r.expect("fleet.partial region.silent")
	equal(t, "revoking it", r.db.RevokeRegion(t.Context(), store.Operator, "aws", r.now), nil)
	r.step()
	for _, event := range r.expect("region.back fleet.reachable") {
		equal(t, "the ending of "+string(event.Type), event.Data.Ending, fleet.EndRevoked)
	}
	r.rounds(3)
	r.expect("")
}

// alone plays rounds in which only the first region gets through, and finds those faults. It
// returns a function that delivers what the other two found meanwhile.
func (r *rig) alone(count int, truth *fleet.Findings, faults ...ft.Fault) (deliver func()) {
	var spool []fleet.Report
	for range count {
		spool = append(spool, r.report(r.current(), truth))
		r.upload(0, r.report(r.current(), r.sees(faults...)))
		r.toNextRound()
	}
	r.toNextRound()
	return func() {
		r.upload(1, spool...)
		r.upload(2, spool...)
		r.step()
		r.step()
	}
}

// outageEvents is expect for the events that announce, end and correct outages.
func (r *rig) outageEvents(types string) []fleet.Event {
	r.t.Helper()
	var got []string
	events := slices.DeleteFunc(r.events(), func(e fleet.Event) bool {
		return !strings.HasSuffix(string(e.Type), "down") && !strings.HasSuffix(string(e.Type), "up")
	})
	for _, event := range events {
		got = append(got, string(event.Type))
	}
	equal(r.t, "the outage's events", strings.Join(got, " "), types)
	return events
}

func TestAnOutageThatNeverHappenedIsWithdrawn(t *testing.T) {
	t.Parallel()
	for kind, hosts := range map[string][]string{"fleet": nil, "host": {"a"}} {
		t.Run("while the alarm of a "+kind+" stands", func(t *testing.T) {
			r := newRig(t, 3, trio())
			r.rounds(2)
			r.alone(4, r.sees(), ft.Closed(hosts...))()
			up := r.outageEvents(kind + ".down " + kind + ".up")[1].Data
			equal(t, "its ending", fmt.Sprint(up.Ending, " ", up.Incident), "withdrawn "+r.incidents()[0].ID)
			equal(t, "the incident", fmt.Sprint(r.incidents()[0].Ongoing(), " ", r.incidents()[0].Ending),
				"false withdrawn")
			r.rounds(3)
			r.outageEvents(kind + ".down " + kind + ".up")
		})
		t.Run("after a "+kind+" has recovered", func(t *testing.T) {
			r := newRig(t, 3, trio())
			r.rounds(2)
			deliver := r.alone(4, r.sees(), ft.Closed(hosts...))
			r.rounds(3)
			for range 2 { // the second time, every receipt was lost
				deliver()
				r.restart()
				r.rounds(1)
			}
			correction := r.outageEvents(fmt.Sprintf("%[1]s.down %[1]s.up %[1]s.was_up", kind))[2].Data
			equal(t, "the incident that it corrects", correction.Incident, r.incidents()[0].ID)
			equal(t, "the incident's ending", r.incidents()[0].Ending, fleet.EndWithdrawn)
		})
	}
}

func TestARecoveryAheadOfTheReviewIsAWithdrawalToo(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	var spool []fleet.Report
	for range 3 {
		spool = append(spool, r.report(r.current(), r.sees()))
		r.rounds(1, ft.Closed())
	}
	// A region that still has more in its spool holds the review back.
	must(r.db.AddRegion(t.Context(), 0, "gcp", r.now))
	must(r.db.AddRegion(t.Context(), 0, "hetzner", r.now))
	r.regions = must(r.db.Regions(t.Context()))
	r.now = r.current().End
	r.upload(1, spool...)
	r.upload(2, spool...)
	r.a.Ingester.NoteCall(t.Context(), r.regions[2], wire.Caller{Backlog: 500}, netip.Addr{})
	r.step()
	for range 2 {
		for region := range r.regions {
			r.upload(region, r.report(r.current(), r.sees()))
		}
		r.a.Ingester.NoteCall(t.Context(), r.regions[2], wire.Caller{Backlog: 500}, netip.Addr{})
		r.outageEvents("fleet.down")
		r.step()
		r.now = r.current().End
	}
	r.rounds(3)
	equal(t, "the ending", r.outageEvents("fleet.down fleet.up")[1].Data.Ending, fleet.EndWithdrawn)
}

func TestLateReportsShortenAnIncidentThatIsStillOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	deliver := r.alone(4, r.sees(), ft.Closed())
	began := r.now
	r.rounds(3, ft.Closed())
	deliver()
	equal(t, "the incident's start", r.incidents()[0].Start, began)
	r.rounds(2)
	equal(t, "seconds down", r.outageEvents("fleet.down fleet.up")[1].Data.DownSeconds, 6)
}

func TestLateReportsThatJoinTwoIncidentsLeaveNoOverlap(t *testing.T) {
	t.Parallel()
	for _, second := range []string{"over", "open"} {
		t.Run("the second is "+second, func(t *testing.T) {
			f := trio()
			f.FlapWindow = time.Second
			r := newRig(t, 3, f)
			began := r.now
			r.rounds(3, ft.Closed())
			deliver := r.alone(3, r.sees(ft.Closed()))
			resumed := r.now
			r.rounds(3, ft.Closed())
			if second == "over" {
				r.rounds(2)
			}
			deliver()
			equal(t, "the first ends where the second begins", r.incidents()[1].End, resumed)
			r.rounds(3)
			later := r.incidents()[0]
			earlier := r.incidents()[1]
			equal(t, "their times", [3]fleet.Instant{earlier.Start, earlier.End, later.Start},
				[3]fleet.Instant{began, resumed, resumed})
			r.outageEvents("fleet.down fleet.up fleet.down fleet.up")
			equal(t, "downtime", r.uptime(timeline.Fleet).Down, 9*interval)
		})
	}
}

func TestAnAlarmDoesNotReachBackIntoAPastIncident(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	r.rounds(1, ft.Closed())
	up := r.sees()
	down := r.sees(ft.Closed())
	spool := r.gap(down, down, down, up, up, up, up, up)
	r.upload(0, spool[2:]...)
	r.step()
	r.step()
	r.expect("fleet.was_down")
	again := r.now
	r.rounds(3, ft.Closed())
	equal(t, "since", fleet.At(r.expect("fleet.down")[0].Data.Since), again)
}
