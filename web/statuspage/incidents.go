package statuspage

import (
	"cmp"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
	"ajar/web/respcache"
	"ajar/web/view"
)

const (
	// maxInHistory bounds the history page. The reports list every incident.
	maxInHistory = 100
	// maxStretches bounds the timeline of an incident that flaps. The days' pages list every one.
	maxStretches = 200
)

// incidentGroup is a heading of the history and the incidents under it.
type incidentGroup struct {
	heading   string
	incidents []view.Incident
}

func (r *renderer) history() (respcache.Content, error) {
	incidents := view.Latest(r.Page, maxInHistory)
	var groups []incidentGroup
	if open := xslices.Filter(incidents, view.Incident.Ongoing); len(open) > 0 {
		groups = append(groups, incidentGroup{heading: "Open now", incidents: open})
	}
	for _, i := range incidents {
		if i.Ongoing() {
			continue
		}
		month := view.DateOf(i.Start, r.zone).Format(monthLayout)
		if len(groups) == 0 || groups[len(groups)-1].heading != month {
			groups = append(groups, incidentGroup{heading: month})
		}
		last := &groups[len(groups)-1]
		last.incidents = append(last.incidents, i)
	}
	older := len(r.Incidents) - len(incidents)
	return r.html(frame{title: "Incidents", section: "incidents"}, historyPage(r, groups, older))
}

// incidentDetail is an incident's page.
type incidentDetail struct {
	view.Incident
	// events are newest first.
	events []event
	// skipped counts the stretches left out of the middle.
	skipped     int
	postmortems []fleet.Update
}

// event is something that the probers measured, that a person said, or else the end.
type event struct {
	at      fleet.Instant
	stretch *timeline.Stretch
	update  *fleet.Update
}

func (r *renderer) incidentPage() (respcache.Content, error) {
	index := slices.IndexFunc(r.Incidents, func(i fleet.Incident) bool { return i.ID == r.params[0] })
	if index < 0 {
		return respcache.Content{}, notFound("This page has no such incident.")
	}
	s := newIncidentDetail(view.NewIncident(r.Page, r.Incidents[index]))
	tone, _ := s.currentStatus()
	return r.html(frame{title: s.Title, tone: tone, section: "incidents"}, incidentPage(r, s))
}

// currentStatus heads the page, where someone who follows an alert first wants to know if it is over.
func (s incidentDetail) currentStatus() (view.Tone, string) {
	if s.Ongoing() || s.Discount != nil {
		return s.Tone(), statusWord(s.Incident)
	}
	return s.ending()
}

const unfollowed = "No longer followed"

// ending does not call an outage resolved that was not seen to end.
func (s incidentDetail) ending() (view.Tone, string) {
	if s.Ending.Unwatched() {
		return view.Unknown, unfollowed
	}
	return view.Up, view.StatusWord(fleet.Resolved)
}

func newIncidentDetail(i view.Incident) incidentDetail {
	s := incidentDetail{Incident: i}
	stretches := i.Stretches()
	s.skipped = max(0, len(stretches)-maxStretches)
	if s.skipped > 0 {
		stretches = slices.Delete(stretches, maxStretches/2, maxStretches/2+s.skipped)
	}
	for _, stretch := range stretches {
		s.events = append(s.events, event{at: stretch.Start, stretch: &stretch})
	}
	saidResolved := false
	for _, update := range i.Updates {
		if update.Status == fleet.Postmortem {
			s.postmortems = append(s.postmortems, update)
		} else {
			s.events = append(s.events, event{at: update.At, update: &update})
		}
		saidResolved = saidResolved || i.Manual && update.Status == fleet.Resolved
	}
	if !i.Ongoing() && !saidResolved {
		s.events = append(s.events, event{at: i.End})
	}
	slices.Reverse(s.events)
	slices.SortStableFunc(s.events, func(a, b event) int { return cmp.Compare(b.at, a.at) })
	return s
}

func (r *renderer) incidentEnd(s incidentDetail) fact {
	if s.Ongoing() {
		return fact{value: "Not yet", note: "open for " + formatRoughly(s.Length(r.At))}
	}
	return r.timeFact(s.End)
}

func (r *renderer) timeFact(at fleet.Instant) fact {
	return fact{value: r.clock(at, secondLayout), note: r.date(at)}
}

// measured is the incident's downtime, if the probers measured any of its time.
func (s incidentDetail) measured() fact {
	if s.Measured.Discounted > 0 && s.Measured.Down == 0 {
		return fact{value: "Unknown", note: fleet.FormatDuration(s.Measured.Discounted) + " discounted"}
	}
	if s.Of == nil || s.Measured.Known() == 0 {
		return fact{value: "Not measured"}
	}
	note := "as measured"
	if s.Host != "" {
		note = "of host " + s.Host + " alone"
	} else if s.Measured.Unknown > 0 {
		note = "and " + fleet.FormatDuration(s.Measured.Unknown) + " unknown"
	}
	return fact{value: view.Capital(durationText(s.Measured.Down)), note: note}
}

// statusWord does not claim that anyone is investigating until someone has said so.
func statusWord(i view.Incident) string {
	if !i.Ongoing() && i.Discount != nil {
		return "Discounted"
	}
	if i.Ending.Unwatched() && i.Status() == fleet.Resolved {
		return unfollowed
	}
	if i.Ongoing() && len(i.Updates) == 0 {
		return "Ongoing"
	}
	return view.StatusWord(i.Status())
}
