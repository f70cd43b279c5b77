package aggregator

import (
	"context"
	"errors"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
)

// DoorHistory is what the owner can learn of one door.
type DoorHistory struct {
	fleet.DoorVerdict
	// Results are each region's, from the newest round.
	Results []RegionResult
	// LastFailure is nil for a door that has never been closed.
	LastFailure *Failure
}

// RegionResult is one region's test of a door.
type RegionResult struct {
	Region string
	fleet.DoorResult
	Timing fleet.Timing
}

// Failure is a time when a door was closed, with the evidence from its last change of state.
type Failure struct {
	Start, End fleet.Instant
	Stage      fleet.Stage
	Detail     string
	Witnesses  []string
}

// Door reads the door with that id, or fails with store.ErrNotFound.
func (a *Aggregator) Door(ctx context.Context, f *snapshot.Fleet, id string) (DoorHistory, error) {
	i := slices.IndexFunc(f.Verdict.Doors, func(d fleet.DoorVerdict) bool { return d.Door.ID() == id })
	if i < 0 {
		return DoorHistory{}, store.ErrNotFound
	}
	history := DoorHistory{DoorVerdict: f.Verdict.Doors[i]}
	var err error
	history.Results, err = a.regionResults(ctx, f, history.Door)
	if err != nil {
		return history, err
	}
	history.LastFailure, err = a.lastFailure(ctx, f, history.Door)
	return history, err
}

func (a *Aggregator) regionResults(ctx context.Context, f *snapshot.Fleet, door fleet.Door) (results []RegionResult, err error) {
	reports, err := a.Store.ReportsOfRound(ctx, store.RoundKey{Fleet: f.ID, Round: f.Round})
	if err != nil {
		return nil, err
	}
	for _, region := range a.view.Load().regions {
		i := slices.IndexFunc(reports, func(r store.Report) bool { return r.Region == region.ID })
		if i < 0 {
			continue
		}
		findings, err := a.intake.findings(ctx, reports[i].FindingsKey())
		if err != nil {
			return nil, err
		}
		timings, err := wire.DecodeTimings(reports[i].Timings, len(findings.Doors))
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(findings.Doors, func(r fleet.DoorResult) bool { return r.Door == door }); at >= 0 {
			results = append(results, RegionResult{Region: region.Name, DoorResult: findings.Doors[at], Timing: timings[at]})
		}
	}
	return results, nil
}

func (a *Aggregator) lastFailure(ctx context.Context, f *snapshot.Fleet, door fleet.Door) (*Failure, error) {
	var failure *Failure
	id := door.ID()
	for _, span := range slices.Backward(f.Timeline) {
		closed := slices.Contains(span.Outcome.Closed, id)
		if failure != nil && (!closed || span.End != failure.Start) {
			break
		}
		if closed && failure == nil {
			failure = &Failure{End: span.End}
		}
		if closed {
			failure.Start = span.Start
		}
	}
	if failure == nil {
		return nil, nil
	}
	evidence, err := a.Store.EvidenceBefore(ctx, f.ID, failure.End)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if i := slices.IndexFunc(evidence.Doors, func(d fleet.DoorVerdict) bool { return d.Door == door }); i >= 0 {
		failure.Stage = evidence.Doors[i].Stage
		failure.Detail = evidence.Doors[i].Detail
		failure.Witnesses = evidence.Witnesses(evidence.Doors[i])
	}
	return failure, nil
}
