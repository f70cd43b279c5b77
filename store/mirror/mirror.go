// Package mirror reads the database's fleets, verdicts and timelines into memory as one State.
// A State never changes. Catching up gives a new one that shares all that stayed the same, so
// any number of readers can hold one without a lock or a copy, and a new pointer means new content.
package mirror

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/internal/idmap"
	"ajar/store"
)

// State is what the database had committed, up to and including Position.
type State struct {
	// Head is from the last poll, but for Position, which may be later.
	store.Head
	// Loads counts the times that everything was read afresh. What was worked out from a State
	// with another count may be of another database.
	Loads int
	// Edition goes up whenever an organisation, a fleet or a reserved name is edited or read afresh.
	Edition int

	Orgs idmap.Map[store.OrgID, Org]
	// Fleets has the removed ones too.
	Fleets idmap.Map[fleet.ID, FleetState]
	// Shortest is the least of the organisations'.
	Shortest time.Duration
	// Registrations are by domain.
	Registrations map[string]fleet.Registration
	// GivenUp holds the digests of the domains that pages once had.
	GivenUp map[string]bool

	regions regionIndex
}

// Org is an organisation and what it owns. It is replaced when it, one of its
// FleetRecords or one of its incidents changes.
type Org struct {
	store.Org
	// Fleets are the current ones, in the page's order.
	Fleets []fleet.ID
	// AllFleets has the removed ones too, in no order.
	AllFleets []fleet.ID
	// Shortest is the shortest interval of a fleet that is probed, or zero if there is none.
	Shortest time.Duration
	// Incidents are newest first.
	Incidents []fleet.Incident
	// Declaring are those of them that give their fleets a state now.
	Declaring []fleet.Incident
	// Imported is what other monitors recorded of components, by name.
	Imported map[string]timeline.Timeline
}

// FleetState is all that is stored of one fleet.
type FleetState struct {
	store.FleetRecord
	// Edition is that of the State in which the FleetRecord last changed.
	Edition int
	// Uses is Fleet.Uses, worked out once at most.
	Uses func() fleet.Features
	// Timeline is as it was measured, and Imported as another monitor recorded it. Every figure is read from Counted.
	Timeline timeline.Timeline
	Imported timeline.Timeline
	Counted  timeline.Timeline
	Ledger   timeline.Ledger
	// Standing and Verdict are empty, and not nil, before the first round.
	Standing  *store.Standing
	Verdict   *fleet.Verdict
	Incidents []fleet.Incident
	// Discounted are those of the incidents that have a discount, newest first.
	Discounted []fleet.Incident
	// Latency holds the steps that are finished.
	Latency snapshot.Latencies
}

// Empty returns the State of a database that has yet to be read.
func Empty() *State { return &State{} }

// CatchUp returns the State with all that has been written since. AfterFailure says that the
// database has just been away, and so may be a restored one, whose numbers mean other things.
func (s *State) CatchUp(ctx context.Context, db *store.Store, afterFailure bool) (*State, error) {
	pollCtx, cancel := context.WithTimeout(ctx, store.PollTimeout)
	defer cancel()
	head, err := db.Head(pollCtx)
	if err != nil {
		return nil, err
	}
	next := *s
	timeout := store.WorkTimeout
	mayBeRestored := s.Passes(&head.Position) || afterFailure && s.Position != head.Position
	if s.Installation != head.Installation || mayBeRestored {
		next = *Empty()
		next.Loads = s.Loads + 1
		next.Edition = s.Edition + 1
		timeout = store.LoadTimeout
	}
	if head.Passes(&next.Position) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		changes, err := db.ChangesSince(ctx, next.Position)
		if err != nil {
			return nil, err
		}
		if changes.Edits > head.Edits {
			head.Regions = changes.Regions // whoever waits for that edit must find the region that it made
		}
		next = *next.Apply(changes)
	}
	head.Position = next.Position
	next.Head = head
	next.regions = indexRegions(head.Regions)
	return &next, nil
}
