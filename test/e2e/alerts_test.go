package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"ajar/fleet"
	"ajar/test/rig"
)

func TestAlertsSurviveAFailingReceiverAndKills(t *testing.T) {
	t.Parallel()
	s := newSite(t, fleet.FleetDown)
	s.receiver.Answer(http.StatusServiceUnavailable)
	server := s.Serve()
	server.AwaitState("web", "up")
	s.target.Die()
	rig.Await(t, "a retry", func() bool { return len(s.receiver.Attempts()) >= 2 })
	server.Restart()
	awaitNextRound(t, server)
	s.target.Revive()
	awaitListed(t, s.Machine, "alert list", "fleet.up", "waiting")
	server.Kill()
	s.receiver.Answer(http.StatusOK)
	server.Restart()

	up := s.receiver.Await(fleet.FleetUp)
	attempts := slices.CompactFunc(s.receiver.Attempts(), func(a, b rig.Attempt) bool { return a.ID == b.ID })
	wantTypes(t, attempts, fleet.FleetDown, fleet.FleetUp)
	wantTypes(t, s.receiver.Alerted(), fleet.FleetDown, fleet.FleetUp)
	if down := attempts[0].Data; down.Fleet != "web" || down.Incident != up.Data.Incident || up.Data.DownSeconds < 3 {
		t.Errorf("the two do not tell of one outage:\n%+v\n%+v", down, up.Data)
	}
	wantNoText(t, server.Output(), s.receiver.Secret)
}

// refusedAlarm returns a site whose fleet.down was set aside, and whose receiver has been mended.
func refusedAlarm(t *testing.T) site {
	s := newSite(t, fleet.FleetDown)
	s.receiver.Answer(http.StatusUnprocessableEntity)
	s.target.Die()
	s.Serve()
	awaitListed(t, s.Machine, "alert list", "fleet.down", "set aside", "422")
	s.receiver.Answer(http.StatusOK)
	return s
}

func TestARefusedAlertIsSetAsideUntilRetried(t *testing.T) {
	t.Parallel()
	s := refusedAlarm(t)
	s.target.AwaitRequests(t, 4)
	wantTypes(t, s.receiver.Attempts(), fleet.FleetDown)
	wantExit(t, s.Run("alert", "retry"), 0, "1 alert")
	sent := s.receiver.Await(fleet.FleetDown)
	refused := s.receiver.Attempts()[0]
	if sent.ID != refused.ID {
		t.Errorf("the id changed from %s to %s", refused.ID, sent.ID)
	}
	awaitListed(t, s.Machine, "alert list", "fleet.down", "delivered")
}

func TestRetryNeverEndsOnAnAlarmThatIsOver(t *testing.T) {
	t.Parallel()
	s := refusedAlarm(t)
	s.target.Revive()
	awaitListed(t, s.Machine, "alert list", "fleet.up", "delivered")
	s.Must("alert", "retry")
	rig.Await(t, "the outbox to empty", func() bool { return !listsWaiting(s.Machine) })
	if attempts := s.receiver.Attempts(); attempts[len(attempts)-1].Type != fleet.FleetUp {
		t.Error("the last that the receiver heard is that the fleet is down")
	}
}

func TestAlertTestSaysHowEachDestinationAnswered(t *testing.T) {
	t.Parallel()
	s := newSite(t, fleet.FleetDown)
	wantExit(t, s.Run("alert", "test"), 0, "sent")
	wantTypes(t, s.receiver.Alerted(), fleet.AlertTest)
	s.receiver.Answer(http.StatusNotFound)
	wantExit(t, s.Run("alert", "test"), 1, "FAILED", "404")
}
