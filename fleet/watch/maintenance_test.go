package watch_test

import (
	"testing"
	"time"
)

func TestMaintenance(t *testing.T) {
	runScenarios(t, time.Minute, []scenario{{
		name:      "an outage inside a window raises nothing",
		steps:     steps(window(0, 10), rounds(10, closed()), rounds(2)),
		incidents: lines(),
	}, {
		name:      "an outage that outlasts it is dated from its end",
		steps:     steps(window(0, 5), rounds(8, closed()), rounds(2)),
		events:    lines("7: fleet.down 5..", "9: fleet.up 5..8 down 180s"),
		incidents: lines("fleet 5..8"),
	}, {
		name:   "bad rounds on both sides add up",
		steps:  steps(window(2, 5), rounds(6, closed())),
		events: lines("5: fleet.down 0.."),
	}, {
		name:   "a good round clears inside it too",
		steps:  steps(window(3, 10), rounds(3, closed()), rounds(2)),
		events: lines("2: fleet.down 0..", "4: fleet.up 0..3 down 180s"),
	}, {
		name:   "it ends no alarm, and its time is not downtime",
		steps:  steps(window(3, 6), rounds(6, closed()), rounds(2)),
		events: lines("2: fleet.down 0..", "7: fleet.up 0..6 down 180s"),
	}, {
		name:   "a bad round inside it breaks a row of good ones",
		steps:  steps(window(4, 5), rounds(3, closed()), rounds(1), rounds(1, closed()), rounds(2)),
		events: lines("2: fleet.down 0..", "6: fleet.up 0..5 down 180s"),
	}, {
		name:      "a host's window excuses that host",
		steps:     steps(hosts("a", "b"), window(0, 10, "a"), rounds(10, closed("a"))),
		incidents: lines(),
	}, {
		name:   "a host's window excuses no other host",
		steps:  steps(hosts("a", "b", "c", "d"), window(0, 10, "a"), rounds(3, closed("a"), closed("b"))),
		events: lines("2: host.down host:b 0.."),
	}, {
		name:   "a host's window does not excuse the fleet",
		steps:  steps(window(0, 10, "a", "b", "c"), rounds(3, closed()), rounds(2)),
		events: lines("2: fleet.down 0..", "4: fleet.up 0..3 down 180s"),
	}, {
		name:   "a host's window does not excuse a path",
		steps:  steps(window(0, 10, "a"), rounds(3, closed("IPv6"))),
		events: lines("2: path.down family:IPv6 0.."),
	}, {
		name:  "a fleet's window excuses a lockout",
		steps: steps(window(0, 10), split(10, views{"aws": outage, "gcp": fine, "ovh": fine})),
	}, {
		name:      "the rest of a round after it is not held against a fleet that is then open",
		steps:     steps(thresholds(1, 1), window(0, 0.5), rounds(1, closed()), rounds(2)),
		incidents: lines(),
	}, {
		name:   "and is downtime if the fleet is still shut",
		steps:  steps(window(0, 0.5), rounds(3, closed()), rounds(2)),
		events: lines("2: fleet.down 0.5..", "4: fleet.up 0.5..3 down 150s"),
	}, {
		name:   "or was already failing in the round before",
		steps:  steps(window(2, 2.5), rounds(3, closed()), rounds(2)),
		events: lines("2: fleet.down 0..", "4: fleet.up 0..3 down 150s"),
	}, {
		name:  "but not if it was failing only before a long window",
		steps: steps(window(2, 4.5), rounds(5, closed()), rounds(2)),
	}, {
		name:  "nor if it was open in the round before",
		steps: steps(window(3, 3.5), rounds(2, closed()), rounds(1), rounds(1, closed()), rounds(2)),
	}, {
		name:   "doors in a host's window add no path to another host's outage",
		steps:  steps(hosts("a", "b"), window(0, 10, "a"), rounds(3, closed("b"), closed("a", "IPv6"))),
		events: lines("2: fleet.at_risk 0..", "2: host.down host:b 0.."),
	}, {
		name: "a short window in every round hides no dead fleet",
		steps: steps(
			window(0, 0.25), window(1, 1.25), window(2, 2.25), window(3, 3.25), rounds(3, closed()), rounds(2),
		),
		events: lines("2: fleet.down 0.25..", "4: fleet.up 0.25..3 down 135s"),
	}, {
		name:   "a window that starts after the probe does not excuse the round",
		steps:  steps(thresholds(1, 1), window(0.5, 5), rounds(1, closed()), rounds(1)),
		events: lines("0: fleet.down 0..", "1: fleet.up 0..1 down 30s"),
	}, {
		name:   "ending it early counts from then, once the next round bears that out",
		steps:  steps(thresholds(2, 1), window(0, 10), rounds(2, closed()), endWindows(1.5), rounds(1, closed())),
		events: lines("2: fleet.down 1.5.."),
	}, {
		name:  "ending it early raises nothing if the next round is good",
		steps: steps(thresholds(1, 1), window(0, 10), rounds(2, closed()), endWindows(1.5), rounds(2)),
	}, {
		name: "ending it earlier in a round moves the start of the outage",
		steps: steps(
			thresholds(2, 1), window(0, 0.75), rounds(1, closed()), endWindows(0.25), rounds(1, closed()),
		),
		events: lines("1: fleet.down 0.25.."),
	}, {
		name: "ending the second window of a round keeps the start of the outage",
		steps: steps(
			thresholds(2, 1), window(0, 0.25), window(0.5, 10), rounds(1, closed()), endWindows(0.75),
			rounds(1, closed()),
		),
		events: lines("1: fleet.down 0.25.."),
	}, {
		name:  "ending it early does not count a round twice",
		steps: steps(window(1.5, 10), rounds(2, closed()), endWindows(1.75), rounds(2)),
	}, {
		name: "ending it early counts a lockout from then too",
		steps: steps(
			thresholds(2, 1), window(0, 10), split(1, views{"aws": outage, "gcp": fine}), endWindows(0.5),
			split(1, views{"aws": outage, "gcp": fine}),
		),
		events: lines("1: fleet.partial 0.5.."),
	}})
}
