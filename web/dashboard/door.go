package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/manage"
)

func showDoor(r *request) error {
	f, err := r.fleet()
	if err != nil {
		return err
	}
	history, err := r.caller.Door(r.ctx, f.Config.Name, r.Param("door"))
	if err != nil {
		return err
	}
	return r.show(r.fleetScreen(f, history.Door.String(), true), doorPage(r, f, history))
}

// doorGroup is the first of the doors that have one state for one reason, and how many others there are.
type doorGroup struct {
	fleet.DoorResult
	others int
}

// byReason has the first door for each reason, the closed ones first.
func byReason(doors []fleet.DoorVerdict) (groups []doorGroup) {
	indexes := map[string]int{}
	for _, d := range doors {
		reason := d.State.String() + d.Detail
		if i, seen := indexes[reason]; seen {
			groups[i].others++
		} else {
			indexes[reason] = len(groups)
			groups = append(groups, doorGroup{DoorResult: d.DoorResult})
		}
	}
	slices.SortStableFunc(groups, func(a, b doorGroup) int { return cmp.Compare(b.State, a.State) })
	return groups
}

var stageNames = []string{"DNS", "Connect", "TLS", "Reply"}

// stage is one step of a test, placed in percent of the slowest region's total.
type stage struct {
	took     time.Duration
	x, width string
}

func stagesOf(t fleet.Timing, results []manage.RegionResult) (stages []stage) {
	slowest := time.Millisecond
	for _, result := range results {
		slowest = max(slowest, result.Timing.Total())
	}
	var start time.Duration
	for _, took := range []time.Duration{t.DNS, t.Connect, t.TLS, t.Reply} {
		stages = append(stages, stage{took: took, x: percentOf(start, slowest), width: percentOf(took, slowest)})
		start += took
	}
	return stages
}

// percentOf writes a length for SVG, of at most 100%.
func percentOf[Number int | time.Duration](part, whole Number) string {
	return strconv.FormatFloat(min(100, 100*float64(part)/float64(max(whole, 1))), 'f', 1, 64) + "%"
}
