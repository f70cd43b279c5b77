package manage

import (
	"context"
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
	// Answer is what the door's target said at its dead address, or else in its last failure. It may be nil.
	Answer *fleet.Answer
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

// Door reads each region's result at a door, its timings and its last failure.
func (c Caller) Door(ctx context.Context, fleetName, id string) (DoorHistory, error) {
	f, err := c.liveFleet(ctx, fleetName)
	if err != nil {
		return DoorHistory{}, err
	}
	history, err := c.doorHistory(ctx, f.FleetStatus, id)
	return history, orMissing(err, "door")
}

func (c Caller) doorHistory(ctx context.Context, f *snapshot.FleetStatus, id string) (DoorHistory, error) {
	i := slices.IndexFunc(f.Verdict.Doors, func(d fleet.DoorVerdict) bool { return d.Door.ID() == id })
	if i < 0 {
		return DoorHistory{}, store.ErrNotFound
	}
	door := f.Verdict.Doors[i]
	results, err := c.regionResults(ctx, store.RoundKey{Fleet: f.ID, Round: f.Round}, door.Door)
	if err != nil {
		return DoorHistory{}, err
	}
	history := DoorHistory{DoorVerdict: door, Results: results, LastFailure: lastFailure(f, door.Door)}
	if failure := history.LastFailure; failure != nil {
		evidence, err := c.Store.EvidenceBefore(ctx, f.ID, failure.End)
		if err != nil {
			return DoorHistory{}, err
		}
		failure.explain(evidence, door.Door)
		history.Answer = evidence.AnswerFor(door.Door)
	}
	if door.DeadAddress {
		evidence, err := c.Store.EvidenceBefore(ctx, f.ID, f.Round.End)
		history.Answer = evidence.AnswerFor(door.Door)
		return history, err
	}
	return history, nil
}

func (c Caller) regionResults(ctx context.Context, round store.RoundKey, door fleet.Door) ([]RegionResult, error) {
	reports, err := c.Store.ReportsOfRound(ctx, round)
	if err != nil {
		return nil, err
	}
	var results []RegionResult
	for _, region := range c.Live.Regions() {
		i := slices.IndexFunc(reports, func(r store.Report) bool { return r.Region == region.ID })
		if i < 0 {
			continue
		}
		findings, err := c.Store.DecodedFindings(ctx, reports[i].FindingsKey())
		if err != nil {
			return nil, err
		}
		timings, err := wire.DecodeTimings(reports[i].Timings, len(findings.Doors))
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(findings.Doors, func(r fleet.DoorResult) bool { return r.Door == door })
		if at >= 0 {
			result := RegionResult{Region: region.Name, DoorResult: findings.Doors[at], Timing: timings[at]}
			results = append(results, result)
		}
	}
	return results, nil
}

func lastFailure(f *snapshot.FleetStatus, door fleet.Door) *Failure {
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
	return failure
}

func (f *Failure) explain(evidence store.Evidence, door fleet.Door) {
	if i := slices.IndexFunc(evidence.Doors, func(d fleet.DoorVerdict) bool { return d.Door == door }); i >= 0 {
		f.Stage = evidence.Doors[i].Stage
		f.Detail = evidence.Doors[i].Detail
		f.Witnesses = evidence.Witnesses(evidence.Doors[i])
	}
}
