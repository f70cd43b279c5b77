// Package notice words the mail that a status page's subscribers get. Subscribers are the
// public, so a notice says only what the page does.
package notice

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"time"

	"ajar/fleet"
)

var unfollowed = map[fleet.Ending]string{
	fleet.EndRemoved:  "It has been taken off the status page, or is shown under another name.",
	fleet.EndReplaced: "It is now checked in another way, and a new outage will be announced.",
	fleet.EndDeleted:  "The status page has been closed.",
}

// Outage returns the notice for an alert, if it is one that the public would care about.
func Outage(alert fleet.Event, id fleet.ID, title string) (fleet.Event, bool) {
	from := alert.Data
	data := fleet.EventData{Fleet: from.Fleet, Since: from.Since, Incident: from.Incident, Ending: from.Ending}
	period := fmt.Sprintf("It was down for %s between %s and %s.",
		fleet.Lasting(time.Duration(from.DownSeconds)*time.Second), fleet.Clock(from.Since), fleet.Clock(from.Until))
	switch {
	case alert.Type == fleet.FleetDown:
		data.Summary = title + " is down"
		data.Notes = []string{"It has been down since " + fleet.Clock(from.Since) + "."}
	case alert.Type == fleet.FleetUp && from.Ending.Unwatched():
		data.Summary = "The outage of " + title + " is no longer followed"
		data.Notes = []string{unfollowed[from.Ending], "It had been down since " + fleet.Clock(from.Since) + ", and was not seen to recover."}
	case alert.Type == fleet.FleetWasUp || alert.Type == fleet.FleetUp && from.Ending == fleet.EndWithdrawn:
		data.Summary = title + " was not down after all"
		data.Notes = []string{"The outage announced for " + fleet.Clock(from.Since) + " did not happen. Reports that arrived late showed no downtime."}
	case alert.Type == fleet.FleetUp:
		data.Summary = title + " is available again"
		data.Notes = []string{period}
	case alert.Type == fleet.FleetWasDown:
		data.Summary = title + " was down, and has recovered"
		data.Notes = []string{period}
	default:
		return fleet.Event{}, false
	}
	return fleet.NewEvent(fleet.Notice, fleet.At(alert.Timestamp), data, id, alert.ID), true
}

// Update returns the notice of an incident's newest update. Of is its fleet, or empty.
func Update(of *fleet.Fleet, incident fleet.Incident) fleet.Event {
	update := incident.Updates[len(incident.Updates)-1]
	data := fleet.EventData{Fleet: of.Name, Incident: incident.ID, Notes: []string{update.Body},
		Summary: fmt.Sprintf("%s: %s", cmp.Or(incident.Title, "Incident at "+of.Title), update.Status)}
	return fleet.NewEvent(fleet.Notice, update.At, data, incident.Fleet, rand.Text())
}

// Link is where a notice leads, for a subscriber of that page.
func Link(site fleet.Site, notice fleet.Event) string {
	if notice.Data.Ending == fleet.EndRemoved {
		return site.URL // the page no longer shows the incident
	}
	return cmp.Or(notice.Data.URL, site.URL+"incidents/"+notice.Data.Incident)
}
