package aggregator_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/aggregator/ingest"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func choosing(regions ...string) *fleet.Fleet {
	f := trio()
	f.Regions = regions
	return f
}

func (r *rig) shownRegions() string {
	var names []string
	for _, region := range r.shown().Regions {
		names = append(names, region.Name)
	}
	return strings.Join(names, " ")
}

func TestARegionIsExcusedUntilItsFirstReportIsOverdue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	excused := func() bool { return r.shown().Regions[0].Excused }
	equal(t, "for a new fleet", excused(), true)
	r.wait(10 * interval)
	equal(t, "ten rounds later", excused(), false)
	r.setPaused(true)
	r.wait(10 * interval)
	r.setPaused(false)
	equal(t, "for a resumed one", excused(), true)
}

func TestOnlyAFleetsOwnRegionsProbeAndVote(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, choosing("aws"))
	equal(t, "fleets sent to another region", len(r.call(r.regions[1]).Fleets), 0)
	for range 5 {
		receipt := r.upload(1, r.report(r.current(), r.sees(ft.Closed())))
		equal(t, "reports refused from another region", len(receipt.Refused), 1)
		r.upload(0, r.report(r.current(), r.sees()))
		r.step()
		equal(t, "the round, which waits for no other region", r.shown().Round, r.current())
		r.toNextRound()
	}
	equal(t, "the state", r.shown().State, fleet.Up)
	equal(t, "the regions on the page", r.shownRegions(), "aws")
	r.expect("")
}

func TestAFleetWhoseRegionsAreAllAbsentIsUnknownAndAlerts(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, choosing("aws"))
	r.rounds(3)
	r.edit(func() { r.config.Fleets = []*fleet.Fleet{choosing("office")} })
	for range 30 {
		r.now = r.now.Add(interval)
		r.poll()
		r.step()
	}
	notes := strings.Join(r.expect("fleet.unknown")[0].Data.Notes, " ")
	equal(t, "whether the alert names the region", strings.Contains(notes, "`regions` are only office"), true)
	equal(t, "the state", r.shown().State, fleet.Unknown)
}

func atPrivateAddress(result *fleet.DoorResult) { result.Addresses = []string{"10.0.0.5"} }

func (r *rig) advice() string {
	return must(r.a.Publisher.Overview(r.t.Context(), store.Operator)).Advice[0]
}

func TestAPrivateAddressThatOnlyOneRegionReachesPointsToRegions(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.roundsOf(3, r.sees(atPrivateAddress), r.sees(ft.Closed(), atPrivateAddress))
	const want = "A private address is open from aws, and has never been reached from gcp and hetzner. " +
		"If it cannot be, give the fleet `regions: [aws]`."
	equal(t, "whether the alert says so", slices.Contains(r.events()[0].Data.Notes, want), true)
	equal(t, "the dashboard's advice", r.advice(), want)

	r.edit(func() { r.config.Fleets = []*fleet.Fleet{choosing("aws")} })
	r.roundsOf(3, r.sees(atPrivateAddress), r.sees(ft.Closed(), atPrivateAddress))
	equal(t, "the state once it is taken", r.shown().State, fleet.Up)
	equal(t, "the advice then", r.advice(), "")
	equal(t, "the alarms' ends", checkNothingTwice(r.events()), nil)
}

func TestAPrivateAddressThatWasOnceReachedIsSimplyDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(1, atPrivateAddress)
	r.restart()
	r.roundsOf(3, r.sees(atPrivateAddress), r.sees(ft.Closed(), atPrivateAddress))
	equal(t, "the state", r.shown().State, fleet.Down)
	equal(t, "the advice", r.advice(), "")
}

func TestALockoutEndsWhenItsRegionIsLeftOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.roundsOf(3, r.sees(), r.sees(), r.sees(ft.Closed()))
	r.expect("fleet.partial")
	r.edit(func() { r.config.Fleets = []*fleet.Fleet{choosing("aws", "gcp")} })
	r.step()
	r.expect("fleet.reachable")
}

func TestAFleetGoesOnlyToProbersThatUnderstandAllOfIt(t *testing.T) {
	t.Parallel()
	picky := trio()
	picky.Targets[0].Contains = "ok"
	r := newRig(t, 2, picky, ft.Fleet("plain", interval, "a"))
	r.features = map[string]fleet.Features{
		"gcp": fleet.Features(strings.Replace(string(fleet.AllFeatures), "targets.contains", "", 1)),
	}
	r.toNextRound()
	sent := r.call(r.regions[1]).Fleets
	equal(t, "what the older prober is sent", fmt.Sprint(len(sent), sent[0].Fleet.Name), "1plain")
	r.upload(0, r.report(r.current(), r.sees()))
	r.step()
	equal(t, "the round, which does not wait for it", r.shown().Round, r.current())
	equal(t, "the regions on the page", r.shownRegions(), "aws")

	r.features["gcp"] = fleet.AllFeatures
	equal(t, "fleets sent after its upgrade", len(r.call(r.regions[1]).Fleets), 2)
	r.step()
	equal(t, "the regions then", r.shownRegions(), "aws gcp")
}

func (r *rig) addOrg(slug string, fleets ...*fleet.Fleet) store.OrgID {
	org, _ := r.addTenant(slug, fleets...)
	return org
}

// addOffice gives an organisation its own region, which the rig then calls for, and returns its place.
func (r *rig) addOffice(org store.OrgID) int {
	token := must(r.db.AddRegion(r.t.Context(), org, "office", r.now))
	r.step()
	r.regions = append(r.regions, must(r.a.Assigner.Authenticate(r.t.Context(), token)))
	return len(r.regions) - 1
}

func TestAnOrganisationsRegionHasNothingOfAnothers(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, choosing("aws", "office"))
	shop := r.addOrg("shop", choosing("office"), ft.Fleet("public", interval, "a"))
	rival := r.addOrg("rival", choosing("office"))
	office := r.addOffice(shop)
	r.addOffice(rival)

	assignment := r.call(r.regions[office])
	if len(assignment.Fleets) != 1 || assignment.Fleets[0].Org != shop || !assignment.Private {
		t.Fatalf("it was sent %+v", assignment)
	}
	own := assignment.Fleets[0].ID
	for id := range fleet.ID(6) {
		round := fleet.Revision{ID: id, Fleet: trio()}.RoundAt(r.now)
		receipt := r.upload(office, fleet.Report{Fleet: id, Revision: 1, Round: round, Findings: r.sees()})
		equal(t, fmt.Sprint("whether a report on fleet ", id, " is taken"), len(receipt.Refused) == 0, id == own)
	}
	equal(t, "whether a shared region may reach private addresses", r.call(r.regions[0]).Private, false)
	equal(t, "the operator's regions", r.shownRegions(), "aws")

	// A shared region that takes the name later gets none of the fleets that mean the organisation's own.
	token := must(r.db.AddRegion(t.Context(), 0, "office", r.now))
	r.step()
	for _, revision := range r.call(must(r.a.Assigner.Authenticate(t.Context(), token))).Fleets {
		equal(t, "whose fleet it is sent", revision.Org, store.Operator)
	}
}

func TestARegionsSilenceAlertsOnlyItsOrganisation(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	orgs := []store.OrgID{r.addOrg("shop"), r.addOrg("rival")}
	for _, org := range orgs {
		r.addOffice(org)
	}
	r.toNextRound()
	r.away[1] = true
	r.away[2] = true
	r.rounds(10)
	r.expect("")
	for _, org := range orgs {
		equal(t, "revoking it", r.db.RevokeRegion(t.Context(), org, "office", r.now), nil)
		r.step()
		var types []fleet.EventType
		for _, event := range must(r.db.Alerts(t.Context(), org)) {
			types = append(types, event.Type)
		}
		slices.Sort(types)
		equal(t, "its alerts", fmt.Sprint(types), "[region.back region.silent]")
	}
}

func TestASilentRegionsAlarmEndsWithItsOrganisation(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	shop := r.addOrg("shop")
	office := r.addOffice(shop)
	r.toNextRound()
	r.away[office] = true
	r.rounds(10)
	equal(t, "deleting it", r.db.DeleteOrg(t.Context(), shop, r.now), nil)
	r.rounds(1)
	ending := must(r.db.Deliveries(t.Context(), shop, 0, 10))[0].Event
	equal(t, "the last alert", ending.Data.Summary,
		"office: the alarm region.silent has ended, because its organisation was deleted.")
	r.expect("")
}

func TestWhatATenantsRegionSendsIsBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	office := r.addOffice(r.addOrg("shop", choosing("office")))
	revision := r.call(r.regions[office]).Fleets[0]
	send := func(id fleet.ID, round int, doors int) (wire.Receipt, error) {
		findings := &fleet.Findings{}
		for i := range doors {
			door := fleet.Door{Endpoint: "tcp://a:1", Host: "a", Name: fmt.Sprintf("%05d", i), Protocol: fleet.TCP}
			detail := fmt.Sprintf("%*d", 400_000/max(doors, 100), round)
			findings.Doors = append(findings.Doors,
				fleet.DoorResult{Door: door, State: fleet.Closed, Stage: fleet.StageConnect, Detail: detail})
		}
		return r.a.Ingester.Upload(t.Context(), r.regions[office], &wire.Upload{
			Installation: r.installation,
			Findings:     [][]byte{wire.EncodeFindings(findings)},
			Reports: []wire.Report{{
				Fleet:    id,
				Revision: 1,
				Round:    revision.RoundAt(r.now.Add(-time.Duration(round) * interval)),
				Timings:  wire.EncodeTimings(make([]fleet.Timing, doors)),
			}},
		}, 0)
	}
	equal(t, "findings far past the quota",
		strings.Contains(must(send(revision.ID, 0, 3000)).Refused[0].Reason, "too large"), true)

	for name, call := range map[string]func(i int) error{
		"ever new findings": func(i int) error {
			receipt, err := send(revision.ID, i, 100)
			equal(t, "refusals", fmt.Sprint(receipt.Refused), "[]")
			return err
		},
		"fleets that do not exist": func(i int) error {
			_, err := send(fleet.ID(1000+i), 0, 1)
			return err
		},
		"large calls": func(int) error {
			done, err := r.a.Ingester.Admit(t.Context(), r.regions[office], -1)
			if err == nil {
				done()
			}
			return err
		},
	} {
		var err error
		for i := 0; err == nil && i < 200; i++ {
			err = call(i)
		}
		if !errors.Is(err, ingest.ErrTooMuch) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	equal(t, "whether that counts as the database's failure", r.a.Ingester.LastFailure(), 0)
	equal(t, "refusals of a shared region's", len(r.upload(0, r.report(r.current(), r.sees())).Refused), 0)
}
