package view_test

import (
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/fixture"
	"ajar/web/view"
)

func TestAnIncidentThatNobodySawEndSaysSo(t *testing.T) {
	b := fixture.NewFleet(1, "web", "Web", fixture.Hosts("a")).Run(time.Hour, time.Minute,
		fixture.Closed(fixture.Everywhere, fleet.StageConnect))
	began := fixture.Now.Add(-time.Hour)
	incident := fleet.Incident{Fleet: 1, Start: began, End: began.Add(time.Minute), Ending: fleet.EndReplaced}
	const want = "It was still down after 1 min, when this check was removed or replaced."
	if got := view.NewIncident(fixture.Page(b), incident).Summary(); got != want {
		t.Errorf("it says %q, want %q", got, want)
	}
}
