package watch

import (
	"slices"

	"ajar/aggregator/timeline"
	"ajar/fleet"
)

// Amend notes that a round changed the timeline without counting towards alerts.
func (w *Watch) Amend(round fleet.Round) {
	if w.State.Unreviewed == 0 || round.Start < w.State.Unreviewed {
		w.State.Unreviewed = round.Start
	}
	w.State.Amended = w.Now
}

// Review brings incidents into line with the amended timeline, once the late reports are
// all in. An outage that nobody was told of becomes an incident, announced once as past.
// It reports whether it changed anything.
func (w *Watch) Review() bool {
	past, ongoing := outages(w.Revision.Fleet, w.Timeline, w.State.Unreviewed)
	bounds := map[string]Streak{}
	for _, outage := range past {
		incident, found := w.incidentDuring(outage)
		if !found {
			w.announcePast(outage)
			continue
		}
		// An incident that was open across a gap may turn out to hold several outages.
		if first, seen := bounds[incident.ID]; seen {
			outage.Since = first.Since
		}
		bounds[incident.ID] = outage
	}
	before := w.State.Unreviewed
	w.State.Unreviewed = 0
	if ongoing.Bad > 0 {
		// The counters missed its beginning, so it may end before they raise it.
		w.State.Unreviewed = ongoing.Since
		if incident, found := w.incidentDuring(ongoing); found && incident.Ongoing() {
			if _, seen := bounds[incident.ID]; !seen {
				bounds[incident.ID] = ongoing
			}
		}
	}
	for id, outage := range bounds {
		w.redate(id, outage)
	}
	return w.State.Unreviewed != before || len(w.Changed) > 0
}

// outages applies the counting rule to the timeline from around an instant onwards. It
// returns the outages that were long enough and are over, and the streak still running.
func outages(f *fleet.Fleet, t timeline.Timeline, from fleet.Instant) (past []Streak, running Streak) {
	for _, span := range t[lastCalm(f, t, from):] {
		switch part := span.Outcome.Fleet; {
		case part.Down():
			running.addBad(span.Start, rounds(span))
		case calm(span) && running.Bad > 0:
			running.addGood(span.Start, rounds(span))
		}
		if running.cleared(f) {
			if running.raised(f) {
				past = append(past, running)
			}
			running = Streak{}
		}
	}
	return past, running
}

// lastCalm finds the last span before an instant at which no streak can have been running.
func lastCalm(f *fleet.Fleet, t timeline.Timeline, before fleet.Instant) int {
	good := 0
	for i, span := range slices.Backward(t.Within(0, before)) {
		span.End = min(span.End, before)
		if span.Outcome.Fleet.Down() {
			good = 0
		} else if calm(span) {
			good += rounds(span)
		}
		if good >= f.UpAfter {
			return i
		}
	}
	return 0
}

func calm(span timeline.Span) bool {
	return span.Outcome.Fleet.State.Available() && !span.Outcome.Fleet.Maintenance
}

func rounds(span timeline.Span) int {
	interval := span.Outcome.Interval
	return int((span.End.Sub(span.Start) + interval - 1) / interval)
}

func (w *Watch) incidentDuring(outage Streak) (fleet.Incident, bool) {
	i := slices.IndexFunc(w.Incidents, func(i fleet.Incident) bool {
		return !i.Manual && i.Host == "" && (i.Ongoing() || i.End > outage.Since) && (outage.Until == 0 || i.Start < outage.Until)
	})
	if i < 0 {
		return fleet.Incident{}, false
	}
	return w.Incidents[i], true
}

// redate moves an incident to the times that the timeline now gives. Only the
// counters may end one that is open.
func (w *Watch) redate(id string, outage Streak) {
	incident := w.Incidents[slices.IndexFunc(w.Incidents, func(i fleet.Incident) bool { return i.ID == id })]
	start, end := outage.Since, outage.Until
	if incident.Ongoing() {
		start, end = min(start, incident.Start), 0
		if alarm, pending := w.State.Alarms[Subject{Type: fleet.FleetDown}.key()]; pending {
			alarm.Since = start
			w.State.Alarms[alarm.key()] = alarm
		}
		if w.State.Unreviewed == 0 || outage.Since < w.State.Unreviewed {
			w.State.Unreviewed = outage.Since // its end needs another look once it has one
		}
	}
	if start != incident.Start || end != incident.End {
		incident.Start, incident.End = start, end
		w.save(incident)
	}
}

func (w *Watch) announcePast(outage Streak) {
	incident := fleet.NewIncident(w.Revision.ID, "", outage.Since, w.Timeline.Within(outage.Since, outage.Until)[0].Outcome.Cause)
	incident.End = outage.Until
	w.save(incident)
	data := fleet.EventData{
		Summary:  w.Revision.Fleet.Title + " was down, and has recovered.",
		Incident: incident.ID, Since: outage.Since.Time(), Until: outage.Until.Time(),
		DownSeconds: w.downtime(outage).DownSeconds(),
	}
	data.Notes = []string{lasted(data), incident.Cause, "The reports that show it arrived too late for an alarm."}
	w.emit(fleet.FleetWasDown, data, "")
}
