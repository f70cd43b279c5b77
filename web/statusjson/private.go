package statusjson

import (
	"time"

	"ajar/fleet"
)

// Check is one round of one fleet, probed from this machine.
type Check struct {
	Fleet   *fleet.Fleet
	Verdict *fleet.Verdict
	Timings map[fleet.Door]fleet.Timing
}

type privatePage struct {
	At     time.Time      `json:"at"`
	Fleets []privateFleet `json:"fleets"`
}

type privateFleet struct {
	summary
	CannotSee []blindSpot `json:"cannot_see"`
	dated
}

// evidence is what only the owner may see of a door.
type evidence struct {
	Detail    string   `json:"detail,omitempty"`
	Target    string   `json:"target"`
	Addresses []string `json:"addresses"`
	Timings   timings  `json:"timings_ms"`
}

// timings are in milliseconds. A stage not reached is zero.
type timings struct {
	DNS     float64 `json:"dns"`
	Connect float64 `json:"connect"`
	TLS     float64 `json:"tls"`
	Reply   float64 `json:"reply"`
	Total   float64 `json:"total"`
}

// Private is the owner's form, for `ajar check --json`. It ends with a newline.
func Private(checks []Check, now fleet.Instant) []byte {
	fleets := each(checks, func(c Check) privateFleet { return newPrivateFleet(c, now) })
	return append(encode(privatePage{At: now.Time(), Fleets: fleets}), '\n')
}

func newPrivateFleet(c Check, now fleet.Instant) privateFleet {
	v := c.Verdict
	f := privateFleet{summary: newSummary(c.Fleet, v, now, asIs), CannotSee: []blindSpot{}, dated: newDated(c.Fleet, v, now, asIs)}
	for _, region := range v.Regions {
		f.CannotSee = append(f.CannotSee, blindSpots(v, region.Name)...)
	}
	for i, d := range v.Doors {
		t := c.Timings[d.Door]
		f.Doors[i].evidence = &evidence{
			Detail: d.Detail, Target: d.Door.Endpoint, Addresses: each(d.Addresses, asIs),
			Timings: timings{DNS: millis(t.DNS), Connect: millis(t.Connect), TLS: millis(t.TLS), Reply: millis(t.Reply), Total: millis(t.Total())},
		}
	}
	return f
}

func asIs(name string) string { return name }

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
