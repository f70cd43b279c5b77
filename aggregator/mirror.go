package aggregator

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/store"
)

// mirror is the database's state in memory. It changes only by applying what the database
// has committed, and replaces its values rather than changing them, so snapshots can share them.
type mirror struct {
	installation string
	seq          store.Seq
	orgs         map[store.OrgID]store.Org
	regions      []store.Region
	fleets       map[fleet.ID]*fleetState
	// listed holds the ids of each organisation's current fleets, in the page's order.
	listed map[store.OrgID][]fleet.ID
	// incidents holds each organisation's, newest first.
	incidents map[store.OrgID][]fleet.Incident
	// edited holds the organisations whose set-up or incidents changed since the last publishing,
	// and relisted says whether any's set-up did.
	edited   map[store.OrgID]bool
	relisted bool
	// unfollowed holds the fleets that were edited since this aggregator last committed a pass.
	unfollowed map[fleet.ID]bool
	// timers holds the ids of the current timers.
	timers        []fleet.ID
	registrations map[string]fleet.Registration
	// givenUp holds the digests of the domains that pages once had.
	givenUp map[string]bool
}

// fleetState is all that is known of one fleet.
type fleetState struct {
	store.Fleet
	timeline timeline.Timeline
	standing *store.Standing
	verdict  *fleet.Verdict
	// latency holds the steps that are finished.
	latency   []snapshot.Latency
	incidents []fleet.Incident
	agenda    *agenda
}

func newMirror() *mirror {
	return &mirror{fleets: map[fleet.ID]*fleetState{}, incidents: map[store.OrgID][]fleet.Incident{}, edited: map[store.OrgID]bool{},
		unfollowed: map[fleet.ID]bool{}, registrations: map[string]fleet.Registration{}}
}

// catchUp reads what others have written, and returns the head that it began from.
func (a *Aggregator) catchUp(ctx context.Context) (store.Head, error) {
	pollCtx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	head, err := a.Store.Head(pollCtx)
	if err != nil {
		return store.Head{}, err
	}
	m := a.mirror
	patience := stepTimeout
	// After a failure the database may be a restored one, whose numbers mean other things.
	if m.installation != head.Installation || m.seq > head.Seq || a.failure != nil && m.seq != head.Seq {
		m = newMirror()
		patience = loadTimeout
		a.memos = map[fleet.ID]*memo{}
		a.intake.forget()
	}
	if m.seq < head.Seq {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		changes, err := a.Store.ChangesSince(ctx, m.seq)
		if err != nil {
			return store.Head{}, err
		}
		a.follow(m, changes)
	}
	m.installation = head.Installation
	m.regions = head.Regions
	a.mirror = m
	return head, nil
}

// follow applies to a mirror what others have written.
func (a *Aggregator) follow(m *mirror, changes store.Changes) {
	deleted := slices.ContainsFunc(changes.Orgs, func(org store.Org) bool { return org.Deleted != 0 })
	m.apply(changes)
	if deleted {
		a.intake.forgetFleets(func(id fleet.ID) bool { return m.fleets[id] == nil })
	}
}

func (m *mirror) apply(c store.Changes) {
	m.seq = c.Seq
	fresh := map[fleet.ID]*fleetState{}
	edit := func(id fleet.ID) *fleetState {
		if fresh[id] == nil {
			state := *cmp.Or(m.fleets[id], &fleetState{standing: &store.Standing{}, verdict: &fleet.Verdict{}})
			fresh[id] = &state
			m.fleets[id] = &state
		}
		return fresh[id]
	}
	for _, f := range c.Fleets {
		state := edit(f.ID)
		state.Fleet = trimmed(f)
		state.agenda = &agenda{}
		m.edited[f.Org] = true
		m.unfollowed[f.ID] = true
	}
	for id, spans := range byFleet(c.Spans) {
		state := edit(id)
		state.timeline = append(make(timeline.Timeline, 0, len(state.timeline)+len(spans)), state.timeline...)
		slices.SortFunc(spans, func(a, b timeline.Span) int { return cmp.Compare(a.Start, b.Start) })
		for _, span := range spans {
			state.timeline = state.timeline.Paint(span)
		}
	}
	for _, row := range c.Standings {
		edit(row.Fleet).standing = row.Value
	}
	for _, row := range c.Verdicts {
		edit(row.Fleet).verdict = row.Value
	}
	for id, steps := range byFleet(c.Latencies) {
		state := edit(id)
		slices.SortFunc(steps, func(a, b store.LatencyStep) int { return cmp.Compare(a.Start, b.Start) })
		state.latency = extended(state.latency, steps, steps[len(steps)-1].Start)
	}
	for id, incidents := range m.applyIncidents(c.Incidents) {
		state := edit(id)
		state.incidents = merged(state.incidents, incidents, incidentID)
	}
	for _, registration := range c.Registrations {
		m.registrations[registration.Domain] = registration
	}
	if len(c.Reservations) > 0 {
		m.givenUp = withReservations(m.givenUp, c.Reservations)
	}
	if len(c.Orgs)+len(c.Fleets)+len(c.Reservations) > 0 {
		m.relist(c.Orgs)
	}
}

// trimmed keeps of a removed fleet only what ending its alarms needs, since there is no limit to such fleets.
func trimmed(f store.Fleet) store.Fleet {
	if f.Removed() {
		full := f.Fleet
		f.Fleet = &fleet.Fleet{Name: full.Name, Title: full.Title, Interval: full.Interval}
		f.Spec = ""
	}
	return f
}

func byFleet[T any](rows []store.Of[T]) map[fleet.ID][]T {
	grouped := map[fleet.ID][]T{}
	for _, row := range rows {
		grouped[row.Fleet] = append(grouped[row.Fleet], row.Value)
	}
	return grouped
}

// merged returns a new list in which the changed values replace the old ones with their keys.
func merged[T any, K comparable](old, changed []T, key func(T) K) []T {
	replaced := make(map[K]bool, len(changed))
	for _, value := range changed {
		replaced[key(value)] = true
	}
	return append(slices.DeleteFunc(slices.Clone(old), func(value T) bool { return replaced[key(value)] }), changed...)
}

func incidentID(i fleet.Incident) string { return i.ID }

// applyIncidents updates each organisation's list, and returns the incidents by fleet.
func (m *mirror) applyIncidents(changed []store.Incident) map[fleet.ID][]fleet.Incident {
	ofOrg := map[store.OrgID][]fleet.Incident{}
	ofFleet := map[fleet.ID][]fleet.Incident{}
	for _, i := range changed {
		ofOrg[i.Org] = append(ofOrg[i.Org], i.Incident)
		if i.Fleet != 0 {
			ofFleet[i.Fleet] = append(ofFleet[i.Fleet], i.Incident)
		}
	}
	for org, incidents := range ofOrg {
		m.edited[org] = true
		m.incidents[org] = merged(m.incidents[org], incidents, incidentID)
		slices.SortFunc(m.incidents[org], fleet.NewestFirst)
	}
	return ofFleet
}

func (m *mirror) relist(orgs []store.Org) {
	previous := m.orgs
	m.orgs = map[store.OrgID]store.Org{}
	m.listed = map[store.OrgID][]fleet.ID{}
	m.timers = nil
	m.relisted = true
	maps.Copy(m.orgs, previous)
	for _, org := range orgs {
		m.orgs[org.ID] = org
		m.edited[org.ID] = true
		if org.Deleted != 0 {
			delete(m.orgs, org.ID)
			delete(m.incidents, org.ID)
		}
	}
	for id, state := range m.fleets {
		if _, exists := m.orgs[state.Org]; !exists {
			delete(m.fleets, id)
		} else if !state.Removed() {
			m.listed[state.Org] = append(m.listed[state.Org], id)
			if state.Fleet.Fleet.Timer != nil {
				m.timers = append(m.timers, id)
			}
		}
	}
	for _, ids := range m.listed {
		slices.SortFunc(ids, func(a, b fleet.ID) int { return cmp.Compare(m.fleets[a].Place, m.fleets[b].Place) })
	}
}
