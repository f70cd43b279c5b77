package judge

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
)

// addLatency adds each region's median door to the step of the latency chart that holds an instant.
func (d *draft) addLatency(at fleet.Instant, reports []fleet.Report) {
	step := &d.standing.Latency
	if next := snapshot.NewLatencySums(at); next.Start != step.Start {
		if len(step.Regions) > 0 {
			if d.latency == nil {
				d.latency = d.before.Latency
			}
			d.latency = d.latency.With(*step)
		}
		*step = next
	}
	for _, voter := range reports {
		median, measured := medianDoor(voter.Findings, voter.Timings)
		if !measured {
			continue
		}
		place := slices.IndexFunc(step.Regions, func(s snapshot.LatencySum) bool { return s.Region == voter.Region })
		if place < 0 {
			place = len(step.Regions)
			step.Regions = append(step.Regions, snapshot.LatencySum{Region: voter.Region})
		}
		step.Regions[place].Sum += median
		step.Regions[place].Rounds++
	}
}

// medianDoor is the middle time of a report's open doors. Mail servers pause on purpose,
// so their doors count only when there are no others.
func medianDoor(findings *fleet.Findings, timings []fleet.Timing) (time.Duration, bool) {
	times := make([]time.Duration, 0, 64) // for most fleets it then stays on the stack
	var mail []time.Duration
	for i := range findings.Doors {
		switch door := &findings.Doors[i]; {
		case door.State != fleet.Open:
		case door.Door.Protocol == fleet.SMTP:
			mail = append(mail, timings[i].Total())
		default:
			times = append(times, timings[i].Total())
		}
	}
	if len(times) == 0 {
		times = mail
	}
	if len(times) == 0 {
		return 0, false
	}
	slices.Sort(times)
	return times[len(times)/2], true
}
