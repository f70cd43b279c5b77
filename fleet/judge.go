package fleet

import (
	"cmp"
	"slices"
)

// Judge turns a round's reports into a verdict. It is pure: the order of the reports does
// not matter. Only those of the newest revision vote, and f must be that revision.
// A region may have only one report among them.
func Judge(f *Fleet, reports []Report) *Verdict {
	reports = Voting(reports)
	v := &Verdict{}
	if len(reports) == 0 {
		return v
	}
	v.Revision = reports[0].Revision
	v.Interval = f.Interval
	c := newCounter(newBallot(f, reports))
	v.Doors = c.doors
	v.Certificates = c.sightings()
	v.Warnings = c.warnings()
	v.Unpublished = unpublished(v.Doors, nil)

	all := make([]int, len(c.doors))
	for i := range all {
		all[i] = i
	}
	var ways []way
	v.State, ways = c.judge(all, f.Need)
	v.Hosts = c.judgeHosts()
	v.Paths = c.judgePaths()
	var spares []int
	for r, report := range reports {
		region := RegionVerdict{Name: report.Region, WayIn: ways[r].state, Blindness: report.Findings.Blindness()}
		v.Regions = append(v.Regions, region)
		if region.WayIn != Untested {
			spares = append(spares, ways[r].spare)
		}
	}
	if v.State.Available() {
		// The fleet goes down when more than half of the regions run out, so the median decides.
		slices.Sort(spares)
		v.Spare = spares[len(spares)/2]
	}
	v.Compact()
	return v
}

// Voting returns the reports of the newest revision among them, by region name.
func Voting(reports []Report) []Report {
	var newest int64
	for _, report := range reports {
		newest = max(newest, report.Revision)
	}
	voting := Without(reports, func(r Report) bool { return r.Revision != newest })
	slices.SortFunc(voting, func(a, b Report) int { return cmp.Compare(a.Region, b.Region) })
	return voting
}

// tally counts votes. A blind or silent region casts none: losing a prober says
// nothing about the fleet.
type tally struct{ open, closed int }

func (t *tally) add(vote DoorState) {
	switch vote {
	case Open:
		t.open++
	case Closed:
		t.closed++
	case Untested:
	}
}

func (t tally) state() DoorState {
	switch {
	case t.open+t.closed == 0:
		return Untested
	case t.closed > t.open:
		return Closed
	}
	return Open
}

// way says whether a region had a way in, and with how many hosts to spare.
type way struct {
	state DoorState
	spare int
}

// counter judges sets of a ballot's doors.
type counter struct {
	*ballot
	// ways holds, for each region and door, whether that was a way in.
	ways [][]DoorState
}

func newCounter(b *ballot) *counter {
	c := &counter{ballot: b, ways: make([][]DoorState, len(b.reports))}
	entrances := entranceMembers(b.doors)
	for region := range c.ways {
		own := func(door int) DoorState { return b.effectiveState(region, door) }
		c.ways[region] = jointStates(entrances, len(b.doors), own)
	}
	return c
}

// judge gives the state of a set of doors, and each region's way in.
// Asking each region first is what keeps a fleet available when every region
// reaches a different door.
func (c *counter) judge(doors []int, need int) (State, []way) {
	ways := make([]way, len(c.reports))
	var regions tally
	for r := range ways {
		ways[r] = c.wayIn(r, doors, need)
		regions.add(ways[r].state)
	}
	switch {
	case regions.state() == Untested:
		return Unknown, ways
	case regions.state() == Closed:
		return Down, ways
	case regions.closed > 0 || slices.ContainsFunc(doors, c.degrades):
		return Degraded, ways
	}
	return Up, ways
}

func (c *counter) degrades(door int) bool {
	d := &c.doors[door]
	return (d.State == Closed || d.Slow || d.DeadAddress) && !c.fleet.Standby(d.Door.Host)
}

// wayIn asks whether a region could enter enough hosts through the doors, of those that it has
// a result for. A region that tested none of the doors abstains, or it would only echo the others.
func (c *counter) wayIn(region int, doors []int, need int) way {
	if !slices.ContainsFunc(doors, func(door int) bool { return c.doors[door].Views[region].State != Untested }) {
		return way{state: Untested}
	}
	ways := c.ways[region]
	open := c.countHosts(doors, func(door int) bool { return ways[door] == Open })
	if open >= need {
		return way{state: Open, spare: open - need}
	}
	need = min(need, c.countHosts(doors, func(door int) bool { return ways[door] != Untested }))
	// A door that answered, and refused only the prober, may well be letting clients in.
	mayBeOpen := func(door int) bool { return ways[door] == Open || c.turnedAway(region, door) }
	switch {
	case need == 0:
		return way{state: Untested}
	case open >= need:
		return way{state: Open, spare: open - need}
	case c.countHosts(doors, mayBeOpen) >= need:
		return way{state: Untested}
	}
	return way{state: Closed, spare: open - need}
}

// turnedAway reports whether a door refused the region, or refused others and so refuted the region's own result.
func (c *counter) turnedAway(region, door int) bool {
	view := c.doors[door].Views[region]
	return c.ways[region][door] == Untested && (view.Blindness.TurnedAway() || view.State == Closed)
}

// countHosts counts the hosts with a door that passes the test. Doors come sorted by host.
func (c *counter) countHosts(doors []int, test func(door int) bool) int {
	count := 0
	last := ""
	for _, door := range doors {
		if host := c.doors[door].Door.Host; host != last && test(door) {
			count++
			last = host
		}
	}
	return count
}

func (c *counter) judgeHosts() []HostVerdict {
	var hosts []HostVerdict
	var doors []int
	for i := range c.doors {
		doors = append(doors, i)
		name := c.doors[i].Door.Host
		if i+1 == len(c.doors) || c.doors[i+1].Door.Host != name {
			state, _ := c.judge(doors, 1)
			hosts = append(hosts, HostVerdict{Name: name, State: state, Standby: c.fleet.Standby(name)})
			doors = doors[:0]
		}
	}
	return hosts
}

func (c *counter) judgePaths() []PathVerdict {
	members := map[Path][]int{}
	for i := range c.doors {
		for _, path := range c.doors[i].Door.Paths() {
			members[path] = append(members[path], i)
		}
	}
	paths := make([]PathVerdict, 0, len(members))
	for path, doors := range members {
		state, _ := c.judge(doors, 1)
		paths = append(paths, PathVerdict{Path: path, State: state})
	}
	slices.SortFunc(paths, func(a, b PathVerdict) int {
		return cmp.Or(cmp.Compare(a.Path.Kind, b.Path.Kind), cmp.Compare(a.Path.Name, b.Path.Name))
	})
	return paths
}
