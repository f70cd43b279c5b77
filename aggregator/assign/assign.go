// Package assign is the stage that knows which region a prober speaks for, and tells it what to probe.
// It works from memory, so that callers cost the database nothing.
package assign

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	"ajar/store/mirror"
)

// ErrUnauthorised means that a token speaks for no region.
var ErrUnauthorised = errors.New("the token is not that of any region; make one with `ajar region add NAME`")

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
	regions []store.Region
	// edition is that of the State that the assignment was made from.
	edition    int
	assignment wire.Assignment
	// replaced closes when there is a newer view.
	replaced chan struct{}
}

// New returns an Assigner that knows no region until Follow is called.
// Stale reports whether the database has been failing for a while.
func New(stale func() bool) *Assigner {
	a := &Assigner{stale: stale}
	a.view.Store(&view{replaced: make(chan struct{})})
	return a
}

// Follow takes the regions and the fleets from a State. Call it after every poll of the database.
func (a *Assigner) Follow(state *mirror.State) {
	last := a.view.Load()
	next := &view{
		regions:    state.Regions,
		edition:    state.Edition,
		assignment: last.assignment,
		replaced:   make(chan struct{}),
	}
	if next.edition != last.edition {
		next.assignment = newAssignment(state)
	}
	a.view.Store(next)
	close(last.replaced)
}

// newAssignment lists every probed fleet. Any aggregator gives the same fleets the same version.
func newAssignment(state *mirror.State) wire.Assignment {
	fleets := make([]fleet.Revision, len(state.Probed))
	hash := sha256.New()
	fmt.Fprint(hash, state.Installation)
	for i, id := range state.Probed {
		f := state.Fleets[id]
		fleets[i] = f.Revision
		fleets[i].DoorQuota = state.Orgs[f.Org].Quota.Doors
		fmt.Fprintln(hash, id, f.Number, f.Since, fleets[i].DoorQuota, f.Digest)
	}
	version := fmt.Sprintf(`"%x"`, hash.Sum(nil)[:12])
	return wire.Assignment{Installation: state.Installation, Version: version, Fleets: fleets}
}

// Assignment tells a region what to probe, or returns nil if it has that version already.
func (a *Assigner) Assignment(region store.Region, version string) (*wire.Assignment, error) {
	assignment := a.view.Load().assignment
	switch {
	case version != "" && version == assignment.Version:
		return nil, nil
	case assignment.Installation == "":
		return nil, errNotReady
	case version != "" && a.stale():
		return nil, errNotReady // what the prober has may be newer than what this aggregator last read
	}
	assignment.Region = region.Name
	return &assignment, nil
}

// Authenticate returns the region that a token speaks for, or fails with ErrUnauthorised.
func (a *Assigner) Authenticate(ctx context.Context, token string) (store.Region, error) {
	hash := store.HashToken(token)
	return a.findRegion(ctx, func(r store.Region) bool { return r.TokenHash == hash })
}

// RegionNamed is Authenticate for a prober in this process, which needs no token.
func (a *Assigner) RegionNamed(ctx context.Context, name string) (store.Region, error) {
	return a.findRegion(ctx, func(r store.Region) bool { return r.Name == name })
}

func (a *Assigner) findRegion(ctx context.Context, match func(store.Region) bool) (store.Region, error) {
	regions := a.view.Load().regions
	if !slices.ContainsFunc(regions, match) {
		// It may have been added since the last poll. Waiting for the next costs
		// the database nothing, however many strangers call.
		if err := a.awaitPoll(ctx); err != nil {
			return store.Region{}, err
		}
		regions = a.view.Load().regions
	}
	if i := slices.IndexFunc(regions, match); i >= 0 && regions[i].Revoked == 0 {
		return regions[i], nil
	}
	return store.Region{}, ErrUnauthorised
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
