package mirror

import (
	"cmp"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/store"
)

// Latency returns each region's series for the day up to now, with the step that is still being added to.
func (f *FleetState) Latency(now fleet.Instant) []snapshot.Latency {
	return extendLatency(f.latency, []store.LatencyStep{f.Standing.Latency}, now)
}

// extendLatency returns new series with those steps added, oldest first, and without what is a day older than now.
func extendLatency(series []snapshot.Latency, steps []store.LatencyStep, now fleet.Instant) []snapshot.Latency {
	dayAgo := now.Add(-fleet.Day)
	var next []snapshot.Latency
	for _, old := range series {
		first := slices.IndexFunc(old.Points, func(p snapshot.LatencyPoint) bool { return p.Start > dayAgo })
		if first >= 0 {
			next = append(next, snapshot.Latency{Region: old.Region, Points: slices.Clip(old.Points[first:])})
		}
	}
	for _, step := range steps {
		if step.Start <= dayAgo {
			continue
		}
		for _, sum := range step.Regions {
			at := slices.IndexFunc(next, func(l snapshot.Latency) bool { return l.Region == sum.Region })
			if at < 0 {
				at = len(next)
				points := make([]snapshot.LatencyPoint, 0, len(steps))
				next = append(next, snapshot.Latency{Region: sum.Region, Points: points})
			}
			point := snapshot.LatencyPoint{Start: step.Start, Mean: sum.Sum / time.Duration(sum.Rounds)}
			next[at].Points = withPoint(next[at].Points, point)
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
