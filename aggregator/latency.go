package aggregator

import (
	"cmp"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
)

// NewLatencyStep returns the empty step that holds an instant.
func NewLatencyStep(at fleet.Instant) store.LatencyStep {
	length := snapshot.LatencyStep.Milliseconds()
	index := int64(at) / length
	return store.LatencyStep{Start: fleet.Instant(index * length), Slot: int(index % int64(fleet.Day/snapshot.LatencyStep))}
}

func (d *draft) addLatency(at fleet.Instant, judged *memo) {
	step := &d.standing.Latency
	if next := NewLatencyStep(at); next.Start != step.Start {
		if len(step.Regions) > 0 {
			if d.latency == nil {
				d.latency = map[int]store.LatencyStep{}
			}
			d.latency[step.Slot] = *step
		}
		*step = next
	}
	for i, voter := range judged.voters {
		median, measured := medianDoor(voter.Findings, judged.stored[i].Timings)
		if !measured {
			continue
		}
		at := slices.IndexFunc(step.Regions, func(s store.LatencySum) bool { return s.Region == voter.Region })
		if at < 0 {
			at = len(step.Regions)
			step.Regions = append(step.Regions, store.LatencySum{Region: voter.Region})
		}
		step.Regions[at].Sum += median
		step.Regions[at].Rounds++
	}
}

// medianDoor is the middle time of a report's open doors. Mail servers pause on purpose,
// so their doors count only when there are no others.
func medianDoor(findings *fleet.Findings, encoded []byte) (time.Duration, bool) {
	timings, err := wire.DecodeTimings(encoded, len(findings.Doors))
	if err != nil {
		return 0, false
	}
	var times, mail []time.Duration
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

// extended returns new series with those steps added, oldest first, and without what is a day older than now.
func extended(series []snapshot.Latency, steps []store.LatencyStep, now fleet.Instant) []snapshot.Latency {
	recent := func(start fleet.Instant) bool { return start > now.Add(-fleet.Day) }
	var next []snapshot.Latency
	for _, old := range series {
		if first := slices.IndexFunc(old.Points, func(p snapshot.LatencyPoint) bool { return recent(p.Start) }); first >= 0 {
			next = append(next, snapshot.Latency{Region: old.Region, Points: slices.Clip(old.Points[first:])})
		}
	}
	for _, step := range steps {
		if !recent(step.Start) {
			continue
		}
		for _, sum := range step.Regions {
			at := slices.IndexFunc(next, func(l snapshot.Latency) bool { return l.Region == sum.Region })
			if at < 0 {
				at = len(next)
				next = append(next, snapshot.Latency{Region: sum.Region, Points: make([]snapshot.LatencyPoint, 0, len(steps))})
			}
			next[at].Points = withPoint(next[at].Points, snapshot.LatencyPoint{Start: step.Start, Mean: sum.Sum / time.Duration(sum.Rounds)})
		}
	}
	slices.SortFunc(next, func(a, b snapshot.Latency) int { return cmp.Compare(a.Region, b.Region) })
	return next
}

// withPoint grows a full series by exactly one point, since there are very many of them.
func withPoint(points []snapshot.LatencyPoint, point snapshot.LatencyPoint) []snapshot.LatencyPoint {
	switch {
	case len(points) > 0 && points[len(points)-1].Start >= point.Start:
		return points
	case len(points) == cap(points):
		return slices.Concat(points, []snapshot.LatencyPoint{point})
	}
	return append(points, point)
}
