package aggregator_test

import (
	"fmt"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
	ft "ajar/test/fleettest"
)

// rename gives the file's first fleet another name.
func (r *rig) rename(to string) {
	r.edit(func() {
		f := new(*r.config.Fleets[0])
		r.config.RenamedFrom = map[string]string{to: f.Name}
		f.Name = to
		r.config.Fleets[0] = f
	})
}

func TestARenameKeepsTheOutageAndItsFigures(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(4)
	r.rounds(3, ft.Closed())
	r.expect("fleet.down")
	inFlight := r.report(r.current(), r.sees(ft.Closed()))
	r.rename("three")
	r.upload(0, inFlight)
	r.toNextRound()
	r.restart()
	r.rounds(2, ft.Closed())
	r.expect("")
	r.rounds(2)
	up := r.expect("fleet.up")[0].Data
	equal(t, "the recovery", fmt.Sprint(up.Fleet, " ", up.RaisedAs, " ", up.DownSeconds), "three trio 12")
	equal(t, "the incident", fmt.Sprint(len(r.incidents()), r.incidents()[0].ID), fmt.Sprint(1, up.Incident))
	equal(t, "uptime", r.uptime(timeline.Fleet).String(), "50%")
	equal(t, "it answers to its old name", r.shown().AnswersTo("trio"), true)
}

func TestARenamedTimerKeepsItsDeadlineAndItsHost(t *testing.T) {
	t.Parallel()
	r := timerRig(t, everyMinute)
	r.checkIn()
	r.wait(time.Minute)
	r.rename("dump")
	r.wait(10 * time.Second)
	r.expect("fleet.down")
	r.checkIn()
	r.expect("fleet.up")
	host := r.shown().Verdict.Hosts[0].Name
	equal(t, "the host's figure", r.uptime(timeline.Host(host)), r.uptime(timeline.Fleet))
	equal(t, "its public name", r.shown().PublicName(host), "dump")
	equal(t, "its state", r.shown().State, fleet.Up)
}

func TestRenamedFromMendsARenameThatWasMadeWithoutIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed())
	r.rounds(2)
	r.edit(func() { r.config.Fleets[0] = ft.Fleet("three", interval, "a", "b", "c") })
	r.rounds(2)
	r.rounds(3, ft.Closed())
	r.expect("fleet.down fleet.up fleet.down")
	for range 2 {
		r.edit(func() { r.config.RenamedFrom = map[string]string{"three": "trio"} })
		r.restart()
		uptime := r.uptime(timeline.Fleet)
		equal(t, "its downtime and unknown time", fmt.Sprint(uptime.Down, uptime.Unknown), "12s 0s")
		ofFleet := func(i fleet.Incident) bool { return i.Fleet == r.shown().ID }
		equal(t, "its incidents", len(xslices.Filter(r.incidents(), ofFleet)), 2)
		equal(t, "it answers to the old name", r.shown().AnswersTo("trio"), true)
	}
	equal(t, "its evidence", len(must(r.db.Evidence(t.Context(), r.shown().ID, 0, r.now))), 4)
	r.rounds(2)
	equal(t, "the name of the alarm", r.expect("fleet.up")[0].Data.AlarmFleet(), "three")
}
