package customer

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
)

// Component is how one service stands. In a Group's Whole it stands for several.
type Component struct {
	Name, Title, Description string
	State                    State
	History                  History
	// Until is where its figures end.
	Until fleet.Instant
	// Measured is false if incidents alone set it. It then has a history, but must be given no percentage.
	Measured bool
	// isNew means that it is Unknown only because its timers have yet to have their chance to check in.
	isNew bool
}

// UptimeIn adds up the component's time in [from, to).
func (c *Component) UptimeIn(from, to fleet.Instant) timeline.Uptime {
	return c.History.uptime(from, min(to, c.Until))
}

// Uptime is that of the window that ends now. A zero window means all time.
func (c *Component) Uptime(window time.Duration) timeline.Uptime {
	if window == 0 {
		return c.UptimeIn(0, c.Until)
	}
	return c.UptimeIn(c.Until.Add(-window), c.Until)
}

// source is a component with what it is made of, none of which may reach a Page.
type source struct {
	*Component
	needAny bool
	fleets  []*snapshot.FleetStatus
	past    []pastFleet
	// lacksFleet means that it names one which is gone.
	lacksFleet bool
	imported   timeline.Timeline
}

func (s *source) rule() func([]reading) reading {
	if s.needAny {
		return best
	}
	return worst
}

func (s *source) has(id fleet.ID) bool {
	return slices.ContainsFunc(s.fleets, func(f *snapshot.FleetStatus) bool { return f.ID == id }) ||
		slices.ContainsFunc(s.past, func(f pastFleet) bool { return f.ID == id })
}

// isNamedBy reports whether an incident is about the component itself, or about the whole page.
func (s *source) isNamedBy(i fleet.Incident) bool {
	return i.ConcernsAll() || slices.Contains(i.Components, s.Name)
}

// measure works out the state and the history. Manual are the incidents that people opened, and
// began is when the page's history does, which is also that of a component with no fleet.
func (s *source) measure(manual []fleet.Incident, began, now fleet.Instant) {
	s.Until = now
	for _, f := range s.fleets {
		if len(f.Timeline) > 0 && f.Paused == 0 {
			s.Until = min(s.Until, f.Until)
		}
	}
	var histories []History
	var readings []reading
	for _, f := range s.fleets {
		own := incidentsNaming(f.ID, manual)
		histories = append(histories, historyOf(f, s.Until).withDeclarations(own, s.Until))
		r, watched := readingOf(f, now)
		r = withOpen(r, own)
		if watched || r.state != Unknown {
			readings = append(readings, r)
		}
	}
	for _, f := range s.past {
		histories = append(histories, f.history(manual, s.Until))
	}
	history := combine(histories, s.rule())
	current := reading{state: Unknown}
	if s.lacksFleet {
		readings = append(readings, current)
	}
	if !s.Measured {
		current.state = Operational
		since := max(began, s.imported.End())
		history = combine([]History{history, History(nil).with(since, now, current)}, worst)
	} else if len(readings) > 0 {
		current = s.rule()(readings)
	}
	own := fleet.Without(manual, func(i fleet.Incident) bool { return !s.isNamedBy(i) })
	s.State = withOpen(current, own).shown()
	s.isNew = s.State == Unknown && len(readings) == 0 && s.awaitsCheckIns()
	s.History = history.after(s.imported, s.Until).withDeclarations(own, s.Until)
}

func (s *source) awaitsCheckIns() bool {
	isUnderWay := func(f *snapshot.FleetStatus) bool { return !f.AwaitsFirstCheckIn() }
	return len(s.fleets) > 0 && !slices.ContainsFunc(s.fleets, isUnderWay)
}

// readingOf is a fleet's state now. Watched is false for one that is paused or has yet to be checked.
func readingOf(f *snapshot.FleetStatus, now fleet.Instant) (r reading, watched bool) {
	if f.Paused != 0 || f.AwaitsFirstCheckIn() || f.Checked == 0 && !f.Lapsed {
		return reading{state: Unknown}, false
	}
	if f.Lapsed || f.State == fleet.Unknown {
		return reading{state: Unknown}, true
	}
	part := timeline.Part{State: f.State, Maintenance: f.Maintenance.UnderWay(now).Covers("")}
	return felt(part, timeline.NewOutcome(f.Verdict).WithFlaky(f.Flaky)), true
}

// withOpen makes a reading as bad as the open incidents say. What a person knows goes before Unknown.
func withOpen(r reading, incidents []fleet.Incident) reading {
	for _, incident := range incidents {
		said, declares := declared(incident)
		if declares && incident.Ongoing() && (r.shown() == Unknown || said.state.WorseThan(r.shown())) {
			r = said
		}
	}
	return r
}
