package watch

import (
	"slices"

	"ajar/aggregator/timeline"
	"ajar/fleet"
)

// openIncident starts the incident that goes with an alarm, if one does, and returns its id.
func (w *Watch) openIncident(alarm Alarm, v *fleet.Verdict) string {
	if alarm.Type != fleet.FleetDown && alarm.Type != fleet.HostDown {
		return ""
	}
	incident := fleet.NewIncident(w.Revision.ID, alarm.Host, alarm.Since, timeline.Cause(v, alarm.Host))
	w.save(incident)
	return incident.ID
}

func (w *Watch) closeIncident(alarm Alarm) {
	if i := slices.IndexFunc(w.Incidents, func(i fleet.Incident) bool { return i.ID == alarm.Incident }); i >= 0 {
		incident := w.Incidents[i]
		incident.End = alarm.Until
		w.save(incident)
	}
}

func (w *Watch) save(incident fleet.Incident) {
	w.Incidents = fleet.WithIncident(w.Incidents, incident)
	w.Changed = fleet.WithIncident(w.Changed, incident)
}
