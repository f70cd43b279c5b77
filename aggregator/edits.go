package aggregator

import (
	"context"
	"errors"
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
)

// followEdits does what the edits of fleets call for, without waiting for their next rounds.
func (p *pass) followEdits(ctx context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(p.mirror.unfollowed)) {
		state := p.mirror.fleets[id]
		switch {
		case state == nil:
		case state.Removed():
			p.retire(state, fleet.EndRemoved)
		case (state.Fleet.Fleet.Timer != nil) != state.verdict.OfTimer():
			p.changeKind(state)
		default:
			if err := p.followWindows(ctx, state); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) retire(state *fleetState, why fleet.Ending) {
	if !state.standing.Watch.Idle() {
		p.draft(state.ID).watch.Retire(why)
	}
}

// changeKind starts afresh on a fleet that has become a timer, or the reverse.
func (p *pass) changeKind(state *fleetState) {
	p.retire(state, fleet.EndReplaced)
	if state.verdict.Revision != 0 {
		p.draft(state.ID).verdict = &fleet.Verdict{}
	}
}

// followWindows sets apart anew what is left of the newest round, which was recorded up to its
// end when it was judged. With long rounds, whole windows begin and end in that time.
func (p *pass) followWindows(ctx context.Context, state *fleetState) error {
	standing := state.standing
	if standing.From == 0 || state.verdict.Revision == 0 {
		return nil
	}
	rest := fleet.Period{Start: max(standing.From, standing.Edit.At), End: standing.Round.End}
	plan := state.Revision
	edit := store.Edit{Revision: state.Number, At: p.now}
	if followed := max(standing.Revision, standing.Edit.Revision); followed < state.Number {
		p.draft(state.ID).standing.Edit = edit
		if len(state.Windows.Overlapping(rest.Start, p.now)) == 0 {
			rest.Start = max(rest.Start, p.now)
		} else {
			// A window may have been started or ended by hand too, while the old plan held.
			var err error
			plan, err = p.intake.revision(ctx, state.ID, followed)
			if errors.Is(err, store.ErrNotFound) {
				return nil // its organisation has just been deleted
			} else if err != nil {
				return err
			}
		}
	}
	upkeep := fleet.Upkeep{Period: rest, Windows: state.windowsAcross(plan, edit, rest), Probed: standing.Probed}
	spans := timeline.NewOutcome(state.verdict).Under(upkeep)
	if !slices.ContainsFunc(spans, state.timeline.Lacks) {
		return nil
	}
	d := p.draft(state.ID)
	d.paint(spans, state.verdict, false)
	if standing.Round == standing.Watch.Counted {
		d.watch.Recount(state.verdict, upkeep)
	}
	return nil
}
