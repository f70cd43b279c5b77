package aggregator_test

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/internal/xslices"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestAFollowerShowsWhatTheLeaderJudged(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
	equal(t, "shards handed back are taken at once", frozen.Judge.Fence() != 0, true)
}

// sharedRig has an organisation with one fleet for each of three aggregators, a's first.
func sharedRig(t *testing.T) (r *rig, orgs []store.OrgID) {
	r = newRig(t, 1, trio())
	r.peers = []*aggregator.Aggregator{r.newAggregator("second"), r.newAggregator("third")}
	r.edit(func() {
		for i := range 5 {
			r.addTenant(fmt.Sprint("tenant-", i), trio())
		}
	})
	r.toNextRound()
	for _, a := range []*aggregator.Aggregator{r.a, r.peers[0], r.peers[1]} {
		held := a.Judge.Holding().Shards
		equal(t, "an even share", held.Len() == 21 || held.Len() == 22, true)
		orgs = append(orgs, store.Operator+store.OrgID(slices.Collect(held.All())[0]))
	}
	return r, orgs
}

// everyFleet plays rounds in which every fleet has that fault.
func (r *rig) everyFleet(count int, fault ft.Fault) {
	for range count {
		for _, f := range r.fleets {
			r.upload(0, fleet.Report{Fleet: f.ID, Revision: f.Number, Round: f.RoundAt(r.now), Findings: r.sees(fault)})
		}
		r.step()
		r.toNextRound()
	}
}

func (r *rig) alertsOf(orgs []store.OrgID) string {
	var all [][]fleet.EventType
	for _, org := range orgs {
		all = append(all, xslices.Map(r.eventsOf(org), func(e fleet.Event) fleet.EventType { return e.Type }))
	}
	return fmt.Sprint(all)
}

func TestADeadAggregatorDelaysOnlyItsOwnShards(t *testing.T) {
	t.Parallel()
	r, orgs := sharedRig(t)
	r.everyFleet(2, ft.Open())
	r.peers[0] = nil
	r.everyFleet(3, ft.Closed())
	equal(t, "the alerts before the takeover", r.alertsOf(orgs), "[[fleet.down] [] [fleet.down]]")
	r.everyFleet(3, ft.Closed())
	equal(t, "the alerts after it", r.alertsOf(orgs), "[[fleet.down] [fleet.down] [fleet.down]]")
	equal(t, "the survivors' shards", r.a.Judge.Holding().Shards|r.peers[1].Judge.Holding().Shards, store.AllShards)
	equal(t, "takeovers", r.a.Judge.Takeovers()+r.peers[1].Judge.Takeovers(), 1)
	for _, org := range r.a.Publisher.Status().Orgs {
		line := org.Fleets[0].Timeline
		equal(t, "coverage", line.Uptime(timeline.Fleet, 0, line.End()).Coverage(), 100)
	}
}

func TestASharedRegionsSilenceIsAnnouncedOnceAndEachFleetsLossOfSight(t *testing.T) {
	t.Parallel()
	r, orgs := sharedRig(t)
	r.everyFleet(2, ft.Open())
	r.away[0] = true
	r.wait(20 * time.Second)
	equal(t, "the alerts", r.alertsOf(orgs), "[[fleet.unknown region.silent] [fleet.unknown] [fleet.unknown]]")
}

func TestAnEditThatADeadHolderNeverFollowedIsFollowedByTheNext(t *testing.T) {
	t.Parallel()
	r, orgs := sharedRig(t)
	r.everyFleet(3, ft.Closed())
	r.peers[0] = nil
	must(0, r.db.Edit(t.Context(), orgs[1], r.now, func(setup *store.Setup) error {
		setup.Fleets = nil
		return nil
	}))
	r.edit(func() {})
	r.everyFleet(6, ft.Closed())
	equal(t, "the alerts", r.alertsOf(orgs), "[[fleet.down] [fleet.down fleet.up] [fleet.down]]")
}

func TestAnAggregatorThatWasPutOutWaitsBeforeItTakesShardsAgain(t *testing.T) {
	t.Parallel()
	r, _ := sharedRig(t)
	frozen := r.peers[0]
	r.peers[0] = nil
	r.everyFleet(6, ft.Open())
	r.peers[0] = frozen
	r.everyFleet(20, ft.Open())
	equal(t, "its shards at first", frozen.Judge.Holding().Shards, 0)
	r.everyFleet(11, ft.Open())
	equal(t, "its shards after a minute", frozen.Judge.Holding().Shards.Len(), 21)
}

func TestPagesOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3)
	r.db.Close()
	r.now = r.now.Add(time.Minute)
	equal(t, "a step fails", r.a.Step(t.Context()) != nil, true)
	last := r.a.Publisher.Page("")
	equal(t, "stale, troubled, and from before", last.Stale && r.a.Troubled() &&
		last.At <= r.now.Add(-time.Minute), true)

	saved := must(io.ReadAll(r.a.Save()))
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
