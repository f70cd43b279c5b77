package mirror

import (
	"cmp"
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
)

// Apply returns the State that follows from changes that the database has committed.
func (s *State) Apply(c store.Changes) *State {
	if c.Seq == s.Seq {
		return s
	}
	b := builder{State: new(*s), base: s}
	b.Seq = c.Seq
	b.Orgs = maps.Clone(s.Orgs)
	b.Fleets = maps.Clone(s.Fleets)
	b.applyEdits(c)
	b.applyRounds(c)
	b.applyIncidents(c.Incidents)
	if len(c.Registrations) > 0 {
		b.Registrations = copyOf(s.Registrations)
		for _, registration := range c.Registrations {
			b.Registrations[registration.Domain] = registration
		}
	}
	if b.Edition != s.Edition {
		b.relist()
	}
	return b.State
}

// builder makes the next State, and copies each value of the base before it first writes to it.
type builder struct {
	*State
	base *State
}

func (b builder) editFleet(id fleet.ID) *FleetState {
	switch f := b.Fleets[id]; f {
	case nil:
		b.Fleets[id] = &FleetState{Standing: &store.Standing{}, Verdict: &fleet.Verdict{}}
	case b.base.Fleets[id]:
		b.Fleets[id] = new(*f)
	}
	return b.Fleets[id]
}

func (b builder) editOrg(id store.OrgID) *Org {
	switch org := b.Orgs[id]; org {
	case nil:
		return &Org{} // it has been deleted, and nothing of it is kept
	case b.base.Orgs[id]:
		b.Orgs[id] = new(*org)
	}
	return b.Orgs[id]
}

func (b builder) applyEdits(c store.Changes) {
	if len(c.Orgs)+len(c.Fleets)+len(c.Reservations) == 0 {
		return
	}
	b.Edition++
	for _, org := range c.Orgs {
		edited := b.editOrg(org.ID)
		edited.Org = org
		b.Orgs[org.ID] = edited
	}
	for _, record := range c.Fleets {
		b.editOrg(record.Org) // its list of fleets may change
		f := b.editFleet(record.ID)
		f.FleetRecord = trimmed(record)
		f.Edition = b.Edition
	}
	if len(c.Reservations) > 0 {
		b.GivenUp = copyOf(b.GivenUp)
		for _, r := range c.Reservations {
			b.GivenUp[r.Digest] = r.Reserved
		}
	}
}

// trimmed keeps of a removed fleet only what ending its alarms needs, since there is no limit to such fleets.
func trimmed(record store.FleetRecord) store.FleetRecord {
	if record.Removed() {
		full := record.Fleet
		record.Fleet = &fleet.Fleet{Name: full.Name, Title: full.Title, Interval: full.Interval}
		record.Spec = ""
	}
	return record
}

func (b builder) applyRounds(c store.Changes) {
	for id, spans := range byFleet(c.Spans) {
		f := b.editFleet(id)
		f.Timeline = append(make(timeline.Timeline, 0, len(f.Timeline)+len(spans)), f.Timeline...)
		slices.SortFunc(spans, func(a, b timeline.Span) int { return cmp.Compare(a.Start, b.Start) })
		for _, span := range spans {
			f.Timeline = f.Timeline.Overwrite(span)
		}
	}
	for _, row := range c.Standings {
		b.editFleet(row.Fleet).Standing = row.Value
	}
	for _, row := range c.Verdicts {
		b.editFleet(row.Fleet).Verdict = row.Value
	}
	for id, steps := range byFleet(c.Latencies) {
		f := b.editFleet(id)
		slices.SortFunc(steps, func(a, b store.LatencyStep) int { return cmp.Compare(a.Start, b.Start) })
		f.latency = extendLatency(f.latency, steps, steps[len(steps)-1].Start)
	}
}

func (b builder) applyIncidents(changed []store.Incident) {
	ofOrg := map[store.OrgID][]fleet.Incident{}
	ofFleet := map[fleet.ID][]fleet.Incident{}
	for _, i := range changed {
		ofOrg[i.Org] = append(ofOrg[i.Org], i.Incident)
		if i.Fleet != 0 {
			ofFleet[i.Fleet] = append(ofFleet[i.Fleet], i.Incident)
		}
	}
	for id, incidents := range ofOrg {
		org := b.editOrg(id)
		org.Incidents = mergeIncidents(org.Incidents, incidents)
		slices.SortFunc(org.Incidents, fleet.NewestFirst)
	}
	for id, incidents := range ofFleet {
		f := b.editFleet(id)
		f.Incidents = mergeIncidents(f.Incidents, incidents)
	}
}

// mergeIncidents returns a new list in which the changed incidents replace the old ones with their ids.
func mergeIncidents(old, changed []fleet.Incident) []fleet.Incident {
	replaced := make(map[string]bool, len(changed))
	for _, incident := range changed {
		replaced[incident.ID] = true
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(i fleet.Incident) bool { return replaced[i.ID] })
	return append(kept, changed...)
}

// relist drops what belongs to deleted organisations, and makes the lists of current fleets anew.
func (b builder) relist() {
	maps.DeleteFunc(b.Orgs, func(_ store.OrgID, org *Org) bool { return org.Deleted != 0 })
	maps.DeleteFunc(b.Fleets, func(_ fleet.ID, f *FleetState) bool { return b.Orgs[f.Org] == nil })
	b.Probed = nil
	b.Timers = nil
	listed := map[store.OrgID][]fleet.ID{}
	for _, id := range slices.Sorted(maps.Keys(b.Fleets)) {
		f := b.Fleets[id]
		if f.Removed() {
			continue
		}
		listed[f.Org] = append(listed[f.Org], id)
		if f.Fleet.Timer != nil {
			b.Timers = append(b.Timers, id)
		} else {
			b.Probed = append(b.Probed, id)
		}
	}
	byPlace := func(x, y fleet.ID) int { return cmp.Compare(b.Fleets[x].Place, b.Fleets[y].Place) }
	for id, org := range b.Orgs {
		if org != b.base.Orgs[id] {
			org.Fleets = listed[id]
			slices.SortFunc(org.Fleets, byPlace)
		}
	}
}

func byFleet[T any](rows []store.Of[T]) map[fleet.ID][]T {
	grouped := map[fleet.ID][]T{}
	for _, row := range rows {
		grouped[row.Fleet] = append(grouped[row.Fleet], row.Value)
	}
	return grouped
}

// copyOf is maps.Clone, but never returns nil.
func copyOf[V any](old map[string]V) map[string]V {
	return maps.Collect(maps.All(old))
}
