package wait

import (
	"fmt"
	"slices"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// tracker follows one fleet.
type tracker struct {
	Gate
	fleet *fleet.Fleet
	// listed means that the file gives the fleet this host. Otherwise only MX records can.
	listed bool
	// fronts are the names that are no spare for the host.
	fronts []string
	// closed holds the doors that were closed when last tested.
	closed map[fleet.Door]bool
	latest result
	// unblocked counts the latest rounds in a row that nothing blocked, and good those that also had an open door.
	unblocked, good int
}

func newTracker(g Gate, f *fleet.Fleet, listed bool) *tracker {
	latest := result{summary: "no round has finished"}
	return &tracker{
		Gate: g, fleet: f, listed: listed, fronts: g.fronts(f), closed: map[fleet.Door]bool{}, latest: latest,
	}
}

// fronts lists the targets beside a fleet's `hosts`, such as a load balancer, which may be open only through this
// host. A fleet that could never spare one without them has none.
func (g Gate) fronts(f *fleet.Fleet) []string {
	declared := xslices.Map(f.Hosts, func(h fleet.Host) string { return h.Name })
	if len(declared) <= f.Need || !slices.ContainsFunc(declared, g.isHost) {
		return nil
	}
	all, _ := hostsOf(f)
	return fleet.Without(all, func(host string) bool { return slices.Contains(declared, host) })
}

// result is what one round means for the gate.
type result struct {
	summary         string
	unblocked, good bool
	// blocking, skipped and warnings are lines to show. Only the first hold the gate.
	blocking, skipped, warnings []string
	// absent means that the fleet turned out to have only other hosts.
	absent bool
	hosts  []string
}

func (r result) details() []string {
	const maxLines = 12
	blocking := r.blocking
	if extra := len(blocking) - maxLines; extra > 0 {
		blocking = append(blocking[:maxLines:maxLines], fmt.Sprintf("  and %d more", extra))
	}
	return slices.Concat(blocking, r.skipped, r.warnings)
}

// record counts a round, and returns the lines to show for it.
func (t *tracker) record(round Round) []string {
	before := t.latest
	t.latest = t.read(round)
	t.unblocked = nextStreak(t.unblocked, t.latest.unblocked)
	t.good = nextStreak(t.good, t.latest.good)
	switch details := t.latest.details(); {
	case t.latest.absent:
		return nil
	case slices.Equal(details, before.details()):
		return []string{t.headline()}
	default:
		return append([]string{t.headline()}, details...)
	}
}

func nextStreak(run int, good bool) int {
	if good {
		return run + 1
	}
	return 0
}

func (t *tracker) headline() string {
	text := t.fleet.Name + ": " + t.latest.summary
	if t.good > 0 {
		text += fmt.Sprintf(" (good round %d of %d)", min(t.good, t.fleet.UpAfter), t.fleet.UpAfter)
	}
	return text
}
