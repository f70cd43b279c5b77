package watch

import (
	"cmp"
	"fmt"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// neverDown reports whether the timeline knows of an incident's time, and has no downtime in it.
func (w *Watch) neverDown(incident fleet.Incident) bool {
	u := w.Timeline.Uptime(subjectOf(incident.Host), incident.Start, cmp.Or(incident.End, w.Timeline.End()))
	return u.Down == 0 && u.Known() > 0
}

func subjectOf(host string) timeline.Subject {
	if host == "" {
		return timeline.Fleet
	}
	return timeline.Host(host)
}

func alarmOf(incident fleet.Incident) Subject {
	if incident.Host == "" {
		return Subject{Type: fleet.FleetDown}
	}
	return Subject{Type: fleet.HostDown, Host: incident.Host}
}

// withdraw takes back incidents that never happened. An alarm that stands gets its ending,
// and one that has had it gets a correction.
func (w *Watch) withdraw(incidents []fleet.Incident) {
	var standing, ended []reading
	for _, incident := range incidents {
		subject := alarmOf(incident)
		r := reading{subject: subject, alarm: Alarm{Incident: incident.ID, Streak: Streak{Since: incident.Start, Until: incident.End}}}
		if incident.Ongoing() {
			incident.End = max(min(w.Now, w.Timeline.End()), incident.Start+1)
			r.alarm.Until = incident.End
			standing = append(standing, r)
			delete(w.State.Alarms, subject.key())
		} else {
			ended = append(ended, r)
		}
		incident.Ending = fleet.EndWithdrawn
		w.save(incident)
	}
	for _, group := range byType(standing) {
		kind, _ := group[0].subject.Type.Recovery()
		w.announceWithdrawal(kind, group)
	}
	for _, group := range byType(ended) {
		kind, _ := group[0].subject.Type.Correction()
		w.announceWithdrawal(kind, group)
	}
}

// withdrawFalse withdraws those of the ended alarms whose outage never happened, and returns the others.
func (w *Watch) withdrawFalse(ended []reading) []reading {
	var withdrawn []fleet.Incident
	ended = slices.DeleteFunc(ended, func(r reading) bool {
		incident, found := w.incident(r.alarm.Incident)
		if !found || !w.neverDown(incident) {
			return false
		}
		withdrawn = append(withdrawn, incident)
		return true
	})
	w.withdraw(withdrawn)
	return ended
}

func (w *Watch) announceWithdrawal(kind fleet.EventType, group []reading) {
	data := describeSubjects(group)
	data.Ending = fleet.EndWithdrawn
	data.Summary = w.Revision.Fleet.Title + " was not down after all."
	if len(data.Hosts) > 0 {
		data.Summary = fmt.Sprintf("%s: the outage of %s did not happen.", w.Revision.Fleet.Title, fleet.List(data.Hosts))
	}
	note := fmt.Sprintf("Reports that arrived late show no downtime between %s and %s.", fleet.Clock(data.Since), fleet.Clock(data.Until))
	data.Notes = []string{note}
	w.emit(kind, data, "")
}
