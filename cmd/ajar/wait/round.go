package wait

import (
	"fmt"
	"slices"

	"ajar/fleet"
	"ajar/internal/xslices"
)

func (t *tracker) read(round Round) result {
	if round.Missed != "" {
		return result{summary: round.Missed}
	}
	var own, others []fleet.DoorResult
	for _, d := range round.Doors {
		if t.isHost(d.Door.Host) {
			own = append(own, d)
		} else {
			others = append(others, d)
		}
	}
	switch {
	case len(own) == 0 && !t.listed && !slices.ContainsFunc(others, lacksExchangers):
		return result{absent: true, hosts: doorHosts(others)}
	case t.Others:
		return t.readOthers(own, others)
	case len(own) == 0:
		return result{summary: "no door leads to " + t.Host}
	}
	r := t.readOwn(own)
	for _, d := range others {
		if lacksExchangers(d) {
			line := fmt.Sprintf("  skipped: any mail doors behind %s: %s", d.Door.Endpoint, d.Detail)
			r.skipped = append(r.skipped, line)
		}
	}
	return r
}

// lacksExchangers reports whether a door stands for a mail domain whose exchangers were not learned.
func lacksExchangers(d fleet.DoorResult) bool {
	return d.Door.Endpoint == "mx:"+d.Door.Name && d.Door.Family == fleet.AnyFamily
}

func doorHosts(doors []fleet.DoorResult) []string {
	return xslices.Set(xslices.Map(doors, func(d fleet.DoorResult) string { return d.Door.Host }))
}

// isTransient reports that the round went wrong, and not that the door is beyond this prober.
func isTransient(b fleet.Blindness) bool {
	switch b {
	case "", fleet.Overloaded, fleet.ClockJumped, fleet.OverLimit, fleet.RateLimited, fleet.NoToken, fleet.Panicked:
		return true
	}
	return false
}

func (t *tracker) readOwn(doors []fleet.DoorResult) result {
	var r result
	open := 0
	for _, d := range doors {
		switch {
		case d.State == fleet.Open:
			open++
			t.closed[d.Door] = false
			if d.DeadAddress {
				r.warnings = append(r.warnings, doorLine("open, with a dead address", d))
			}
		case d.State == fleet.Closed:
			r.blocking = append(r.blocking, doorLine("closed at "+string(d.Stage), d))
			t.closed[d.Door] = true
		case t.closed[d.Door]:
			r.blocking = append(r.blocking, doorLine("closed when last tested", d))
		case isTransient(d.Blindness):
			r.blocking = append(r.blocking, doorLine("not tested in this round", d))
		default:
			r.skipped = append(r.skipped, doorLine("skipped", d))
		}
	}
	unmet := t.unmet(doors)
	r.blocking = append(r.blocking, unmet...)
	r.unblocked = len(r.blocking) == 0
	r.good = len(r.blocking) == 0 && open > 0
	r.summary = fmt.Sprintf("%s has %d of %s open", t.Host, open, fleet.Count(len(doors)-len(r.skipped), "door"))
	if len(r.skipped) == len(doors) {
		r.summary = "no door of " + t.Host + " can be tested"
	} else if len(r.skipped) > 0 {
		r.summary += fmt.Sprintf(", and %d skipped", len(r.skipped))
	}
	if len(unmet) > 0 && open > 0 {
		r.summary += ", but not the expected value"
	}
	return r
}

func doorLine(what string, d fleet.DoorResult) string {
	if d.Detail == "" {
		return fmt.Sprintf("  %s: %s", what, d.Door)
	}
	return fmt.Sprintf("  %s: %s: %s", what, d.Door, d.Detail)
}

func isOpen(d fleet.DoorResult) bool { return d.State == fleet.Open }

// usableDoors returns the open doors, less those of a server that fails another of the fleet's requests.
func usableDoors(doors []fleet.DoorResult) []fleet.DoorResult {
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
func (t *tracker) readOthers(own, others []fleet.DoorResult) result {
	others = fleet.Without(others, func(d fleet.DoorResult) bool { return slices.Contains(t.fronts, d.Door.Host) })
	open := doorHosts(usableDoors(others))
	r := result{unblocked: len(open) >= t.fleet.Need, good: len(open) >= t.fleet.Need}
	hosts := fleet.Count(len(open), "host")
	r.summary = fmt.Sprintf("without %s, %s open, and it needs %d", t.Host, hosts, t.fleet.Need)
	if len(t.fronts) > 0 {
		r.skipped = []string{"  not counted, as not under `hosts`: " + fleet.List(t.fronts)}
	}
	for _, d := range others {
		if d.State == fleet.Closed && !slices.Contains(open, d.Door.Host) {
			r.blocking = append(r.blocking, doorLine("closed at "+string(d.Stage), d))
		} else if d.State == fleet.Untested {
			r.skipped = append(r.skipped, doorLine("skipped", d))
		}
	}
	for _, d := range own {
		covers := func(other fleet.DoorResult) bool { return isOpen(other) && other.Door.Protocol == d.Door.Protocol }
		if r.unblocked && isOpen(d) && !slices.ContainsFunc(others, covers) {
			warning := "  warning: no other host is open over " + d.Door.Protocol.Label()
			r.warnings = xslices.Set(append(r.warnings, warning))
		}
	}
	return r
}
