package watch

import (
	"cmp"
	"maps"
	"slices"

	"ajar/fleet"
)

// Alarm counts the bad rounds of one thing that can fail.
type Alarm struct {
	Subject `cbor:"1,keyasint"`
	Streak  `cbor:"2,keyasint"`
	// Announced means that the alarm went out, and so its recovery must.
	Announced bool   `cbor:"3,keyasint,omitempty"`
	Incident  string `cbor:"4,keyasint,omitempty"`
	// Uncounted means that the last round to tell found the subject failing inside a window.
	Uncounted bool `cbor:"5,keyasint,omitempty"`
	// Doubted is where such a round outlasted its window. It counts once another round bears it out.
	Doubted fleet.Instant `cbor:"6,keyasint,omitempty"`
}

// fail takes a bad round, and reports whether it counted. Exposed is the round's first instant
// outside maintenance, or zero, and excused says that it was probed inside a window.
func (a *Alarm) fail(exposed fleet.Instant, excused bool) bool {
	failing := a.Doubted != 0 || a.Bad > 0 && a.Good == 0 && !a.Uncounted
	if exposed == 0 || excused && !failing {
		a.Uncounted = true
		a.Doubted = cmp.Or(a.Doubted, exposed)
		return false
	}
	if a.Doubted != 0 {
		a.addBad(a.Doubted, 1)
	}
	a.addBad(exposed, 1)
	a.Uncounted = false
	a.Doubted = 0
	return true
}

// pass takes a good round, which is one inside a window too.
func (a *Alarm) pass(start fleet.Instant) {
	if a.Uncounted {
		a.Good = 0
	}
	a.addGood(start, 1)
	a.Uncounted = false
	a.Doubted = 0
}

// Subject is something that can fail: the type of its alarm, and whichever other field applies.
type Subject struct {
	Type fleet.EventType `cbor:"1,keyasint"`
	Path fleet.Path      `cbor:"2,keyasint,omitzero"`
	Host string          `cbor:"3,keyasint,omitempty"`
	Door fleet.Door      `cbor:"4,keyasint,omitzero"`
}

// name is how the subject appears in fleet.EventData.Subjects.
func (s Subject) name() string {
	switch s.Type {
	case fleet.PathDown:
		return string(s.Path.Kind) + ":" + s.Path.Name
	case fleet.HostDown:
		return "host:" + s.Host
	case fleet.DoorClosed:
		return "door:" + s.Door.ID()
	default:
		return wholeFleet
	}
}

const wholeFleet = "fleet"

func (s Subject) key() string { return string(s.Type) + " " + s.name() }

// Streak is the counting rule: bad rounds add up until enough good ones in a row clear
// them, so that flapping alerts too.
type Streak struct {
	Bad  int `cbor:"1,keyasint"`
	Good int `cbor:"2,keyasint,omitempty"`
	// Since is the start of the first bad round, and Until that of the first good one in a row.
	Since fleet.Instant `cbor:"3,keyasint"`
	Until fleet.Instant `cbor:"4,keyasint,omitempty"`
}

func (s *Streak) addBad(start fleet.Instant, rounds int) {
	if s.Bad == 0 {
		s.Since = start
	}
	s.Bad = s.Bad + rounds
	s.Good = 0
	s.Until = 0
}

func (s *Streak) addGood(start fleet.Instant, rounds int) {
	if s.Good == 0 {
		s.Until = start
	}
	s.Good += rounds
}

func (s Streak) raised(f *fleet.Fleet) bool  { return s.Bad >= f.DownAfter }
func (s Streak) cleared(f *fleet.Fleet) bool { return s.Good >= f.UpAfter }

func (w *Watch) countAlarms(v *fleet.Verdict, upkeep fleet.Upkeep) {
	if len(w.State.Alarms) == 0 && v.State == fleet.Up {
		return
	}
	if w.State.Alarms == nil {
		w.State.Alarms = map[string]Alarm{}
	}
	readings := read(w.Revision.Fleet, v, upkeep, w.followLockedOut(v))
	readings = append(readings, w.departed(readings, v)...)
	var ended []reading
	for i := range readings {
		if w.step(&readings[i], upkeep.Start) {
			ended = append(ended, readings[i])
		}
	}
	w.announceEnds(ended, v)
	w.announceAlarms(w.widest(readings), v)
}

// Recount takes what is left of the round that was counted last, after its windows have changed.
// One that ends early leaves time exposed that the round's failures had been excused for.
func (w *Watch) Recount(v *fleet.Verdict, upkeep fleet.Upkeep) {
	partial := silent
	if v.State.Available() && len(v.RegionsWith(fleet.Closed)) > 0 {
		partial = bad
	}
	readings := read(w.Revision.Fleet, v, upkeep, partial)
	for i := range readings {
		r := &readings[i]
		alarm := w.State.Alarms[r.key]
		if r.signal != bad || !alarm.Uncounted {
			continue
		}
		if alarm.Doubted >= upkeep.Start {
			alarm.Doubted = 0
		} else if alarm.Doubted >= w.State.Counted.Start {
			continue
		}
		r.counted = alarm.fail(r.exposed, r.excused)
		w.State.Alarms[r.key] = alarm
	}
	w.announceAlarms(w.widest(readings), v)
}

// step counts one reading, and reports whether that ended an announced alarm.
func (w *Watch) step(r *reading, start fleet.Instant) bool {
	alarm, pending := w.State.Alarms[r.key]
	switch {
	case r.signal == bad:
		alarm.Subject = r.subject
		r.counted = alarm.fail(r.exposed, r.excused)
	case r.signal == good && pending:
		alarm.pass(start)
		if alarm.Bad == 0 || alarm.cleared(w.Revision.Fleet) {
			delete(w.State.Alarms, r.key)
			r.alarm = alarm
			return alarm.Announced
		}
	default:
		return false
	}
	w.State.Alarms[r.key] = alarm
	return false
}

// departed gives a good reading to each alarm whose subject has left the fleet, so that it
// ends. While some endpoint's doors are not known at all, nothing can be said to have left.
func (w *Watch) departed(readings []reading, v *fleet.Verdict) []reading {
	if slices.ContainsFunc(v.Doors, func(d fleet.DoorVerdict) bool {
		return d.Door.Family == fleet.AnyFamily && d.State == fleet.Untested
	}) {
		return nil
	}
	absent := maps.Clone(w.State.Alarms)
	for _, r := range readings {
		delete(absent, r.key)
	}
	var gone []reading
	for _, key := range slices.Sorted(maps.Keys(absent)) {
		gone = append(gone, reading{subject: absent[key].Subject, key: key, signal: good, departed: true})
	}
	return gone
}

// widest returns the alarms to announce now. One that a wider alarm accounts for waits,
// even while the wider one is still counting, and fires later if it is still true.
func (w *Watch) widest(readings []reading) []reading {
	var due []reading
	covered := map[int]bool{}
	for _, r := range readings {
		alarm, pending := w.State.Alarms[r.key]
		if !pending {
			continue
		}
		accountedFor := len(r.closed) > 0 && !slices.ContainsFunc(r.closed, func(door int) bool { return !covered[door] })
		if r.counted && alarm.raised(w.Revision.Fleet) && !alarm.Announced && !accountedFor {
			r.alarm = alarm
			due = append(due, r)
		}
		if r.subject.Type == fleet.FleetDown {
			break
		}
		for _, door := range r.doors {
			covered[door] = true
		}
	}
	return due
}
