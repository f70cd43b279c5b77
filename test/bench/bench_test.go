package main

import (
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/test/rig"
)

// Rates are reports times doors, so a shape with fewer doors than it claims would flatter them.
func TestShapesHaveTheDoorsThatTheyClaim(t *testing.T) {
	s := &site{run: &run{}, machine: rig.NewMachine(t)}
	for _, kind := range []shape{
		oneDoor, twentyDoors, fortyDoors, manyHosts(30), nearby(&rig.Target{URL: "http://127.0.0.1:1"}, 40),
	} {
		fleets := s.parse(fleetFile, kind.file(2, time.Minute)).Fleets
		for c, want := range map[condition]fleet.State{well: fleet.Up, allDown: fleet.Down} {
			encoded := wire.EncodeFindings(kind.findings(fleets[0], c))
			findings, err := wire.DecodeFindings(encoded)
			rig.Check(t, err)
			got := fleet.Judge(fleets[0], []fleet.Report{{Revision: 1, Findings: findings}}).State
			if len(findings.Doors) != kind.doors || got != want {
				t.Errorf("%s: got %d doors and %s, want %d and %s", kind.spec, len(findings.Doors), got,
					kind.doors, want)
			}
			if string(encoded) == string(wire.EncodeFindings(kind.findings(fleets[1], c))) {
				t.Errorf("%s: two fleets share their findings, which caches would make the most of", kind.spec)
			}
		}
	}
}

func TestAPercentileNeverHidesTheWorstOfAFewSamples(t *testing.T) {
	samples := []time.Duration{3, 900, 1, 2}
	median := percentile(samples, 50)
	p99 := percentile(samples, 99)
	if median != 2 || p99 != 900 {
		t.Errorf("got a median of %d and a p99 of %d, want 2 and 900", median, p99)
	}
}
