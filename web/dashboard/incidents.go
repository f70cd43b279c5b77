package dashboard

import (
	"ajar/fleet"
	"ajar/web/view"
)

// maxEvidence is how many changes of state an incident's page unfolds, from its start.
const maxEvidence = 20

func showIncidents(v *visit) error {
	all := v.org.Live.Incidents
	// Paging their places spares a copy of years of incidents.
	ongoing := []int{}
	over := make([]int, 0, len(all))
	for i := range all {
		if all[i].Ongoing() {
			ongoing = append(ongoing, i)
		} else {
			over = append(over, i)
		}
	}
	shown, p := pageOf(v, append(ongoing, over...))
	var open, past []view.Incident
	for _, i := range shown {
		if incident := view.NewIncident(v.org.Live, all[i]); all[i].Ongoing() {
			open = append(open, incident)
		} else {
			past = append(past, incident)
		}
	}
	view.Abridge(open)
	return v.show(screen{title: "Incidents", section: "/incidents", live: true}, incidentsPage(v, open, past, p))
}

func showIncident(v *visit) error {
	listed, evidence, err := v.caller.Evidence(v.ctx, v.c.Param("id"))
	if err != nil {
		return err
	}
	incident := view.NewIncident(v.org.Live, listed.Incident)
	return v.show(screen{title: incident.Title, section: "/incidents", live: true}, incidentPage(v, incident, evidence))
}

func showNewIncident(v *visit) error {
	return v.show(screen{title: "Open an incident", section: "/incidents"}, newIncidentPage(v))
}

func openIncident(v *visit) error {
	incident, err := v.caller.OpenIncident(v.ctx, v.text("fleet"), v.text("title"), fleet.Impact(v.text("impact")), v.text("body"))
	if err != nil {
		return err
	}
	return v.done(v.link("/incidents/"+incident.ID), "The incident is open, and on your status page.")
}

func updateIncident(v *visit) error {
	if err := v.caller.UpdateIncident(v.ctx, v.c.Param("id"), fleet.UpdateStatus(v.text("status")), v.text("body")); err != nil {
		return err
	}
	return v.done(v.here(), "Your update is posted.")
}

// statusOptions offers what can be said of an incident now. The probers end one that they opened.
func statusOptions(i view.Incident) (options []option) {
	statuses := []fleet.UpdateStatus{fleet.Investigating, fleet.Identified, fleet.Monitoring}
	if !i.Ongoing() {
		statuses = []fleet.UpdateStatus{fleet.Resolved, fleet.Postmortem}
	} else if i.Manual {
		statuses = append(statuses, fleet.Resolved)
	}
	for _, status := range statuses {
		options = append(options, option{value: string(status), label: view.StatusWord(status)})
	}
	return options
}
