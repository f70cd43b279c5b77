// Package timeline keeps a fleet's history as spans of unchanging state. Every figure that
// Ajar shows is read from it.
package timeline

import (
	"slices"
	"sort"

	"ajar/fleet"
)

// Span is a run of rounds with one outcome, from Start up to but not including End.
type Span struct {
	Start, End fleet.Instant
	Outcome    *Outcome
}

// Timeline is a fleet's spans in order. They never overlap, and time between them is unknown.
type Timeline []Span

// Within returns the spans that share time with [from, to), uncut and not copied.
func (t Timeline) Within(from, to fleet.Instant) Timeline {
	first, after := t.bounds(from, to)
	return t[first:after]
}

func (t Timeline) bounds(from, to fleet.Instant) (first, after int) {
	first = sort.Search(len(t), func(i int) bool { return t[i].End > from })
	after = sort.Search(len(t), func(i int) bool { return t[i].Start >= to })
	return first, max(first, after)
}

// Lacks reports whether Overwrite with the span would change the timeline.
func (t Timeline) Lacks(span Span) bool {
	held := t.Within(span.Start, span.End)
	if len(held) != 1 {
		return true
	}
	return held[0].Start > span.Start || held[0].End < span.End || held[0].Outcome.encoded != span.Outcome.encoded
}

// Start is when the fleet was first judged, or zero.
func (t Timeline) Start() fleet.Instant {
	if len(t) == 0 {
		return 0
	}
	return t[0].Start
}

// End is the end of the last round judged, or zero.
func (t Timeline) End() fleet.Instant {
	if len(t) == 0 {
		return 0
	}
	return t[len(t)-1].End
}

// Record writes a round's outcome over whatever the timeline held for that time, except
// where a newer revision already speaks: rounds overlap when the interval is edited, and
// the result must not depend on which was judged first. It may reuse t's memory.
func (t Timeline) Record(round fleet.Period, outcome *Outcome) Timeline {
	from := round.Start
	for _, held := range slices.Clone(t.Within(round.Start, round.End)) {
		if held.Outcome.Revision > outcome.Revision {
			t = t.Overwrite(Span{Start: from, End: held.Start, Outcome: outcome})
			from = held.End
		}
	}
	return t.Overwrite(Span{Start: from, End: round.End, Outcome: outcome})
}

// Overwrite writes a span over whatever the timeline held for that time, and joins it to
// neighbours with the same outcome. It may reuse t's memory.
func (t Timeline) Overwrite(span Span) Timeline {
	if span.Start >= span.End {
		return t
	}
	first, after := t.bounds(span.Start-1, span.End+1)
	pieces := make([]Span, 0, 3)
	var tail []Span
	if first < after {
		left := t[first]
		if left.Outcome.encoded == span.Outcome.encoded {
			span.Start = min(span.Start, left.Start)
			span.Outcome = left.Outcome
		} else if left.Start < span.Start {
			pieces = append(pieces, Span{Start: left.Start, End: span.Start, Outcome: left.Outcome})
		}
		right := t[after-1]
		if right.Outcome.encoded == span.Outcome.encoded {
			span.End = max(span.End, right.End)
		} else if right.End > span.End {
			tail = []Span{{Start: span.End, End: right.End, Outcome: right.Outcome}}
		}
	}
	return slices.Replace(t, first, after, append(append(pieces, span), tail...)...)
}

// Diff lists what must be written, and the starts of what must be deleted, to turn
// the stored spans `before` into t.
func (t Timeline) Diff(before Timeline) (written []Span, deleted []fleet.Instant) {
	for len(t) > 0 || len(before) > 0 {
		switch {
		case len(t) == 0 || len(before) > 0 && before[0].Start < t[0].Start:
			deleted = append(deleted, before[0].Start)
			before = before[1:]
		case len(before) == 0 || t[0].Start < before[0].Start:
			written = append(written, t[0])
			t = t[1:]
		default:
			if t[0].End != before[0].End || t[0].Outcome.encoded != before[0].Outcome.encoded {
				written = append(written, t[0])
			}
			t = t[1:]
			before = before[1:]
		}
	}
	return written, deleted
}
