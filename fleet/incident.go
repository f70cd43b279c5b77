package fleet

import (
	"cmp"
	"crypto/rand"
	"strings"
)

// Incident is an outage of a fleet or a host that lasted long enough to alert,
// or anything that a person opened by hand.
type Incident struct {
	// ID is safe in a URL, and is the incident's permalink.
	ID string `json:"id"`
	// Fleet is zero for an incident, opened by hand, that concerns the whole page.
	Fleet ID `json:"fleet"`
	// Host is empty unless one host alone is down.
	Host string `json:"host,omitempty"`
	// Title is set only by hand.
	Title  string `json:"title,omitempty"`
	Manual bool   `json:"manual,omitempty"`
	Impact Impact `json:"impact"`
	// Cause is a sentence that is safe to publish, such as "40 doors closed: 20 at DNS, 20 at connect."
	Cause string  `json:"cause,omitempty"`
	Start Instant `json:"start"`
	// End is zero while the incident is open.
	End Instant `json:"end,omitempty"`
	// Ending is set if it ended other than by a recovery.
	Ending Ending `json:"ending,omitempty"`
	// Updates are what people posted, oldest first.
	Updates []Update `json:"updates,omitempty"`
}

// Ongoing reports whether the incident is still open.
func (i Incident) Ongoing() bool { return i.End == 0 }

// TextBytes is the length of all that people have written in the incident's updates.
func (i Incident) TextBytes() (total int) {
	for _, update := range i.Updates {
		total += len(update.Body)
	}
	return total
}

// WithMeasurements returns the incident with those fields of judged that the probers decide.
// What people wrote stays.
func (i Incident) WithMeasurements(judged Incident) Incident {
	i.Start = judged.Start
	i.End = judged.End
	i.Ending = judged.Ending
	return i
}

// NewIncident starts the incident of a host that is down or, for "", of the whole fleet.
func NewIncident(id ID, host string, start Instant, cause string) Incident {
	incident := Incident{ID: NewIncidentID(), Fleet: id, Host: host, Impact: Critical, Cause: cause, Start: start}
	if host != "" {
		incident.Impact = Minor
	}
	return incident
}

// NewIncidentID returns an id that is short enough to type and cannot be guessed.
func NewIncidentID() string { return strings.ToLower(rand.Text()[:12]) }

// WithIncident returns a copy of the list in which the incident is added or replaced.
func WithIncident(incidents []Incident, incident Incident) []Incident {
	others := Without(incidents, func(i Incident) bool { return i.ID == incident.ID })
	return append(others, incident)
}

// Impact is how bad an incident is, in Statuspage's words.
type Impact string

// The impacts. Ajar itself uses Minor for a host and Critical for a fleet.
const (
	Minor    Impact = "minor"
	Major    Impact = "major"
	Critical Impact = "critical"
)

// Update is a person's note on an incident.
type Update struct {
	At     Instant      `json:"at"`
	Status UpdateStatus `json:"status"`
	// Body is Markdown.
	Body string `json:"body"`
}

// UpdateStatus is how far the work on an incident has got, in Statuspage's words.
type UpdateStatus string

// The statuses of an update. Resolved closes only an incident that was opened by hand:
// the probers decide when a measured one is over.
const (
	Investigating UpdateStatus = "investigating"
	Identified    UpdateStatus = "identified"
	Monitoring    UpdateStatus = "monitoring"
	Resolved      UpdateStatus = "resolved"
	Postmortem    UpdateStatus = "postmortem"
)

// NewestFirst orders incidents as pages list them.
func NewestFirst(a, b Incident) int {
	return cmp.Or(cmp.Compare(b.Start, a.Start), cmp.Compare(a.ID, b.ID))
}
