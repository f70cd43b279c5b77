package fleet_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
)

func TestEndpoints(t *testing.T) {
	f := &fleet.Fleet{Hosts: []fleet.Host{{Name: "a"}, {Name: "mx1"}}}
	for _, url := range []string{
		"https://{host}.Example.com", "https://user:secret@bücher.example:443/x#top", "tcp://[::1]:22",
		"mx:example.com.", "mx:example.com",
	} {
		f.Targets = append(f.Targets, fleet.Target{URL: url})
	}
	endpoints, err := f.Endpoints()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range endpoints {
		got = append(got, fmt.Sprint(e.ID, " | ", e.Host, " | ", e.Port))
	}
	want := []string{"https://a.example.com/ | a | 443", "https://mx1.example.com/ | mx1 | 443",
		"https://xn--bcher-kva.example/x | xn--bcher-kva.example | 443", "tcp://[::1]:22 | [::1]:22 | 22",
		"mx:example.com | example.com | 25", "mx:example.com #2 | example.com | 25"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for exchanger, host := range map[string]string{
		"a.example.com":    "a",
		"mx1.provider.net": "mx1.provider.net",
		"mx2.example.com":  "mx2.example.com",
	} {
		if got := f.ExchangerHost(endpoints, exchanger); got != host {
			t.Errorf("%s belongs to %s, want %s", exchanger, got, host)
		}
	}
}

func TestRoundsAreStaggeredSlots(t *testing.T) {
	const now = fleet.Instant(1_798_891_200_123)
	starts := map[fleet.Instant]bool{}
	for id := range fleet.ID(100) {
		revision := fleet.Revision{ID: id, Fleet: &fleet.Fleet{Interval: 30 * time.Second}}
		round := revision.RoundAt(now)
		if round.Start > now || round.End <= now || revision.RoundAt(round.End-1) != round ||
			revision.RoundAt(round.End) != round.Next() {
			t.Fatalf("fleet %d has the round %v", id, round)
		}
		starts[round.Start/1000] = true
	}
	if len(starts) < 25 {
		t.Errorf("100 fleets start in only %d different seconds", len(starts))
	}
}

func TestDestinationFilters(t *testing.T) {
	to := fleet.Destination{Fleets: []string{"web"}, Events: []string{"fleet.down", "region.*"}}
	for _, test := range []struct {
		kind  fleet.EventType
		fleet string
		want  bool
	}{
		{fleet.FleetDown, "web", true}, {fleet.FleetUp, "web", true}, {fleet.RegionSilent, "", true},
		{fleet.FleetDown, "mail", false}, {fleet.HostDown, "web", false},
	} {
		if got := to.Wants(fleet.Event{Type: test.kind, Data: fleet.EventData{Fleet: test.fleet}}); got != test.want {
			t.Errorf("%s of %q is wanted: %t", test.kind, test.fleet, got)
		}
	}
}

func TestLasting(t *testing.T) {
	for length, want := range map[time.Duration]string{
		0: "0 s", time.Millisecond: "1 s", 200 * time.Second: "3 min 20 s", time.Hour + time.Second: "1 h",
		50 * time.Hour: "2 d 2 h",
	} {
		if got := fleet.FormatDuration(length); got != want {
			t.Errorf("%s is %q, want %q", length, got, want)
		}
	}
}
