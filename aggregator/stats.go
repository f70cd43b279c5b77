package aggregator

import (
	"ajar/fleet/snapshot"
	"ajar/store"
)

// Stats is what an aggregator knows of itself, for metrics.
type Stats struct {
	Stale, Leading bool
	// Accepted and Takeovers count since the process started.
	Accepted, Takeovers int64
	Regions             []store.Region
	// Pages holds each organisation's overview.
	Pages []*snapshot.Page
}

// Stats reads no database.
func (a *Aggregator) Stats() Stats {
	v := a.view.Load()
	stats := Stats{Stale: a.Stale(), Leading: a.Fence() != 0, Accepted: a.intake.accepted.Load(), Takeovers: a.takeovers.Load(), Regions: v.regions}
	for _, overview := range v.overviews {
		stats.Pages = append(stats.Pages, overview.fresh)
	}
	return stats
}
