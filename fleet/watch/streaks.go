package watch

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// streaks applies the counting rule to the fleet's timeline from an instant onwards. All but
// the last are over, and some may be too short for an alarm.
func (w *Watch) streaks(from fleet.Instant) []Streak {
	var all []Streak
	var running Streak
	counter := roundCounter{id: w.Revision.ID}
	for span, part := range w.Timeline.Parts(timeline.Fleet, from, w.Timeline.End()) {
		span.Start = max(span.Start, from)
		switch {
		case part.Down():
			running.addBad(span.Start, counter.count(span))
		case part.State == fleet.Down:
			// Inside a window it does not count, but the good rounds are no longer in a row.
			running.Good = 0
			running.Until = 0
		case part.State.Available() && running.Bad > 0:
			running.addGood(span.Start, counter.count(span))
		}
		if running.cleared(w.Revision.Fleet) {
			all = append(all, running)
			running = Streak{}
		}
	}
	if running.Bad > 0 {
		all = append(all, running)
	}
	return all
}

// roundCounter counts each round once, however many spans its windows cut it into.
type roundCounter struct {
	id   fleet.ID
	last fleet.Round
}

func (c *roundCounter) count(span timeline.Span) int {
	slots := fleet.Revision{ID: c.id, Fleet: &fleet.Fleet{Interval: span.Outcome.Interval}}
	first := slots.RoundAt(span.Start)
	last := slots.RoundAt(span.End - 1)
	rounds := int(last.End.Sub(first.Start) / span.Outcome.Interval)
	if first == c.last {
		rounds--
	}
	c.last = last
	return rounds
}

// lastCleared finds the last instant, up to the one given, at which no streak can have been running.
func (w *Watch) lastCleared(before fleet.Instant) fleet.Instant {
	var available time.Duration
	for _, span := range slices.Backward(w.Timeline.Within(0, before)) {
		state := span.Outcome.Fleet.State
		switch {
		case state == fleet.Down:
			available = 0
		case state.Available():
			available += min(span.End, before).Sub(span.Start)
			if available >= time.Duration(w.Revision.Fleet.UpAfter)*span.Outcome.Interval {
				return span.Start
			}
		}
	}
	return 0
}

// overlaps reports whether the streak shares time with an incident.
func (s Streak) overlaps(incident fleet.Incident) bool {
	return (incident.Ongoing() || incident.End > s.Since) && (s.Until == 0 || incident.Start < s.Until)
}
