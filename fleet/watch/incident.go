package watch

import (
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// openIncident starts the incident that goes with an alarm, if one does.
func (w *Watch) openIncident(alarm *Alarm, v *fleet.Verdict) {
	if alarm.Type != fleet.FleetDown && alarm.Type != fleet.HostDown {
		return
	}
	// Late reports may have made an incident of the streak's first rounds already.
	for _, earlier := range w.Incidents {
		if !earlier.Manual && earlier.Host == alarm.Host && earlier.End > alarm.Since {
			alarm.Since = w.firstDown(alarm.Host, earlier.End)
		}
	}
	incident := fleet.NewIncident(w.Revision.ID, alarm.Host, alarm.Since, timeline.Cause(v, alarm.Host))
	alarm.Incident = incident.ID
	w.save(incident)
}

// firstDown is the first instant of downtime at or after from, or else from.
func (w *Watch) firstDown(host string, from fleet.Instant) fleet.Instant {
	for span, part := range w.Timeline.Parts(timelineSubject(host), from, w.Timeline.End()) {
		if part.Down() {
			return max(span.Start, from)
		}
	}
	return from
}

func (w *Watch) closeIncident(alarm Alarm) {
	incident, found := w.incident(alarm.Incident)
	if found {
		incident.End = max(alarm.Until, incident.Start+1)
		w.save(incident)
	}
}

func (w *Watch) incident(id string) (fleet.Incident, bool) {
	i := slices.IndexFunc(w.Incidents, func(i fleet.Incident) bool { return i.ID == id })
	if i < 0 {
		return fleet.Incident{}, false
	}
	return w.Incidents[i], true
}

func (w *Watch) save(incident fleet.Incident) {
	w.Incidents = fleet.WithIncident(w.Incidents, incident)
	w.Changed = fleet.WithIncident(w.Changed, incident)
}
