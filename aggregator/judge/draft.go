package judge

import (
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/fleet/watch"
	"ajar/store"
	"ajar/store/mirror"
)

// draft is a pass's working copy of one fleet.
type draft struct {
	before *mirror.FleetState
	// standing's own Watch is out of date until the draft is added to a judgement.
	standing store.Standing
	watch    watch.Watch
	verdict  *fleet.Verdict
	// ownsTimeline means that watch.Timeline is a copy, which may be written to.
	ownsTimeline bool
	evidence     map[fleet.Instant]store.Evidence
	// latency is nil unless this pass has finished a step.
	latency snapshot.Latencies
	// tallies are to be added to the ledger.
	tallies []*timeline.Tally
}

// draft returns the pass's working copy of a fleet, and makes it on first use.
func (p *pass) draft(id fleet.ID) *draft {
	if d := p.drafts[id]; d != nil {
		return d
	}
	f := p.state.Fleets.Get(id)
	d := &draft{before: f, standing: *f.Standing, verdict: f.Verdict}
	page, _ := p.pageFor(f.Org, f.Fleet)
	d.watch = watch.Watch{
		Revision:  f.Revision,
		PageURL:   p.pageURL(f.Org, f.Fleet),
		Now:       p.now,
		Regions:   p.state.VoterNames(f),
		State:     f.Standing.Watch.Clone(),
		Timeline:  f.Timeline,
		Incidents: f.Incidents,

		PageForCustomers: page.Site.ForCustomers(),
	}
	d.standing.Reported = make(map[string]fleet.Instant, len(d.watch.Regions))
	// Only the present regions are kept, or there would be no end to them.
	for _, region := range d.watch.Regions {
		if reported := f.Standing.Reported[region]; reported != 0 {
			d.standing.Reported[region] = reported
		}
	}
	d.standing.Latency.Regions = slices.Clone(d.standing.Latency.Regions)
	d.standing.Attempts = d.standing.Attempts.Clone()
	p.drafts[id] = d
	p.fleets[id] = f
	return d
}

// record writes a judged round into the timeline and, if it is the next and came in time,
// counts it towards alerts.
func (p *pass) record(pending *pendingRound, judged *judgedRound) {
	d := p.draft(pending.Fleet)
	round := pending.Round
	timely := pending.timely
	v := judged.verdict
	covered := fleet.Period{Start: max(round.Start, judged.revision.Since), End: round.End}
	windows := p.windowsAcross(d.before, judged.revision, d.standing.Edit, covered)
	probedAt := max(covered.Start, round.Start.Add(judged.delay))
	maint := fleet.RoundWindows{Period: covered, Windows: windows, Probed: windows.At(probedAt)}
	if pause := d.before.LastPause(); v.Revision <= pause.Revision || pause.Ongoing() {
		d.recordUnheard(pause, judged, maint, pending.regions)
		return
	}

	changed := d.paint(judged.outcome.Under(maint), v, timely)
	for _, voter := range judged.voters {
		d.standing.Reported[voter.Region] = max(d.standing.Reported[voter.Region], round.End)
	}
	if d.isNewest(round, v.Revision) {
		d.setNewest(round, judged, maint)
	}
	d.cutLongRound()
	reports := judged.withTimings()
	d.addAttempts(judged, reports, pending.regions, maint)

	becameTimer := d.before.Fleet.Timer != nil && judged.revision.Fleet.Timer == nil
	switch {
	case d.before.Removed(), becameTimer:
		// The round is only history.
	case timely && d.watch.State.Counts(round, v.Revision):
		d.copyTimeline()
		d.watch.CountBrownouts(v, fleet.Voting(reports), maint)
		d.watch.Count(round, v, maint)
		d.addLatency(covered.Start, reports)
		// A timer is judged whether or not any prober works, so it vouches only where there is nothing else.
		probed := len(judged.voters) > 0 && v.State != fleet.Unknown
		p.sawFleet = p.sawFleet || probed || p.state.Shortest == 0
	case changed:
		d.watch.Amend(covered.Start)
	}
}

// isNewest reports whether a round, judged under that revision, takes the place of the one that pages show.
func (d *draft) isNewest(round fleet.Round, revision int64) bool {
	if revision == d.standing.Revision {
		return round.Start >= d.standing.Round.Start
	}
	return revision > d.standing.Revision && round.End > d.standing.Round.Start
}

func (d *draft) setNewest(round fleet.Round, judged *judgedRound, maint fleet.RoundWindows) {
	if judged.shown == nil {
		judged.shown = judged.verdict.ShownAfter(d.verdict)
	}
	d.verdict = judged.shown
	d.standing.Round = round
	d.standing.Revision = judged.verdict.Revision
	d.standing.From = maint.Start
	d.standing.Probed = maint.Probed
}

// paint records a round's spans, and reports whether they told the timeline anything new.
func (d *draft) paint(spans []timeline.Span, v *fleet.Verdict, timely bool) (changed bool) {
	for i, span := range spans {
		span.Outcome = span.Outcome.WithFlaky(d.watch.IsFlaky(span))
		if !d.watch.Timeline.Lacks(span) {
			continue
		}
		changed = true
		d.copyTimeline()
		// A backlog comes newest first, so each batch of it begins after a gap that is about to be filled.
		// The second span is where an outage begins that was first seen inside a window.
		worthKeeping := i == 0 && timely || i <= 1 && v.State != fleet.Up
		justBefore := timeline.Span{Start: span.Start - 1, End: span.Start, Outcome: span.Outcome}
		if worthKeeping && d.watch.Timeline.Lacks(justBefore) {
			d.keepEvidence(span.Start, v)
		}
		d.watch.Timeline = d.watch.Timeline.Record(fleet.Period{Start: span.Start, End: span.End}, span.Outcome)
	}
	return changed
}

// copyTimeline must come before any write to the timeline, which is shared with the State until then.
func (d *draft) copyTimeline() {
	if !d.ownsTimeline {
		d.watch.Timeline = slices.Clone(d.watch.Timeline)
		d.ownsTimeline = true
	}
}

// cutLongRound marks as unknown the rest of a round whose interval has since been shortened, or it would
// speak for any gap among the shorter ones. It paints over it, since a State does not learn of deleted spans.
func (d *draft) cutLongRound() {
	t := d.watch.Timeline
	newest := d.standing.Round
	if t.End() <= newest.End {
		return
	}
	if last := t[len(t)-1].Outcome; last.Revision < d.standing.Revision && last.Interval > d.verdict.Interval {
		unknown := timeline.NewOutcome(&fleet.Verdict{Revision: last.Revision, Interval: d.verdict.Interval})
		d.copyTimeline()
		d.watch.Timeline = d.watch.Timeline.Overwrite(timeline.Span{Start: newest.End, End: t.End(), Outcome: unknown})
	}
}

// maxEvidenceDoors bounds what one change of state keeps for ever.
const maxEvidenceDoors = 200

func (d *draft) keepEvidence(at fleet.Instant, v *fleet.Verdict) {
	evidence := store.Evidence{At: at, State: v.State}
	for _, region := range v.Regions {
		evidence.Regions = append(evidence.Regions, region.Name)
	}
	for _, door := range v.Doors {
		sawClosed := slices.ContainsFunc(door.Views, func(view fleet.View) bool { return view.State == fleet.Closed })
		if (sawClosed || door.Slow || door.DeadAddress) && len(evidence.Doors) < maxEvidenceDoors {
			door.Certificates = nil
			evidence.Doors = append(evidence.Doors, door)
		}
	}
	if d.evidence == nil {
		d.evidence = map[fleet.Instant]store.Evidence{}
	}
	d.evidence[at] = evidence
}

// addTo adds what changed in the draft to a judgement.
func (d *draft) addTo(j *store.Judgement) {
	id := d.before.ID
	org := d.before.Org
	j.Owners[id] = org
	if d.ownsTimeline {
		written, deleted := d.watch.Timeline.Diff(d.before.Timeline)
		j.Spans = appendOf(j.Spans, id, written...)
		j.DeletedSpans = appendOf(j.DeletedSpans, id, deleted...)
	}
	d.standing.Watch = d.watch.State
	// A pointer into the draft would keep it, and through it every earlier round, in memory.
	j.Standings = appendOf(j.Standings, id, new(d.standing))
	if d.verdict != d.before.Verdict {
		j.Verdicts = appendOf(j.Verdicts, id, d.verdict)
	}
	for _, evidence := range d.evidence {
		j.Evidence = appendOf(j.Evidence, id, evidence)
	}
	if d.latency != nil {
		j.Latencies = appendOf(j.Latencies, id, new(d.latency))
	}
	d.addLedgerTo(j)
	for _, incident := range d.watch.Changed {
		j.Incidents = append(j.Incidents, store.Incident{Org: org, Incident: incident})
	}
	for _, event := range d.watch.Events {
		j.Alerts = append(j.Alerts, store.Alert{Org: org, Fleet: id, Event: event})
		if public, ok := fleet.OutageNotice(event, id, d.before.Fleet.Title); ok {
			j.Alerts = append(j.Alerts, store.Alert{Org: org, Fleet: id, Event: public, Public: true})
		}
	}
}

func appendOf[T any](rows []store.Of[T], id fleet.ID, values ...T) []store.Of[T] {
	for _, value := range values {
		rows = append(rows, store.Of[T]{Fleet: id, Value: value})
	}
	return rows
}
