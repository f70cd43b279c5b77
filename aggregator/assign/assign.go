// Package assign is the stage that knows which region a prober speaks for, and tells it what to probe.
// It works from memory, so that callers cost the database nothing.
package assign

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	"ajar/store/mirror"
)

var errNotReady = errors.New("this aggregator has not read its database yet")

// newRegionTimeout is the longest that a caller who is not known waits for the regions to be read again.
const newRegionTimeout = 2 * time.Second

// Assigner is the assign stage. Follow belongs to one goroutine; the rest is safe for any.
type Assigner struct {
	stale func() bool
	view  atomic.Pointer[view]
}

// view is what Follow leaves for requests to read. It never changes.
type view struct {
	state *mirror.State
	// byToken has the regions by their tokens' hashes.
	byToken map[string]store.Region
	// assignments holds the last *cached for each region's id. Views share it until a region's fleets may differ.
	assignments *sync.Map
	// replaced closes when there is a newer view.
	replaced chan struct{}
}

// cached is an assignment that is made when it is first asked for.
type cached struct {
	features   fleet.Features
	assignment func() *wire.Assignment
}

// New returns an Assigner that knows no region until Follow is called.
// Stale reports whether the database has been failing for a while.
func New(stale func() bool) *Assigner {
	a := &Assigner{stale: stale}
	a.view.Store(&view{state: mirror.Empty(), assignments: &sync.Map{}, replaced: make(chan struct{})})
	return a
}

// Follow takes the regions and the fleets from a State. Call it after every poll of the database.
func (a *Assigner) Follow(state *mirror.State) {
	last := a.view.Load()
	next := &view{
		state:       state,
		byToken:     make(map[string]store.Region, len(state.Regions)),
		assignments: last.assignments,
		replaced:    make(chan struct{}),
	}
	for _, region := range state.Regions {
		next.byToken[region.TokenHash] = region
	}
	// One region's coming or going can hide or uncover another of its name.
	same := func(a, b store.Region) bool { return a.ID == b.ID && a.Revoked == b.Revoked }
	if state.Edition != last.state.Edition || !slices.EqualFunc(state.Regions, last.state.Regions, same) {
		next.assignments = &sync.Map{}
	}
	a.view.Store(next)
	close(last.replaced)
}

// newAssignment lists the fleets that a region probes. Any aggregator gives the same fleets the same version.
func newAssignment(state *mirror.State, region store.Region) *wire.Assignment {
	candidates := state.Probed
	if !region.Shared() {
		candidates = nil
		if org := state.Orgs[region.Org]; org != nil {
			candidates = slices.Sorted(slices.Values(org.Fleets))
		}
	}
	isThis := func(other store.Region) bool { return other.ID == region.ID }
	fleets := make([]fleet.Revision, 0, len(candidates))
	hash := sha256.New()
	fmt.Fprint(hash, state.Installation)
	for _, id := range candidates {
		f := state.Fleets[id]
		if !f.ProbedFrom(region.Region) || !slices.ContainsFunc(state.RegionsOf(f.Org), isThis) {
			continue
		}
		revision := f.Revision
		revision.DoorQuota = state.Orgs[f.Org].Quota.Doors
		fleets = append(fleets, revision)
		fmt.Fprintln(hash, id, f.Number, f.Since, revision.DoorQuota, f.Digest)
	}
	if !region.Shared() {
		fmt.Fprint(hash, "private")
	}
	return &wire.Assignment{
		Version:      fmt.Sprintf(`"%x"`, hash.Sum(nil)[:12]),
		Installation: state.Installation,
		Region:       region.Name,
		Fleets:       fleets,
		Private:      !region.Shared(),
		Features:     region.Features,
	}
}

// Assignment tells a region's prober, which has those features, what to probe.
// It returns nil if the prober has that version already. The caller must not change the result.
func (a *Assigner) Assignment(region store.Region, features fleet.Features, version string) (*wire.Assignment, error) {
	v := a.view.Load()
	if v.state.Installation == "" {
		return nil, errNotReady
	}
	region.Features = features
	stored, _ := v.assignments.Load(region.ID)
	c, found := stored.(*cached)
	if !found || c.features != features {
		c = &cached{features: features}
		c.assignment = sync.OnceValue(func() *wire.Assignment { return newAssignment(v.state, region) })
		v.assignments.Store(region.ID, c)
	}
	assignment := c.assignment()
	switch {
	case version == assignment.Version:
		return nil, nil
	case version != "" && a.stale():
		return nil, errNotReady // what the prober has may be newer than what this aggregator last read
	}
	return assignment, nil
}

// Authenticate returns the region that a token speaks for, or fails with a wire.UnauthorisedError.
func (a *Assigner) Authenticate(ctx context.Context, token string) (store.Region, error) {
	hash := store.HashToken(token)
	return a.findRegion(ctx, func(v *view) store.Region { return v.byToken[hash] })
}

// RegionNamed is Authenticate for a prober in this process, which needs no token.
func (a *Assigner) RegionNamed(ctx context.Context, name string) (store.Region, error) {
	return a.findRegion(ctx, func(v *view) store.Region {
		i := slices.IndexFunc(v.state.Regions, func(r store.Region) bool { return r.Shared() && r.Name == name })
		if i < 0 {
			return store.Region{}
		}
		return v.state.Regions[i]
	})
}

// findRegion takes a function that returns the zero Region for none.
func (a *Assigner) findRegion(ctx context.Context, find func(*view) store.Region) (store.Region, error) {
	region := find(a.view.Load())
	if region.ID == 0 {
		// It may have been added since the last poll. Waiting for the next costs
		// the database nothing, however many strangers call.
		if err := a.awaitPoll(ctx); err != nil {
			return store.Region{}, err
		}
		region = find(a.view.Load())
	}
	if region.ID != 0 && region.Revoked == 0 {
		return region, nil
	}
	return store.Region{}, wire.UnauthorisedError{Installation: a.view.Load().state.Installation}
}

// awaitPoll waits for a poll that began after the call, which may be the second to end.
func (a *Assigner) awaitPoll(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, newRegionTimeout)
	defer cancel()
	for range 2 {
		select {
		case <-a.view.Load().replaced:
		case <-ctx.Done():
			return errNotReady
		}
	}
	return nil
}
