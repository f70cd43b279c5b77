package aggregator

import (
	"time"

	"ajar/aggregator/snapshot"
	"ajar/fleet"
	"ajar/store"
)

// Troubled reports whether this aggregator cannot do its job: its database is out of
// reach, or takes no reports.
func (a *Aggregator) Troubled() bool {
	const memory = 5 * time.Second // probers try again sooner than this
	return a.Stale() || a.now() < fleet.Instant(a.intake.failed.Load()).Add(memory)
}

// Stats is what an aggregator knows of itself, for metrics.
type Stats struct {
	Stale, Leading bool
	// Accepted and Takeovers count since the process started.
	Accepted, Takeovers int64
	Regions             []store.Region
	Pages               []*snapshot.Page
}

// Stats reads no database.
func (a *Aggregator) Stats() Stats {
	v := a.view.Load()
	stats := Stats{Stale: a.Stale(), Leading: a.Fence() != 0, Accepted: a.intake.accepted.Load(), Takeovers: a.takeovers.Load(), Regions: v.regions}
	for _, org := range v.orgs {
		stats.Pages = append(stats.Pages, v.pages[org.Slug].fresh)
	}
	return stats
}
