package mirror

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
	"ajar/store"
)

// Apply returns the State that follows from changes that the database has committed.
func (s *State) Apply(c store.Changes) *State {
	b := builder{State: new(*s), orgs: map[store.OrgID]*Org{}, fleets: map[fleet.ID]*FleetState{}}
	b.Position = c.Position
	b.applyEdits(c)
	b.applyRounds(c)
	b.applyIncidents(c.Incidents)
	b.applyImports(c.Imported)
	if len(c.Registrations) > 0 {
		b.Registrations = copyOf(s.Registrations)
		for _, registration := range c.Registrations {
			b.Registrations[registration.Domain] = registration
		}
	}
	b.finish()
	if b.Edition != s.Edition {
		b.Shortest = 0
		for _, org := range b.Orgs.All() {
			b.Shortest = shorter(b.Shortest, org.Shortest)
		}
	}
	return b.State
}

// builder makes the next State. Until finish, what it has written to are copies in orgs and fleets.
type builder struct {
	*State
	orgs   map[store.OrgID]*Org
	fleets map[fleet.ID]*FleetState
}

func (b builder) editFleet(id fleet.ID) *FleetState {
	if b.fleets[id] == nil {
		b.fleets[id] = new(*cmp.Or(b.Fleets.Get(id), unjudged))
	}
	return b.fleets[id]
}

// unjudged is a fleet before its first round.
var unjudged = &FleetState{Standing: &store.Standing{}, Verdict: &fleet.Verdict{}}

func (b builder) editOrg(id store.OrgID) *Org {
	if b.orgs[id] == nil {
		b.orgs[id] = new(*cmp.Or(b.Orgs.Get(id), &Org{}))
	}
	return b.orgs[id]
}

func (b builder) applyEdits(c store.Changes) {
	if len(c.Orgs)+len(c.Fleets)+len(c.Reservations) == 0 {
		return
	}
	b.Edition++
	for _, org := range c.Orgs {
		b.editOrg(org.ID).Org = org
	}
	edited := map[store.OrgID][]fleet.ID{}
	for _, record := range c.Fleets {
		edited[record.Org] = append(edited[record.Org], record.ID)
		f := b.editFleet(record.ID)
		f.FleetRecord = trimmed(record)
		f.Edition = b.Edition
		f.Uses = sync.OnceValue(f.Fleet.Uses)
	}
	for id, fleets := range edited {
		b.relist(b.editOrg(id), fleets)
	}
	if len(c.Reservations) > 0 {
		b.GivenUp = copyOf(b.GivenUp)
		for _, r := range c.Reservations {
			b.GivenUp[r.Digest] = r.Reserved
		}
	}
}

// trimmed keeps of a removed fleet only what ending its alarms and reporting its past need,
// since there is no limit to such fleets.
func trimmed(record store.FleetRecord) store.FleetRecord {
	if record.Removed() {
		full := record.Fleet
		record.Fleet = &fleet.Fleet{
			Name: full.Name, Title: full.Title, Interval: full.Interval, Timer: full.Timer,
			SLO: full.SLO, LatencySLO: full.LatencySLO,
		}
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
		f.count()
	}
	for _, row := range c.Standings {
		b.editFleet(row.Fleet).Standing = row.Value
	}
	for _, row := range c.Verdicts {
		b.editFleet(row.Fleet).Verdict = row.Value
	}
	for _, row := range c.Ledgers {
		b.editFleet(row.Fleet).Ledger = *row.Value
	}
	for _, row := range c.Latencies {
		b.editFleet(row.Fleet).Latency = *row.Value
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
		org.Declaring = xslices.Filter(org.Incidents, func(i fleet.Incident) bool {
			return i.Declares() != fleet.Unknown
		})
	}
	for id, incidents := range ofFleet {
		f := b.editFleet(id)
		f.Incidents = mergeIncidents(f.Incidents, incidents)
		f.Discounted = xslices.Filter(f.Incidents, func(i fleet.Incident) bool { return i.Discount != nil })
		slices.SortFunc(f.Discounted, fleet.NewestFirst)
		f.count()
	}
}

func (b builder) applyImports(changed []store.ImportedHistory) {
	for _, h := range changed {
		if h.Fleet == 0 {
			org := b.editOrg(h.Org)
			org.Imported = copyOf(org.Imported)
			org.Imported[h.Component] = h.Timeline
			continue
		}
		f := b.editFleet(h.Fleet)
		f.Imported = h.Timeline
		f.count()
	}
}

func (f *FleetState) count() { f.Counted = f.Timeline.Counted(f.Discounted).After(f.Imported) }

// mergeIncidents returns a new list in which the changed incidents replace the old ones with their ids.
func mergeIncidents(old, changed []fleet.Incident) []fleet.Incident {
	replaced := make(map[string]bool, len(changed))
	for _, incident := range changed {
		replaced[incident.ID] = true
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(i fleet.Incident) bool { return replaced[i.ID] })
	return slices.DeleteFunc(append(kept, changed...), func(i fleet.Incident) bool { return i.Deleted })
}

// relist brings an organisation's lists up to date with its fleets that were edited.
func (b builder) relist(org *Org, edited []fleet.ID) {
	isKnown := func(id fleet.ID) bool { return b.Fleets.Get(id) != nil }
	org.AllFleets = append(slices.Clip(org.AllFleets), slices.DeleteFunc(slices.Clone(edited), isKnown)...)
	var current []*FleetState
	for _, id := range slices.Concat(org.Fleets, edited) {
		if f := cmp.Or(b.fleets[id], b.Fleets.Get(id)); !f.Removed() {
			current = append(current, f)
		}
	}
	slices.SortFunc(current, func(x, y *FleetState) int { return cmp.Compare(x.Place, y.Place) })
	org.Fleets = nil
	org.Shortest = 0
	for _, f := range slices.Compact(current) {
		org.Fleets = append(org.Fleets, f.ID)
		if f.Fleet.Timer == nil && !f.Fleet.Paused {
			org.Shortest = shorter(org.Shortest, f.Fleet.Interval)
		}
	}
}

// shorter is min, where zero means none.
func shorter(a, b time.Duration) time.Duration { return cmp.Or(min(a, b), a, b) }

// finish puts the copies into the State, and drops what belongs to deleted organisations.
func (b builder) finish() {
	for id, f := range b.fleets {
		if f.ID == 0 {
			delete(b.fleets, id) // rows of a fleet that does not exist
		}
	}
	for id, org := range b.orgs {
		if org.ID != 0 && org.Deleted == 0 {
			continue
		}
		b.orgs[id] = nil
		for _, fleetID := range org.AllFleets {
			b.fleets[fleetID] = nil
		}
	}
	b.Orgs = b.Orgs.With(b.orgs)
	b.Fleets = b.Fleets.With(b.fleets)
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
