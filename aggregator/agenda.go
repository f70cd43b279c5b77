package aggregator

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// agenda remembers the windows that a fleet's current revision plans in [from, to), since
// working them out costs far more than a round. Only the stepping goroutine uses it.
type agenda struct {
	from, to fleet.Instant
	windows  fleet.Windows
	// nextSightCheck is how long maintenance is known to excuse having no word of the fleet.
	nextSightCheck fleet.Instant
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

// windowsAcross is windows for a time in which an edit may have put the current plan in place of an older one.
func (s *fleetState) windowsAcross(old fleet.Revision, edit store.Edit, during fleet.Period) fleet.Windows {
	if old.Number == s.Number || edit.Revision != s.Number || edit.At >= during.End {
		return s.windows(old, during.Start, during.End)
	}
	edited := max(edit.At, during.Start)
	before := s.windows(old, during.Start, edited).Cut(during.Start, edited)
	after := s.windows(s.Revision, edited, during.End).Cut(edited, during.End)
	return slices.Concat(before, after)
}

func (a *agenda) between(plan *fleet.Fleet, from, to fleet.Instant) fleet.Windows {
	if from < a.from || to > a.to {
		// A round is judged up to two intervals after it starts.
		margin := 2*plan.Interval + time.Hour
		a.from = from.Add(-margin)
		a.to = max(to, from.Add(announcedAhead)).Add(margin)
		a.windows = plan.Windows(a.from, a.to)
	}
	return a.windows.Overlapping(from, to)
}
