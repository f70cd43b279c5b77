package aggregator_test

import (
	"fmt"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/fleet/timeline"
	ft "ajar/test/fleettest"
)

func TestTurnedAwayProbersBookNoDowntimeAndHideNoDeadHost(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(2)
	r.rounds(6, ft.Set(fleet.DoorResult{Blindness: fleet.Challenged}), ft.Closed("a"))
	var types []string
	for _, event := range r.events() {
		types = append(types, string(event.Type))
		if event.Type == fleet.FleetUnknown {
			equal(t, "it says what to do", strings.Contains(fmt.Sprint(event.Data.Notes), "source addresses"), true)
		}
	}
	equal(t, "alarms", fmt.Sprint(types), "[host.down fleet.unknown]")
	equal(t, "downtime", r.uptime(timeline.Fleet).Down, 0)
}
