package aggregator

import (
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/notice"
	"ajar/fleet/timeline"
	"ajar/fleet/watch"
	"ajar/store"
)

// draft is a pass's working copy of one fleet.
type draft struct {
	before *fleetState
	// standing's own Watch is out of date until the draft is collected.
	standing store.Standing
	watch    watch.Watch
	verdict  *fleet.Verdict
	// ownTimeline means that watch.Timeline is a copy, which may be written to.
	ownTimeline bool
	evidence    map[fleet.Instant]store.Evidence
	// latency holds the steps that this pass finished, by slot.
	latency map[int]store.LatencyStep
}

func (p *pass) draft(id fleet.ID) *draft {
	if d := p.drafts[id]; d != nil {
		return d
	}
	state := p.mirror.fleets[id]
	d := &draft{before: state, standing: *state.standing, verdict: state.verdict, watch: watch.Watch{
		Revision: state.Revision, PageURL: p.alertURL(state.Org, state.Fleet.Fleet.Name), Now: p.now, Regions: p.unrevoked,
		State: state.standing.Watch.Clone(), Timeline: state.timeline, Incidents: state.incidents,
	}}
	d.standing.Reported = make(map[string]fleet.Instant, len(p.live))
	maps.Copy(d.standing.Reported, state.standing.Reported)
	d.standing.Latency.Regions = slices.Clone(d.standing.Latency.Regions)
	p.drafts[id] = d
	return d
}

// record writes a judged round into the timeline and, if it is the next and came in time,
// counts it towards alerts.
func (p *pass) record(r *pending, judged *memo) {
	d := p.draft(r.Fleet)
	v := judged.verdict
	covered := fleet.Period{Start: max(r.Round.Start, judged.revision.Since), End: r.Round.End}
	upkeep := fleet.Upkeep{Period: covered, Windows: d.before.windowsAcross(judged.revision, d.standing.Edit, covered)}
	upkeep.Probed = upkeep.Windows.At(max(covered.Start, r.Round.Start.Add(judged.delay)))
	changed := d.paint(judged.outcome.Under(upkeep), v, r.timely)
	for _, voter := range judged.voters {
		d.standing.Reported[voter.Region] = max(d.standing.Reported[voter.Region], r.Round.End)
	}
	if v.Revision > d.standing.Revision && r.Round.End > d.standing.Round.Start || v.Revision == d.standing.Revision && r.Round.Start >= d.standing.Round.Start {
		if judged.shown == nil {
			judged.shown = v.Remembering(d.verdict)
		}
		d.verdict = judged.shown
		d.standing.Round = r.Round
		d.standing.Revision = v.Revision
		d.standing.From = covered.Start
		d.standing.Probed = upkeep.Probed
	}
	d.cutLongRound()
	switch {
	case d.before.Removed():
	case d.before.Fleet.Fleet.Timer != nil && judged.revision.Fleet.Timer == nil: // a probe from before it became a timer
	case r.timely && d.watch.State.Counts(r.Round, v.Revision):
		d.watch.Count(r.Round, v, upkeep)
		d.addLatency(covered.Start, judged)
		// A timer is judged whether or not any prober works, so it vouches only where there is nothing else.
		p.sawFleet = p.sawFleet || len(judged.voters) > 0 && v.State != fleet.Unknown || len(p.view.Load().assignment.Fleets) == 0
	case changed:
		d.watch.Amend(covered.Start)
	}
}

// paint records a round's spans, and reports whether they told the timeline anything new.
func (d *draft) paint(spans []timeline.Span, v *fleet.Verdict, timely bool) (changed bool) {
	for i, span := range spans {
		if !d.watch.Timeline.Lacks(span) {
			continue
		}
		changed = true
		d.own()
		// A backlog comes newest first, so each batch of it begins after a gap that is about to be filled.
		// The second span is where an outage begins that was first seen inside a window.
		worthKeeping := i == 0 && timely || i <= 1 && v.State != fleet.Up
		if worthKeeping && d.watch.Timeline.Lacks(timeline.Span{Start: span.Start - 1, End: span.Start, Outcome: span.Outcome}) {
			d.keepEvidence(span.Start, v)
		}
		d.watch.Timeline = d.watch.Timeline.Record(fleet.Round{Start: span.Start, End: span.End}, span.Outcome)
	}
	return changed
}

func (d *draft) own() {
	if !d.ownTimeline {
		d.watch.Timeline = slices.Clone(d.watch.Timeline)
		d.ownTimeline = true
	}
}

// cutLongRound forgets the rest of a round whose interval has since been shortened, or it
// would speak for any gap among the shorter ones. Mirrors learn only of what is painted.
func (d *draft) cutLongRound() {
	t := d.watch.Timeline
	newest := d.standing.Round
	if t.End() <= newest.End {
		return
	}
	if last := t[len(t)-1].Outcome; last.Revision < d.standing.Revision && last.Interval > d.verdict.Interval {
		unknown := timeline.NewOutcome(&fleet.Verdict{Revision: last.Revision, Interval: d.verdict.Interval})
		d.own()
		d.watch.Timeline = d.watch.Timeline.Paint(timeline.Span{Start: newest.End, End: t.End(), Outcome: unknown})
	}
}

// maxEvidence bounds what one change of state keeps for ever.
const maxEvidence = 200

func (d *draft) keepEvidence(at fleet.Instant, v *fleet.Verdict) {
	evidence := store.Evidence{At: at, State: v.State}
	for _, region := range v.Regions {
		evidence.Regions = append(evidence.Regions, region.Name)
	}
	for _, door := range v.Doors {
		sawClosed := slices.ContainsFunc(door.Views, func(view fleet.View) bool { return view.State == fleet.Closed })
		if (sawClosed || door.Slow || door.DeadAddress) && len(evidence.Doors) < maxEvidence {
			door.Certificates = nil
			evidence.Doors = append(evidence.Doors, door)
		}
	}
	if d.evidence == nil {
		d.evidence = map[fleet.Instant]store.Evidence{}
	}
	d.evidence[at] = evidence
}

// collect adds what changed in a draft to the judgement.
func (p *pass) collect(d *draft) {
	j := &p.judgement
	id := d.before.ID
	if d.ownTimeline {
		written, deleted := d.watch.Timeline.Diff(d.before.timeline)
		j.Spans = appendOf(j.Spans, id, written...)
		j.DeletedSpans = appendOf(j.DeletedSpans, id, deleted...)
	}
	d.standing.Watch = d.watch.State
	// A pointer into the draft would keep it, and through it every earlier round, in the mirror.
	j.Standings = appendOf(j.Standings, id, new(d.standing))
	if d.verdict != d.before.verdict {
		j.Verdicts = appendOf(j.Verdicts, id, d.verdict)
	}
	for _, evidence := range d.evidence {
		j.Evidence = appendOf(j.Evidence, id, evidence)
	}
	for _, step := range d.latency {
		j.Latencies = appendOf(j.Latencies, id, step)
	}
	for _, incident := range d.watch.Changed {
		j.Incidents = append(j.Incidents, store.Incident{Org: d.before.Org, Incident: incident})
	}
	for _, event := range d.watch.Events {
		p.raise(d.before.Org, id, event)
		if public, ok := notice.Outage(event, id, d.before.Fleet.Fleet.Title); ok {
			j.Alerts = append(j.Alerts, store.Alert{Org: d.before.Org, Fleet: id, Event: public, Public: true})
		}
	}
}

func appendOf[T any](rows []store.Of[T], id fleet.ID, values ...T) []store.Of[T] {
	for _, value := range values {
		rows = append(rows, store.Of[T]{Fleet: id, Value: value})
	}
	return rows
}
