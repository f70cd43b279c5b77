package aggregator_test

import (
	"fmt"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestAFollowerShowsWhatTheLeaderJudged(t *testing.T) {
	r := newRig(t, 1, trio())
	follower := r.newAggregator("second")
	for _, fault := range []ft.Fault{ft.Open(), ft.Closed(), ft.Closed(), ft.Closed(), ft.Closed("a")} {
		r.rounds(1, fault)
		equal(t, "the follower's step", follower.Step(t.Context()), nil)
		written, deleted := follower.Publisher.Page("").Fleets[0].Timeline.Diff(r.shown().Timeline)
		equal(t, "spans that differ", len(written)+len(deleted), 0)
		equal(t, "its state", follower.Publisher.Page("").Fleets[0].State, r.shown().State)
	}
	equal(t, "its fence and incidents",
		fmt.Sprint(follower.Judge.Fence(), len(follower.Publisher.Page("").Incidents)), "0 1")
}

func TestAFrozenLeaderIsReplacedAndChangesNothing(t *testing.T) {
	r := newRig(t, 1, trio())
	r.rounds(2, ft.Closed())
	frozen := r.a
	froze := r.now
	r.a = r.newAggregator("second")
	for r.step(); r.a.Judge.Fence() == 0; {
		r.rounds(1, ft.Closed())
	}
	equal(t, "the takeover came within 15 s", r.now.Sub(froze) <= 15*time.Second, true)
	r.rounds(1, ft.Closed())
	equal(t, "the frozen one's step", frozen.Step(t.Context()), nil)
	equal(t, "its fence", frozen.Judge.Fence(), 0)
	r.expect("fleet.down")
	equal(t, "coverage", r.uptime(timeline.Fleet).Coverage(), 100)

	r.a.Judge.Release()
	equal(t, "its next step", frozen.Step(t.Context()), nil)
	equal(t, "a lease handed back is taken at once", frozen.Judge.Fence() != 0, true)
}

func TestPagesOutliveTheDatabase(t *testing.T) {
	r := newRig(t, 1, trio())
	r.rounds(3)
	r.db.Close()
	r.now = r.now.Add(time.Minute)
	equal(t, "a step fails", r.a.Step(t.Context()) != nil, true)
	last := r.a.Publisher.Page("")
	equal(t, "stale, troubled, and from before", last.Stale && r.a.Troubled() &&
		last.At <= r.now.Add(-time.Minute), true)

	saved := r.a.Save()
	r.a = r.newAggregator("first")
	equal(t, "restoring", r.a.Restore(saved), nil)
	equal(t, "a step fails", r.a.Step(t.Context()) != nil, true)
	page := r.a.Publisher.Page("")
	equal(t, "its time after a restart", page.At, last.At)
	equal(t, "its content",
		fmt.Sprint(page.Stale, page.Fleets[0].State, page.Fleets[0].Uptime(timeline.Fleet, fleet.Day)), "true up 100%")
	equal(t, "destinations", len(r.a.Destinations(store.Operator)), 1)
	equal(t, "junk is refused", r.a.Restore([]byte("junk")) != nil, true)
}
