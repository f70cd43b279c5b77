package alert

import (
	"testing"

	"ajar/fleet"
)

func TestAnEndThatIsNoRecoveryIsNotMarkedAsOne(t *testing.T) {
	tests := []struct {
		kind   fleet.EventType
		ending fleet.Ending
		want   severity
	}{
		{fleet.FleetUp, "", recovered},
		{fleet.FleetUp, fleet.EndRemoved, ended},
		{fleet.RegionBack, fleet.EndRevoked, ended},
		{fleet.FleetUp, fleet.EndWithdrawn, correction},
		{fleet.FleetWasUp, fleet.EndWithdrawn, correction},
	}
	for _, test := range tests {
		event := fleet.Event{Type: test.kind, Data: fleet.EventData{Ending: test.ending}}
		if got := messageOf(event).severity; got != test.want {
			t.Errorf("%s %s is marked %s, want %s", test.kind, test.ending, got, test.want)
		}
		filtered := fleet.Destination{Events: []string{"fleet.down", "region.silent"}}
		if !filtered.Wants(event) {
			t.Errorf("whoever asked for the alarm does not get %s", test.kind)
		}
	}
}
