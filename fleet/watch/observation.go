package watch

import (
	"cmp"
	"slices"

	"ajar/fleet"
)

// signal is what one round says of one subject.
type signal uint8

const (
	// noSignal neither counts nor clears: the subject is unknown.
	noSignal signal = iota
	good
	bad
)

// observation is one subject in one round.
type observation struct {
	subject Subject
	key     string
	signal  signal
	// doors index the verdict's doors that the subject stands for, and closed those of
	// them that are closed and count against it.
	doors, closed []int
	// exposed is a bad round's first instant outside maintenance, or zero if it has none.
	exposed fleet.Instant
	// excused means that a bad round was probed inside a window.
	excused bool
	// counted is set once a bad round has been added to the alarm's streak.
	counted bool
	// departed means that the subject has left the fleet, and standby that it has left only by becoming one.
	departed, standby bool
	// alarm is filled in once the observation is to be announced.
	alarm Alarm
}

// observer turns a verdict into observations.
type observer struct {
	fleet   *fleet.Fleet
	verdict *fleet.Verdict
	maint   fleet.RoundWindows
}

// observe lists a round's observations, widest first. Partial is the signal for fleet.partial.
func observe(f *fleet.Fleet, v *fleet.Verdict, maint fleet.RoundWindows, partial signal) []observation {
	o := observer{fleet: f, verdict: v, maint: maint}
	return slices.Concat(o.wholeFleet(partial), o.pathsAndHosts(), o.doors())
}

func newObservation(subject Subject, s signal) observation {
	return observation{subject: subject, key: subject.key(), signal: s}
}

// markBad makes an observation bad on account of a host or, for "", the whole fleet. With several hosts,
// it is exposed as soon as one is, and excused only if all are.
func (o observer) markBad(obs *observation, host string) {
	exposed := o.maint.Exposed(host)
	if obs.exposed == 0 || exposed != 0 && exposed < obs.exposed {
		obs.exposed = exposed
	}
	obs.excused = o.maint.Probed.Covers(host) && (obs.excused || obs.signal != bad)
	obs.signal = bad
}

func (o observer) wholeFleet(partial signal) []observation {
	down := newObservation(Subject{Type: fleet.FleetDown}, good)
	switch o.verdict.State {
	case fleet.Down:
		o.markBad(&down, "")
	case fleet.Unknown:
		down.signal = noSignal
	}
	lockout := newObservation(Subject{Type: fleet.FleetPartial}, noSignal)
	if partial == bad {
		o.markBad(&lockout, "")
	}
	lockout.signal = partial
	return []observation{down, lockout, o.atRisk()}
}

// atRisk is bad only when hosts have been lost: a fleet that never had a spare raises nothing.
func (o observer) atRisk() observation {
	obs := newObservation(Subject{Type: fleet.FleetAtRisk}, noSignal)
	if !o.verdict.State.Available() {
		return obs
	}
	obs.signal = good
	for _, host := range o.verdict.Hosts {
		switch {
		case o.verdict.Spare > 0 || host.Standby || host.State.Available():
		case host.State == fleet.Down:
			o.markBad(&obs, host.Name)
		case obs.signal == good:
			obs.signal = noSignal
		}
	}
	return obs
}

func (o observer) pathsAndHosts() []observation {
	byPath := map[fleet.Path][]int{}
	byHost := map[string][]int{}
	for i := range o.verdict.Doors {
		door := o.verdict.Doors[i].Door
		byHost[door.Host] = append(byHost[door.Host], i)
		for _, path := range door.Paths() {
			byPath[path] = append(byPath[path], i)
		}
	}
	var observations []observation
	for _, p := range o.verdict.Paths {
		subject := Subject{Type: fleet.PathDown, Path: p.Path}
		observations = append(observations, o.group(subject, p.State, byPath[p.Path]))
	}
	for _, h := range o.verdict.Hosts {
		subject := Subject{Type: fleet.HostDown, Host: h.Name}
		observations = append(observations, o.group(subject, h.State, byHost[h.Name]))
	}
	slices.SortStableFunc(observations, func(a, b observation) int {
		return cmp.Or(cmp.Compare(len(b.doors), len(a.doors)), cmp.Compare(o.rank(a), o.rank(b)))
	})
	return observations
}

// rank picks, among subjects with the very same doors, the one that best names the cause.
func (o observer) rank(obs observation) int {
	pastDNS := func(door int) bool { return o.verdict.Doors[door].Stage != fleet.StageDNS }
	kind := obs.subject.Path.Kind
	switch {
	case kind == fleet.ByProvider && !slices.ContainsFunc(obs.closed, pastDNS):
		return 0
	case kind == fleet.ByProtocol:
		return 1
	case obs.subject.Type == fleet.HostDown:
		return 2
	default:
		return 3
	}
}

// group observes a path, a host or a door, whose own verdict is state.
func (o observer) group(subject Subject, state fleet.State, doors []int) observation {
	obs := newObservation(subject, noSignal)
	obs.doors = doors
	if state.Available() {
		obs.signal = good
		return obs
	}
	expected := fleet.Without(doors, func(i int) bool { return o.fleet.Standby(o.verdict.Doors[i].Door.Host) })
	if len(expected) == 0 {
		// An alarm from before it was made a standby would otherwise never end.
		obs.signal = good
		obs.departed = true
		obs.standby = true
	}
	if state != fleet.Down {
		return obs
	}
	for _, i := range expected {
		o.markBad(&obs, o.verdict.Doors[i].Door.Host)
	}
	for _, i := range expected {
		d := &o.verdict.Doors[i]
		if d.State == fleet.Closed && (obs.excused || !o.maint.Probed.Covers(d.Door.Host)) {
			obs.closed = append(obs.closed, i)
		}
	}
	return obs
}

var doorStates = [...]fleet.State{fleet.Untested: fleet.Unknown, fleet.Open: fleet.Up, fleet.Closed: fleet.Down}

func (o observer) doors() []observation {
	observations := make([]observation, len(o.verdict.Doors))
	for i := range observations {
		d := &o.verdict.Doors[i]
		subject := Subject{Type: fleet.DoorClosed, Host: d.Door.Host, Door: d.Door}
		observations[i] = o.group(subject, doorStates[d.State], []int{i})
	}
	return observations
}
