package watch

import (
	"cmp"
	"slices"

	"ajar/fleet"
)

// signal is what one round says of one subject.
type signal uint8

const (
	// silent neither counts nor clears: the subject is unknown.
	silent signal = iota
	good
	bad
)

// reading is one subject in one round.
type reading struct {
	subject Subject
	key     string
	signal  signal
	// doors index the verdict's doors that the subject stands for, and closed those of
	// them that are closed and to blame.
	doors, closed []int
	// A bad reading has exposed, the round's first instant outside maintenance or zero, and
	// excused, which says that it was probed inside a window. Counted is set once it has counted.
	exposed          fleet.Instant
	excused, counted bool
	// departed means that the subject has left the fleet, and standby that it may now be shut.
	departed, standby bool
	// alarm is filled in once the reading is to be announced.
	alarm Alarm
}

// reader turns a verdict into readings.
type reader struct {
	fleet   *fleet.Fleet
	verdict *fleet.Verdict
	upkeep  fleet.Upkeep
}

// read lists a round's readings, widest first. Partial is the signal for fleet.partial.
func read(f *fleet.Fleet, v *fleet.Verdict, upkeep fleet.Upkeep, partial signal) []reading {
	r := reader{fleet: f, verdict: v, upkeep: upkeep}
	return slices.Concat(r.whole(partial), r.pathsAndHosts(), r.doors())
}

func newReading(subject Subject, s signal) reading {
	return reading{subject: subject, key: subject.key(), signal: s}
}

// blame makes a reading bad on account of a host or, for "", the whole fleet. It is excused only
// as far as all that it blames are.
func (r reader) blame(g *reading, host string) {
	exposed := r.upkeep.Exposed(host)
	if g.exposed == 0 || exposed != 0 && exposed < g.exposed {
		g.exposed = exposed
	}
	g.excused = r.upkeep.Probed.Covers(host) && (g.excused || g.signal != bad)
	g.signal = bad
}

func (r reader) whole(partial signal) []reading {
	down := newReading(Subject{Type: fleet.FleetDown}, good)
	switch r.verdict.State {
	case fleet.Down:
		r.blame(&down, "")
	case fleet.Unknown:
		down.signal = silent
	}
	lockout := newReading(Subject{Type: fleet.FleetPartial}, silent)
	if partial == bad {
		r.blame(&lockout, "")
	} else {
		lockout.signal = partial
	}
	return []reading{down, lockout, r.atRisk()}
}

// atRisk is bad only when hosts have been lost: a fleet built with no spare is not news.
func (r reader) atRisk() reading {
	g := newReading(Subject{Type: fleet.FleetAtRisk}, silent)
	if !r.verdict.State.Available() {
		return g
	}
	g.signal = good
	for _, host := range r.verdict.Hosts {
		switch {
		case r.verdict.Spare > 0 || host.Standby || host.State.Available():
		case host.State == fleet.Down:
			r.blame(&g, host.Name)
		case g.signal == good:
			g.signal = silent
		}
	}
	return g
}

func (r reader) pathsAndHosts() []reading {
	byPath := map[fleet.Path][]int{}
	byHost := map[string][]int{}
	for i := range r.verdict.Doors {
		door := r.verdict.Doors[i].Door
		byHost[door.Host] = append(byHost[door.Host], i)
		for _, path := range door.Paths() {
			byPath[path] = append(byPath[path], i)
		}
	}
	var readings []reading
	for _, p := range r.verdict.Paths {
		readings = append(readings, r.group(Subject{Type: fleet.PathDown, Path: p.Path}, p.State, byPath[p.Path]))
	}
	for _, h := range r.verdict.Hosts {
		readings = append(readings, r.group(Subject{Type: fleet.HostDown, Host: h.Name}, h.State, byHost[h.Name]))
	}
	slices.SortStableFunc(readings, func(a, b reading) int {
		return cmp.Or(cmp.Compare(len(b.doors), len(a.doors)), cmp.Compare(r.rank(a), r.rank(b)))
	})
	return readings
}

// rank picks, among subjects with the very same doors, the one that best names the cause.
func (r reader) rank(g reading) int {
	pastDNS := slices.ContainsFunc(g.closed, func(door int) bool { return r.verdict.Doors[door].Stage != fleet.StageDNS })
	switch kind := g.subject.Path.Kind; {
	case kind == fleet.ByProvider && !pastDNS:
		return 0
	case kind == fleet.ByProtocol:
		return 1
	case g.subject.Type == fleet.HostDown:
		return 2
	default:
		return 3
	}
}

func (r reader) group(subject Subject, state fleet.State, doors []int) reading {
	g := newReading(subject, silent)
	g.doors = doors
	if state.Available() {
		g.signal = good
		return g
	}
	expected := fleet.Without(doors, func(i int) bool { return r.fleet.Standby(r.verdict.Doors[i].Door.Host) })
	if len(expected) == 0 {
		// An alarm from before it was made a standby would otherwise never end.
		g.signal = good
		g.departed = true
		g.standby = true
	}
	if state != fleet.Down {
		return g
	}
	for _, i := range expected {
		r.blame(&g, r.verdict.Doors[i].Door.Host)
	}
	for _, i := range expected {
		d := &r.verdict.Doors[i]
		if d.State == fleet.Closed && (g.excused || !r.upkeep.Probed.Covers(d.Door.Host)) {
			g.closed = append(g.closed, i)
		}
	}
	return g
}

func (r reader) doors() []reading {
	readings := make([]reading, len(r.verdict.Doors))
	for i := range readings {
		d := &r.verdict.Doors[i]
		state := [...]fleet.State{fleet.Untested: fleet.Unknown, fleet.Open: fleet.Up, fleet.Closed: fleet.Down}[d.State]
		readings[i] = r.group(Subject{Type: fleet.DoorClosed, Host: d.Door.Host, Door: d.Door}, state, []int{i})
	}
	return readings
}
