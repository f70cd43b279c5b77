package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/web/view"
)

func showDoor(v *visit) error {
	f, err := v.fleet()
	if err != nil {
		return err
	}
	history, err := v.caller.Door(v.ctx, f.Config.Name, v.c.Param("door"))
	if err != nil {
		return err
	}
	return v.show(v.fleetScreen(f, history.Door.String(), true), doorPage(v, f, history))
}

func doorTone(r fleet.DoorResult) view.Tone {
	if r.State == fleet.Open && (r.Slow || r.DeadAddress) {
		return view.Degraded
	}
	return doorTones[r.State]
}

// alike is the doors that are amiss for one reason.
type alike struct {
	fleet.DoorResult
	others int
}

// byReason has the first door for each reason, the closed ones first.
func byReason(doors []fleet.DoorVerdict) (groups []alike) {
	places := map[string]int{}
	for _, d := range doors {
		reason := d.State.String() + d.Detail
		if place, seen := places[reason]; seen {
			groups[place].others++
		} else {
			places[reason] = len(groups)
			groups = append(groups, alike{DoorResult: d.DoorResult})
		}
	}
	slices.SortStableFunc(groups, func(a, b alike) int { return cmp.Compare(b.State, a.State) })
	return groups
}

var stageNames = []string{"DNS", "Connect", "TLS", "Reply"}

// stage is one step of a test, placed in percent of the slowest region's total.
type stage struct {
	took     time.Duration
	x, width string
}

func stagesOf(t fleet.Timing, results []aggregator.RegionResult) (stages []stage) {
	slowest := time.Millisecond
	for _, r := range results {
		slowest = max(slowest, r.Timing.Total())
	}
	var start time.Duration
	for _, took := range []time.Duration{t.DNS, t.Connect, t.TLS, t.Reply} {
		stages = append(stages, stage{took, share(start, slowest), share(took, slowest)})
		start += took
	}
	return stages
}

// share writes a length for SVG.
func share[Number int | time.Duration](part, whole Number) string {
	return strconv.FormatFloat(min(100, 100*float64(part)/float64(max(whole, 1))), 'f', 1, 64) + "%"
}
