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
	b := newCount(newBallot(f, reports))
	v.Doors = b.doors
	v.Certificates = b.sightings()
	v.Warnings = b.warnings()

	all := make([]int, len(b.doors))
	for i := range all {
		all[i] = i
	}
	var ways []way
	v.State, ways = b.judge(all, f.Need)
	v.Hosts = b.judgeHosts()
	v.Paths = b.judgePaths()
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
	return v
}

// Voting returns the reports of the newest revision among them, by region name.
func Voting(reports []Report) []Report {
	var newest int64
	for _, report := range reports {
		newest = max(newest, report.Revision)
	}
	voting := slices.DeleteFunc(slices.Clone(reports), func(r Report) bool { return r.Revision != newest })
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

// count is a ballot being counted.
type count struct {
	*ballot
	// ways holds, for each region and door, whether that was a way in.
	ways [][]DoorState
}

func newCount(b *ballot) *count {
	c := &count{ballot: b, ways: make([][]DoorState, len(b.reports))}
	together := companions(b.doors)
	for region := range c.ways {
		c.ways[region] = jointStates(together, len(b.doors), func(door int) DoorState { return b.filled(region, door) })
	}
	return c
}

// judge gives the state of a set of doors, and each region's way in.
// Asking each region first is what keeps a fleet available when every region
// reaches a different door.
func (b *count) judge(doors []int, need int) (State, []way) {
	ways := make([]way, len(b.reports))
	var regions tally
	for r := range ways {
		ways[r] = b.wayIn(r, doors, need)
		regions.add(ways[r].state)
	}
	switch {
	case regions.state() == Untested:
		return Unknown, ways
	case regions.state() == Closed:
		return Down, ways
	case regions.closed > 0 || slices.ContainsFunc(doors, b.degrades):
		return Degraded, ways
	}
	return Up, ways
}

func (b *count) degrades(door int) bool {
	d := &b.doors[door]
	return (d.State == Closed || d.Slow || d.DeadAddress) && !b.fleet.Standby(d.Door.Host)
}

// wayIn asks whether a region could enter enough hosts through the doors, of those that it has
// any word of. A region that tested none of the doors abstains, or it would only echo the others.
func (b *count) wayIn(region int, doors []int, need int) way {
	if !slices.ContainsFunc(doors, func(door int) bool { return b.doors[door].Views[region].State != Untested }) {
		return way{state: Untested}
	}
	ways := b.ways[region]
	open := b.countHosts(doors, func(door int) bool { return ways[door] == Open })
	if open >= need {
		return way{Open, open - need}
	}
	need = min(need, b.countHosts(doors, func(door int) bool { return ways[door] != Untested }))
	switch {
	case need == 0:
		return way{state: Untested}
	case open >= need:
		return way{Open, open - need}
	// A door that answered, and refused only the prober, may well be letting clients in.
	case b.countHosts(doors, func(door int) bool { return ways[door] == Open || b.turnedAway(region, door) }) >= need:
		return way{state: Untested}
	}
	return way{Closed, open - need}
}

// turnedAway reports whether a door refused the region, or refused others and so refuted the region's own result.
func (b *count) turnedAway(region, door int) bool {
	view := b.doors[door].Views[region]
	return b.ways[region][door] == Untested && (view.Blindness.TurnedAway() || view.State == Closed)
}

// countHosts counts the hosts with a door that passes the test. Doors come sorted by host.
func (b *count) countHosts(doors []int, test func(door int) bool) int {
	count := 0
	last := ""
	for _, door := range doors {
		if host := b.doors[door].Door.Host; host != last && test(door) {
			count = count + 1
			last = host
		}
	}
	return count
}

func (b *count) judgeHosts() []HostVerdict {
	var hosts []HostVerdict
	var doors []int
	for i := range b.doors {
		doors = append(doors, i)
		if name := b.doors[i].Door.Host; i+1 == len(b.doors) || b.doors[i+1].Door.Host != name {
			state, _ := b.judge(doors, 1)
			hosts = append(hosts, HostVerdict{Name: name, State: state, Standby: b.fleet.Standby(name)})
			doors = doors[:0]
		}
	}
	return hosts
}

func (b *count) judgePaths() []PathVerdict {
	members := map[Path][]int{}
	for i := range b.doors {
		for _, path := range b.doors[i].Door.Paths() {
			members[path] = append(members[path], i)
		}
	}
	paths := make([]PathVerdict, 0, len(members))
	for path, doors := range members {
		state, _ := b.judge(doors, 1)
		paths = append(paths, PathVerdict{Path: path, State: state})
	}
	slices.SortFunc(paths, func(a, b PathVerdict) int {
		return cmp.Or(cmp.Compare(a.Path.Kind, b.Path.Kind), cmp.Compare(a.Path.Name, b.Path.Name))
	})
	return paths
}
