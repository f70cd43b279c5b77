package statuspage

import (
	"cmp"
	"slices"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/internal/xslices"
	"ajar/web/respcache"
	"ajar/web/view"
)

// maxOpenCards bounds the open incidents that are shown with their last update. The rest are listed.
const maxOpenCards = 10

// incidentMonth is a heading of the history and the incidents under it.
type incidentMonth struct {
	heading   string
	incidents []customer.Incident
}

func hasEnded(i customer.Incident) bool { return !i.Ongoing() }

func (r *customerRenderer) history() (respcache.Content, error) {
	past, older := splitAt(xslices.Filter(r.Incidents, hasEnded), maxInHistory)
	var months []incidentMonth
	for _, i := range past {
		heading := r.lang.Month(r.local(i.Start))
		if len(months) == 0 || months[len(months)-1].heading != heading {
			months = append(months, incidentMonth{heading: heading})
		}
		last := &months[len(months)-1]
		last.incidents = append(last.incidents, i)
	}
	return r.html(frame{title: r.text("history.title"), section: "incidents"}, customerHistory(r, months, len(older)))
}

func (r *customerRenderer) incidentPage() (respcache.Content, error) {
	i, found := r.Incident(r.params[0])
	if !found {
		return respcache.Content{}, errNoRoute
	}
	return r.html(frame{title: r.lang.IncidentTitle(i), section: "incidents"}, customerIncident(r, i))
}

// gravity is how bad an incident is or was, in the colour that it gives its components.
func gravity(i customer.Incident) view.Tone {
	switch {
	case i.Withdrawn(), i.Discount != nil && !i.Ongoing():
		return view.Unknown
	case i.Shows == fleet.ShowDown, i.Impact == fleet.Critical && i.Shows != fleet.ShowDegraded:
		return view.Down
	}
	return view.Degraded
}

// standing says whether an incident is over, and claims no work on it that nobody has reported.
func (r *customerRenderer) standing(i customer.Incident) (view.Tone, string) {
	switch {
	case i.Ongoing() && len(i.Updates) == 0:
		return gravity(i), r.text("status.ongoing")
	case i.Ongoing():
		return gravity(i), r.lang.Status(view.Incident{Incident: i.Incident}.Status())
	case i.Withdrawn():
		return view.Unknown, r.text("status.withdrawn")
	case i.Discount != nil:
		return view.Unknown, r.text("status.discounted")
	case i.Ending.Unwatched():
		return view.Unknown, r.text("status.unwatched")
	}
	return view.Up, r.lang.Status(fleet.Resolved)
}

// entry is a step of an incident: a person's update, or its measured start or end.
type entry struct {
	fleet.Update
	label string
	// measured stands in place of a body.
	measured string
}

func isPostmortem(u fleet.Update) bool { return u.Status == fleet.Postmortem }

// entries are newest first, and leave out post-mortems.
func (r *customerRenderer) entries(i customer.Incident) (entries []entry) {
	if !i.Manual {
		entries = append(entries, entry{
			Update: fleet.Update{At: i.Start}, label: r.text("incident.began"), measured: r.text("incident.detected"),
		})
	}
	for _, update := range fleet.Without(i.Updates, isPostmortem) {
		entries = append(entries, entry{Update: update, label: r.lang.Status(update.Status)})
	}
	if !i.Manual && !i.Ongoing() && !i.Ending.Unwatched() && !i.Withdrawn() {
		entries = append(entries, entry{
			Update: fleet.Update{At: i.End}, label: r.text("incident.ended"), measured: r.text("incident.recovered"),
		})
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.At, a.At) })
	return entries
}
