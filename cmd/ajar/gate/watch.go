package gate

import (
	"fmt"
	"slices"

	"ajar/fleet"
)

// watch follows one fleet.
type watch struct {
	Gate
	fleet *fleet.Fleet
	// listed means that the file gives the fleet this host. Otherwise only MX records can.
	listed bool
	// shut holds the doors that were closed when last tested.
	shut   map[fleet.Door]bool
	latest reading
	// clear counts the latest rounds in which nothing held the gate, and proven those that had an open door too.
	clear, proven int
}

func newWatch(g Gate, f *fleet.Fleet, listed bool) *watch {
	return &watch{Gate: g, fleet: f, listed: listed, shut: map[fleet.Door]bool{}, latest: reading{summary: "no round has finished"}}
}

// reading is what one round means for the gate.
type reading struct {
	summary       string
	clear, proven bool
	// holding and skipped name doors, and warnings do not hold the gate.
	holding, skipped, warnings []string
	// absent means that the fleet turned out to have only other hosts.
	absent bool
	hosts  []string
}

func (r reading) details() []string {
	const most = 12
	shortened := func(lines []string) []string {
		if len(lines) > most {
			return append(lines[:most:most], fmt.Sprintf("  and %d more", len(lines)-most))
		}
		return lines
	}
	return slices.Concat(shortened(r.holding), r.skipped, r.warnings)
}

// take counts a round, and returns the lines to show for it.
func (w *watch) take(round Round) []string {
	before := w.latest
	w.latest = w.read(round)
	w.clear = lengthened(w.clear, w.latest.clear)
	w.proven = lengthened(w.proven, w.latest.proven)
	switch details := w.latest.details(); {
	case w.latest.absent:
		return nil
	case slices.Equal(details, before.details()):
		return []string{w.headline()}
	default:
		return append([]string{w.headline()}, details...)
	}
}

func lengthened(run int, good bool) int {
	if good {
		return run + 1
	}
	return 0
}

func (w *watch) headline() string {
	text := w.fleet.Name + ": " + w.latest.summary
	if w.proven > 0 {
		text += fmt.Sprintf(" (good round %d of %d)", min(w.proven, w.fleet.UpAfter), w.fleet.UpAfter)
	}
	return text
}

func (w *watch) read(round Round) reading {
	if round.Missed != "" {
		return reading{summary: round.Missed}
	}
	var own, others []fleet.DoorResult
	for _, d := range round.Doors {
		if w.isHost(d.Door.Host) {
			own = append(own, d)
		} else {
			others = append(others, d)
		}
	}
	switch {
	case len(own) == 0 && !w.listed && !slices.ContainsFunc(others, lacksExchangers):
		return reading{absent: true, hosts: hostsWith(others, func(fleet.DoorResult) bool { return true })}
	case w.Others:
		return w.readOthers(own, others)
	case len(own) == 0:
		return reading{summary: "no door leads to " + w.Host}
	}
	r := w.readOwn(own)
	for _, d := range others {
		if lacksExchangers(d) {
			r.skipped = append(r.skipped, fmt.Sprintf("  skipped: any mail doors behind %s: %s", d.Door.Endpoint, d.Detail))
		}
	}
	return r
}

// lacksExchangers reports whether a door stands for a mail domain whose exchangers were not learned.
func lacksExchangers(d fleet.DoorResult) bool {
	return d.Door.Endpoint == "mx:"+d.Door.Name && d.Door.Family == fleet.AnyFamily
}

func hostsWith(doors []fleet.DoorResult, test func(fleet.DoorResult) bool) []string {
	var hosts []string
	for _, d := range doors {
		if test(d) {
			hosts = append(hosts, d.Door.Host)
		}
	}
	return distinct(hosts)
}

// isFleeting reports that the round went wrong, and not that the door is beyond this prober.
func isFleeting(b fleet.Blindness) bool {
	return b == "" || b == fleet.Overloaded || b == fleet.ClockJumped || b == fleet.OverLimit || b == fleet.RateLimited || b == fleet.Panicked
}

func (w *watch) readOwn(doors []fleet.DoorResult) reading {
	var r reading
	open := 0
	for _, d := range doors {
		switch {
		case d.State == fleet.Open:
			open = open + 1
			w.shut[d.Door] = false
			if d.DeadAddress {
				r.warnings = append(r.warnings, line("open, with a dead address", d))
			}
		case d.State == fleet.Closed:
			r.holding = append(r.holding, line("closed at "+string(d.Stage), d))
			w.shut[d.Door] = true
		case w.shut[d.Door]:
			r.holding = append(r.holding, line("closed when last tested", d))
		case isFleeting(d.Blindness):
			r.holding = append(r.holding, line("not tested in this round", d))
		default:
			r.skipped = append(r.skipped, line("skipped", d))
		}
	}
	r.clear = len(r.holding) == 0
	r.proven = len(r.holding) == 0 && open > 0
	r.summary = fmt.Sprintf("%s has %d of %s open", w.Host, open, fleet.Count(len(doors)-len(r.skipped), "door"))
	if len(r.skipped) == len(doors) {
		r.summary = "no door of " + w.Host + " can be tested"
	} else if len(r.skipped) > 0 {
		r.summary += fmt.Sprintf(", and %d skipped", len(r.skipped))
	}
	return r
}

func line(what string, d fleet.DoorResult) string {
	if d.Detail == "" {
		return fmt.Sprintf("  %s: %s", what, d.Door)
	}
	return fmt.Sprintf("  %s: %s: %s", what, d.Door, d.Detail)
}

func isOpen(d fleet.DoorResult) bool { return d.State == fleet.Open }

// waysIn leaves out the open doors of a server that fails another of the fleet's requests.
func waysIn(doors []fleet.DoorResult) []fleet.DoorResult {
	var v fleet.Verdict
	for _, d := range doors {
		v.Doors = append(v.Doors, fleet.DoorVerdict{DoorResult: d})
	}
	var ways []fleet.DoorResult
	for i, state := range v.Ways() {
		if state == fleet.Open {
			ways = append(ways, doors[i])
		}
	}
	return ways
}

// readOthers counts only the hosts seen open: unlike a verdict, it gives one that was not tested no credit.
func (w *watch) readOthers(own, others []fleet.DoorResult) reading {
	open := hostsWith(waysIn(others), isOpen)
	r := reading{clear: len(open) >= w.fleet.Need, proven: len(open) >= w.fleet.Need}
	r.summary = fmt.Sprintf("without %s, %s open, and it needs %d", w.Host, fleet.Count(len(open), "host"), w.fleet.Need)
	for _, d := range others {
		if d.State == fleet.Closed && !slices.Contains(open, d.Door.Host) {
			r.holding = append(r.holding, line("closed at "+string(d.Stage), d))
		} else if d.State == fleet.Untested {
			r.skipped = append(r.skipped, line("skipped", d))
		}
	}
	for _, d := range own {
		spared := func(other fleet.DoorResult) bool { return isOpen(other) && other.Door.Protocol == d.Door.Protocol }
		if r.clear && isOpen(d) && !slices.ContainsFunc(others, spared) {
			r.warnings = distinct(append(r.warnings, "  warning: no other host is open over "+d.Door.Protocol.Label()))
		}
	}
	return r
}
