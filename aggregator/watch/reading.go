package watch

import (
	"cmp"
	"slices"

	"ajar/fleet"
)

// signal is what one round says of one subject.
type signal uint8

const (
	// silent neither counts nor clears: the subject is unknown or in maintenance.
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
	// them that are closed with no excuse.
	doors, closed []int
	// departed means that the subject has left the fleet, and standby that it may now be shut.
	departed, standby bool
	// alarm is filled in once the reading is to be announced.
	alarm Alarm
}

// reader turns a verdict into readings.
type reader struct {
	fleet   *fleet.Fleet
	verdict *fleet.Verdict
	windows fleet.Windows
}

// read lists a round's readings, widest first. LockedOut is whether any region may still be.
func read(f *fleet.Fleet, v *fleet.Verdict, windows fleet.Windows, lockedOut bool) []reading {
	r := reader{fleet: f, verdict: v, windows: windows}
	return slices.Concat(r.whole(lockedOut), r.pathsAndHosts(), r.doors())
}

// excused reports whether a host is expected to be shut.
func (r reader) excused(host string) bool { return r.fleet.Standby(host) || r.windows.Covers(host) }

func newReading(subject Subject, s signal) reading {
	return reading{subject: subject, key: subject.key(), signal: s}
}

func badIf(isBad bool) signal {
	if isBad {
		return bad
	}
	return good
}

func (r reader) whole(lockedOut bool) []reading {
	v := r.verdict
	partial, atRisk := silent, silent
	if v.State.Available() {
		if seen := len(v.RegionsWith(fleet.Closed)) > 0; seen || !lockedOut {
			partial = badIf(seen)
		}
		atRisk = r.atRisk()
	}
	return []reading{
		newReading(Subject{Type: fleet.FleetDown}, badIf(v.State == fleet.Down)),
		newReading(Subject{Type: fleet.FleetPartial}, partial),
		newReading(Subject{Type: fleet.FleetAtRisk}, atRisk),
	}
}

// atRisk is bad only when hosts have been lost: a fleet built with no spare is not news.
func (r reader) atRisk() signal {
	result := good
	for _, host := range r.verdict.Hosts {
		switch {
		case r.verdict.Spare > 0 || host.Standby || host.State.Available():
		case host.State == fleet.Down && !r.windows.Covers(host.Name):
			return bad
		default:
			result = silent
		}
	}
	return result
}

func (r reader) pathsAndHosts() []reading {
	byPath, byHost := map[fleet.Path][]int{}, map[string][]int{}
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
	expected := false // whether any of the doors ought to be open
	for _, i := range doors {
		if d := &r.verdict.Doors[i]; !r.excused(d.Door.Host) {
			expected = true
			if d.State == fleet.Closed {
				g.closed = append(g.closed, i)
			}
		}
	}
	switch {
	case state == fleet.Down && expected:
		g.signal = bad
	case state.Available() && !r.windows.Covers(subject.Host):
		g.signal = good
	case state == fleet.Down && !slices.ContainsFunc(doors, func(i int) bool { return !r.fleet.Standby(r.verdict.Doors[i].Door.Host) }):
		// An alarm from before it was made a standby would otherwise never end.
		g.signal, g.departed, g.standby = good, true, true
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
