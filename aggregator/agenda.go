package aggregator

import (
	"time"

	"ajar/fleet"
)

// agenda remembers the windows that a fleet's current revision plans in [from, to), since
// working them out costs far more than a round. Only the stepping goroutine uses it.
type agenda struct {
	from, to fleet.Instant
	windows  fleet.Windows
}

// windows lists the maintenance, planned or started by hand, that shares time with [from, to).
// The plan is that of the given revision, so that editing it cannot excuse the past.
func (s *fleetState) windows(plan fleet.Revision, from, to fleet.Instant) fleet.Windows {
	var planned fleet.Windows
	switch {
	case len(plan.Fleet.Maintenance) == 0:
	case plan.Number != s.Number:
		planned = plan.Fleet.Windows(from, to)
	default:
		planned = s.agenda.between(plan.Fleet, from, to)
	}
	return append(planned, s.Windows...).Overlapping(from, to)
}

func (a *agenda) between(plan *fleet.Fleet, from, to fleet.Instant) fleet.Windows {
	if from < a.from || to > a.to {
		// A round is judged up to two intervals after it starts.
		a.from, a.to = from.Add(-2*plan.Interval-time.Hour), max(to, from.Add(announcedAhead)).Add(2*plan.Interval+time.Hour)
		a.windows = plan.Windows(a.from, a.to)
	}
	return a.windows.Overlapping(from, to)
}
