package aggregator_test

import (
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// teammate is one of the first region's probers.
type teammate struct {
	wire.Caller
	held *wire.Assignment
	// sent counts the fleets that it has been sent, each time that one came.
	sent int
}

func newTeammate(id string) *teammate {
	return &teammate{Caller: wire.Caller{Prober: id, Features: fleet.AllFeatures}, held: &wire.Assignment{}}
}

// work lets time pass in which only those probers call.
func (r *rig) work(length time.Duration, probers ...*teammate) {
	for until := r.now.Add(length); r.now < until; {
		r.now = r.now.Add(interval)
		for _, p := range probers {
			region := must(r.db.Regions(r.t.Context()))[0]
			r.a.Ingester.NoteCall(r.t.Context(), region, p.Caller, netip.Addr{})
			if news := must(r.a.Assigner.Assignment(region, p.Caller, p.held.Version)); news != nil {
				p.sent += len(news.Fleets)
				p.held = news.Applied(p.held)
			}
		}
		r.step()
	}
}

// holders counts the probers that have each fleet.
func holders(probers ...*teammate) map[fleet.ID]int {
	counts := map[fleet.ID]int{}
	for _, p := range probers {
		for _, revision := range p.held.Fleets {
			counts[revision.ID]++
		}
	}
	return counts
}

func expectEachOnce(t *testing.T, fleets int, probers ...*teammate) {
	t.Helper()
	counts := holders(probers...)
	equal(t, "the fleets that are probed", len(counts), fleets)
	for id, count := range counts {
		equal(t, fmt.Sprint("the probers of fleet ", id), count, 1)
	}
}

func manyFleets(count int) (fleets []*fleet.Fleet) {
	for i := range count {
		fleets = append(fleets, ft.Fleet(fmt.Sprint("f", i), time.Hour, "a"))
	}
	return fleets
}

// newTeamRig has one region, which only the test's own probers call for.
func newTeamRig(t *testing.T, fleets ...*fleet.Fleet) *rig {
	r := newRig(t, 1)
	r.edit(func() { r.config.Fleets = fleets })
	r.away[0] = true
	return r
}

// settled outlasts the time in which a prober is taken for dead and its fleets are handed on.
const settled = 14 * time.Second

func TestARegionsProbersShareItsFleetsAndTakeOver(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, manyFleets(1000)...)
	a := newTeammate("a")
	b := newTeammate("b")
	r.work(settled, a, b)
	expectEachOnce(t, 1000, a, b)
	if n := len(a.held.Fleets); n < 440 || n > 560 {
		t.Errorf("one of two probers has %d of 1,000 fleets", n)
	}

	a.sent = 0
	b.sent = 0
	c := newTeammate("c")
	r.work(settled, a, b, c)
	expectEachOnce(t, 1000, a, b, c)
	equal(t, "fleets that moved between the two when a third came", a.sent+b.sent, 0)

	c.sent = 0
	r.config.Fleets[7] = ft.Fleet("f7", time.Hour, "a", "b")
	r.useFile()
	r.work(settled, a, b, c)
	equal(t, "fleets sent after an edit of one", a.sent+b.sent+c.sent, 1)

	r.work(settled, a)
	expectEachOnce(t, 1000, a)
	equal(t, "the regions on the page", r.shownRegions(), "aws")
}

func TestAnAggregatorsAbsenceLeavesNoFleetOut(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, manyFleets(50)...)
	a := newTeammate("a")
	b := newTeammate("b")
	r.work(settled, a, b)
	r.now = r.now.Add(time.Minute)
	r.restart()
	for range 5 {
		r.work(interval, a, b)
		equal(t, "the fleets that are probed", len(holders(a, b)), 50)
	}
	expectEachOnce(t, 50, a, b)
}

func TestOfARegionsProbersOnlyOneThatUnderstandsAFleetGetsIt(t *testing.T) {
	t.Parallel()
	fleets := manyFleets(60)
	for _, f := range fleets[:30] {
		f.Targets[0].Contains = "ok"
	}
	r := newTeamRig(t, fleets...)
	current := newTeammate("current")
	older := newTeammate("older")
	older.Features = fleet.Features(strings.Replace(string(fleet.AllFeatures), "targets.contains", "", 1))
	r.work(settled, current, older)
	expectEachOnce(t, 60, current, older)
	equal(t, "whether the older one has work", len(older.held.Fleets) > 0, true)

	r.work(settled, older)
	expectEachOnce(t, 30, older)
}

func TestATenantsLimitsAreDividedAmongARegionsProbers(t *testing.T) {
	t.Parallel()
	r := newTeamRig(t, trio())
	shop := r.addOrg("shop", manyFleets(15)...)
	small := r.addOrg("small", manyFleets(1)...)
	probers := []*teammate{newTeammate("a"), newTeammate("b"), newTeammate("c")}
	r.work(settled, probers...)
	var sum float64
	for _, p := range probers {
		shares := map[store.OrgID]float64{}
		for _, revision := range p.held.Fleets {
			shares[revision.Org] = revision.Share
		}
		sum += shares[shop]
		equal(t, "the share of an organisation with one fleet, where zero is all", shares[small], 0)
		equal(t, "the share of the operator's file", shares[store.Operator], 0)
	}
	if math.Abs(sum-1) > 1e-9 {
		t.Errorf("the shares add up to %v", sum)
	}
}
