// Package snapshot is what visitors read: the state of a status page at one moment.
// A snapshot never changes, so anyone may share it, and a new pointer means new content.
package snapshot

import (
	"math"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// Page is one status page.
type Page struct {
	// Org is the id of the organisation that the page belongs to.
	Org fleet.OrgID
	// Private means that only its members may see the page.
	Private bool
	Slug    string
	Site    fleet.Site
	// At is the moment that the page speaks of. Pages read no clock of their own.
	At fleet.Instant
	// Stale means that the database is out of reach, and At is when it was last read.
	// The states are the last ones known and must not be shown as current.
	Stale bool
	// Notice is a line that the page must show, such as the demo's "History is simulated."
	Notice string
	// Subscriptions says whether visitors can subscribe. WithoutMail leaves them only a webhook or Slack.
	Subscriptions, WithoutMail bool
	// ReviewSince is when automatic incidents began to wait for a person, or zero if they do not.
	ReviewSince fleet.Instant
	// Fleets keep the file's order. One that has not changed keeps its pointer from page to page.
	Fleets []*FleetStatus
	// Removed are those that the page showed until they were, for their incidents and past reports.
	Removed []*FleetStatus
	// Incidents are newest first. Each belongs to one of Fleets or Removed, or to the whole page.
	Incidents []fleet.Incident
	// Imported is what other monitors recorded of components, by name.
	Imported map[string]timeline.Timeline
}

// FleetStatus is how one fleet of a page stands.
type FleetStatus struct {
	ID     fleet.ID
	Config *fleet.Fleet
	// FormerNames still lead to it. A page does not show them.
	FormerNames []string
	// Removed means that only its past is set, which ends at Until.
	Removed bool
	// AnalysisHidden marks the fleets of Page.WithoutAnalysis.
	AnalysisHidden bool
	// State is the verdict's, but no better than Degraded when Flaky, and Unknown when Lapsed.
	State fleet.State
	// Declared is what open incidents say of the fleet. ShownState weighs the two.
	Declared Declaration
	Flaky    bool
	// Lagging names the hosts for which host.lagging stands. It is for members.
	Lagging []string
	// Verdict is that of the newest round judged. Before the first, it is empty and not nil.
	Verdict *fleet.Verdict
	// Checked is the start of that round, or zero.
	Checked fleet.Instant
	// Round is its slot, which a fleet's first round began before Checked.
	Round fleet.Round
	// Lapsed means that reports have stopped, so that the verdict's doors are no longer known.
	Lapsed bool
	// Paused is since when it has been, or zero. It is Lapsed then too. Resumed is when its last pause ended.
	Paused, Resumed fleet.Instant
	// Judged is the same on every aggregator, whereas the one that judges the fleet calls it Lapsed before the others.
	Judged  Judged
	Regions []Region

	// Timeline is as it counts, with the downtime of the Discounted incidents as unknown time.
	Timeline   timeline.Timeline
	Discounted []fleet.Incident
	// Until is where figures end. While rounds are on time it is no later than the end of
	// the last one judged, so that a round still under way does not count as unknown time.
	Until fleet.Instant
	// Ledger and Tally count first attempts. The tally is the newest, which is not in the ledger yet.
	Ledger timeline.Ledger
	Tally  timeline.Tally

	// Maintenance holds the windows under way and to come, by start.
	Maintenance fleet.Windows
	// Latency has the steps that are finished, and LatencySums the one that is not. DayOfLatency joins them.
	Latency     Latencies
	LatencySums LatencySums
	// Domains are the registrations known for the fleet's domains, by name.
	Domains []fleet.Registration
	// Signals are what a timer's job has said, and Due is when it is next expected to check in.
	fleet.Signals
	Due fleet.Instant
}

// Judged is how the newest round left a fleet. The fields are those of FleetStatus.
type Judged struct {
	State   fleet.State
	Flaky   bool
	Lagging []string
	// Disagrees means that hosts.disagree stands. It is for members.
	Disagrees bool
	// Expires is when every aggregator has given up waiting for the next round.
	Expires fleet.Instant
}

// Region is a prober's place.
type Region struct {
	Name string
	// Reporting means that it has reported on this fleet within three rounds.
	Reporting bool
	// Excused means that it is not, and no report is due yet: the fleet was only just added or resumed.
	Excused bool
}

// Uptime is a subject's uptime over the window that ends now. A zero window means all time.
func (f *FleetStatus) Uptime(subject timeline.Subject, window time.Duration) timeline.Uptime {
	if window == 0 {
		return f.Timeline.Uptime(subject, 0, f.Until)
	}
	return f.Timeline.Uptime(subject, f.Until.Add(-window), f.Until)
}

// Attempts counts a subject's first attempts over the window that ends now. A zero window means all time.
func (f *FleetStatus) Attempts(subject timeline.Subject, window time.Duration) timeline.Attempts {
	if window == 0 {
		return f.AttemptsIn(subject, 0, math.MaxInt64)
	}
	return f.AttemptsIn(subject, f.Until.Add(-window), math.MaxInt64)
}

// AttemptsIn counts a subject's first attempts in [from, to).
func (f *FleetStatus) AttemptsIn(subject timeline.Subject, from, to fleet.Instant) timeline.Attempts {
	// An old entry of the ledger may reach across a time in which nothing was probed.
	if len(f.Timeline.Within(from, to)) == 0 {
		return timeline.Attempts{}
	}
	return f.Ledger.Attempts(f.Tally, subject, from, to)
}
