package aggregator_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// addTenant makes an organisation with those fleets, and returns them as probers get them.
func (r *rig) addTenant(slug string, fleets ...*fleet.Fleet) (store.OrgID, []fleet.Revision) {
	org := must(r.db.AddOrg(r.t.Context(), slug, slug))
	r.editOrg(org, func(setup *store.Setup) {
		setup.Replace(&fleet.Config{Fleets: fleets, Alerts: r.config.Alerts}, false)
	})
	r.step()
	assigned := slices.Clone(r.call(r.regions[0]).Fleets)
	return org, slices.DeleteFunc(assigned, func(f fleet.Revision) bool { return f.Org != org })
}

func (r *rig) editOrg(org store.OrgID, change func(*store.Setup)) {
	err := r.db.Edit(r.t.Context(), org, r.now, func(setup *store.Setup) error {
		change(setup)
		return nil
	})
	equal(r.t, "editing", err, nil)
}

// duringSteps has something happen whenever the aggregator reads its clock, and so in the middle of each pass.
func (r *rig) duringSteps(happen func()) {
	r.clock = func() time.Time {
		happen()
		return r.now.Time()
	}
}

func TestEditsWithoutPauseDelayNoVerdict(t *testing.T) {
	t.Parallel()
	for _, editor := range []string{"another organisation", "the fleet's own"} {
		t.Run(editor, func(t *testing.T) {
			r := newRig(t, 1, trio())
			org, _ := r.addTenant("shop", ft.Fleet("till", time.Hour, "a"))
			if editor == "the fleet's own" {
				org = store.Operator
			}
			edits := 0
			r.duringSteps(func() {
				edits++
				r.editOrg(org, func(setup *store.Setup) { setup.Name = fmt.Sprint(edits) })
			})
			r.rounds(3, ft.Closed())
			r.expect("fleet.down")
			r.rounds(2)
			r.expect("fleet.up")

			r.duringSteps(func() {})
			r.step()
			equal(t, "the name after the last edit", must(r.a.Publisher.Overview(t.Context(), org)).Name,
				fmt.Sprint(edits))
		})
	}
}

func TestAnUpdateAndARecoveryAtOnceAreBothKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(3, ft.Closed())
	r.rounds(1)
	r.upload(0, r.report(r.current(), r.sees()))
	id := r.incidents()[0].ID
	posted := 0
	r.duringSteps(func() {
		posted++
		equal(t, "posting", r.caller().UpdateIncident(t.Context(), id, "", "Watching."), nil)
	})
	r.step()
	r.expect("fleet.down fleet.up")
	r.duringSteps(func() {})
	r.step()
	equal(t, "updates, and whether it is open", fmt.Sprint(len(r.incidents()[0].Updates), r.incidents()[0].Ongoing()),
		fmt.Sprint(posted, false))
}

func TestOrganisationsThatComeAndGoDelayNoVerdict(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	org, fleets := r.addTenant("shop", trio())
	r.upload(0, fleet.Report{Fleet: fleets[0].ID, Revision: 1, Round: fleets[0].RoundAt(r.now), Findings: r.sees()})
	readings := 0
	r.duringSteps(func() {
		readings++
		if readings > 3 { // by then the pass has begun
			equal(t, "deleting", r.db.DeleteOrg(t.Context(), org, r.now), nil)
			org = must(r.db.AddOrg(t.Context(), fmt.Sprint("shop-", readings), "Shop"))
		}
	})
	r.step()
	r.rounds(3, ft.Closed())
	r.expect("fleet.down")
}

func TestAJudgeThatCommitsNothingIsTroubled(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.duringSteps(func() { equal(t, "adding history", r.db.AddHistory(t.Context(), store.Changes{}), nil) })
	r.upload(0, r.report(r.current(), r.sees()))
	r.wait(10 * time.Second)
	equal(t, "troubled, and stale", fmt.Sprint(r.a.Troubled(), r.a.Publisher.Page("").Stale), "true true")
	r.duringSteps(func() {})
	r.step()
	equal(t, "troubled once it can commit", r.a.Troubled(), false)
}

// slowJudging makes each round take that long, and returns how much time that has added.
func (r *rig) slowJudging(each time.Duration) *time.Duration {
	var spent time.Duration
	r.clock = func() time.Time {
		spent += each
		return r.now.Time().Add(spent)
	}
	return &spent
}

func (r *rig) unjudged() int { return must(r.db.Backlog(r.t.Context())).Unjudged }

// pastReports are those of so many rounds, all long past their deadline.
func (r *rig) pastReports(of fleet.Revision, count int) (reports []fleet.Report) {
	findings := ft.Findings(ft.Doors(of.Fleet)[:1])
	for i := range count {
		round := of.RoundAt(r.now.Add(-time.Duration(i+3) * of.Fleet.Interval))
		reports = append(reports, fleet.Report{Fleet: of.ID, Revision: of.Number, Round: round, Findings: findings})
	}
	return reports
}

func TestOneOrganisationsBacklogHoldsUpNoOthersRounds(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	_, large := r.addTenant("large", trio())
	r.skip(fleet.Day)
	for batch := range slices.Chunk(r.pastReports(large[0], 13_000), 2000) {
		r.upload(0, batch...)
	}
	r.upload(0, r.pastReports(r.fleets[0], 5)...)
	r.upload(0, r.report(r.current(), r.sees()))
	r.slowJudging(10 * time.Millisecond)
	r.step()
	equal(t, "the live round's verdict", r.shown().State, fleet.Up)
	r.step()
	equal(t, "time judged, with the small backlog", r.uptime(timeline.Fleet).Up, 6*interval)
	equal(t, "most of the large backlog waits", r.unjudged() > 12_000, true)

	r.slowJudging(0)
	r.step()
	r.step()
	equal(t, "reports left", r.unjudged(), 0)
}

func TestLiveRoundsAreSharedAndLaggingIsTrouble(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	var configs []*fleet.Fleet
	for i := range 300 {
		configs = append(configs, ft.Fleet(fmt.Sprint(i), interval, "a", "b", "c"))
	}
	_, large := r.addTenant("large", configs...)
	var reports []fleet.Report
	for _, f := range large {
		reports = append(reports, fleet.Report{Fleet: f.ID, Revision: 1, Round: f.RoundAt(r.now), Findings: r.sees()})
	}
	r.upload(0, append(reports, r.report(r.current(), r.sees()))...)
	spent := r.slowJudging(50 * time.Millisecond)
	r.step()
	equal(t, "the small organisation's verdict", r.shown().State, fleet.Up)
	equal(t, "rounds wait, with no trouble yet", r.unjudged() > 0 && !r.a.Troubled(), true)
	for *spent < 12*time.Second {
		r.step()
	}
	equal(t, "troubled with rounds long overdue", r.a.Troubled(), true)
	for r.unjudged() > 0 {
		r.step()
	}
	equal(t, "troubled once it has caught up", r.a.Troubled(), false)
}

func TestAPassEndsHoweverManyOrganisationsWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	var reports []fleet.Report
	for i := range 40 {
		_, fleets := r.addTenant(fmt.Sprint("shop", i), trio())
		f := fleets[0]
		reports = append(reports, fleet.Report{Fleet: f.ID, Revision: 1, Round: f.RoundAt(r.now), Findings: r.sees()})
	}
	r.upload(0, reports...)
	spent := r.slowJudging(250 * time.Millisecond)
	r.step()
	equal(t, "the pass ended before the leases could lapse", *spent < 4*time.Second, true)
	equal(t, "some rounds were judged, and some wait", 0 < r.unjudged() && r.unjudged() < len(reports), true)
	for range reports {
		r.step()
	}
	equal(t, "reports left", r.unjudged(), 0)
}

func TestARestartWritesNoVerdictThatIsAsStored(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2, ft.Closed("a"))
	before := must(r.db.Head(t.Context())).Position
	r.restart()
	r.rounds(2, ft.Closed("a"))
	changes := must(r.db.ChangesSince(t.Context(), before))
	equal(t, "standings and verdicts written", fmt.Sprint(len(changes.Standings), len(changes.Verdicts)), "1 0")
}
