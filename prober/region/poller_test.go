package region

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
)

// reassign has the aggregator send a new assignment as changes to its last.
func (r *rig) reassign(fleets ...fleet.Revision) {
	r.change(func(a *aggregator) { a.previous = new(a.assignment) })
	r.assign(fleets...)
}

func (r *rig) wantFleets(want string) {
	r.Helper()
	time.Sleep(3 * pollInterval)
	r.prober.mu.Lock()
	defer r.prober.mu.Unlock()
	if got := fmt.Sprint(r.prober.kept); got != want {
		r.Errorf("the prober has %s, want %s", got, want)
	}
}

func TestChangesAreAppliedToWhatAProberHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, web, every(time.Minute, 3))
		r.start()
		r.wantFleets("[one/1 one/3]")
		r.reassign(web, every(time.Minute, 2))
		r.wantFleets("[one/1 one/2]")

		// The copy on disk may be an older prober's, so it is no base for changes.
		r.stop()
		r.reassign(web)
		r.change(func(a *aggregator) { a.polls = nil })
		r.start()
		r.wantFleets("[one/1]")
		r.stop()
		if !slices.Contains(r.polls, "") {
			t.Errorf("after a restart it offered only %q", r.polls)
		}
		if ids := slices.Compact(r.callers); len(ids) != 1 || ids[0] == "" {
			t.Errorf("through a restart it called itself %q", ids)
		}
	})
}
