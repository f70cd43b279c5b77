package fleet_test

import (
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
)

func TestALateAlarmNamesOnlyWhatStillStands(t *testing.T) {
	whole := fleet.Event{Type: fleet.HostDown, Data: fleet.EventData{
		Subjects: []string{"host:a", "host:b"}, Hosts: []string{"a", "b"},
		Doors: []fleet.DoorStatus{{Host: "a"}, {Host: "b"}},
	}}
	got := whole.Only([]string{"host:b"}).Data
	if !slices.Equal(got.Hosts, []string{"b"}) || !slices.Equal(got.Doors, []fleet.DoorStatus{{Host: "b"}}) ||
		!strings.HasSuffix(got.Notes[0], "for host b.") {
		t.Errorf("got %+v", got)
	}
	same := whole.Only(whole.Data.Subjects).Data
	if len(same.Notes) > 0 || !slices.Equal(same.Hosts, []string{"a", "b"}) {
		t.Errorf("with every subject, got %+v", same)
	}
}
