package aggregator_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
	ft "ajar/test/fleettest"
)

var pager = fleet.Destination{Channel: fleet.PagerDuty, Address: "key"}

// playDown plays rounds in which the fleets with those names are down, and the others up.
func (r *rig) playDown(count int, names ...string) {
	for range count {
		for _, f := range r.fleets {
			fault := ft.Open()
			if slices.Contains(names, f.Fleet.Name) {
				fault = ft.Closed()
			}
			r.upload(0, fleet.Report{Fleet: f.ID, Revision: f.Number, Round: f.RoundAt(r.now), Findings: r.sees(fault)})
			r.step()
		}
		r.wait(interval)
		must(0, r.db.TellGroups(r.t.Context(), store.AllShards, r.now))
	}
}

// paged lists what the pager has been sent.
func (r *rig) paged(org store.OrgID) (messages []string) {
	for _, d := range slices.Backward(must(r.db.Deliveries(r.t.Context(), org, 0, 10_000))) {
		if d.Destination == pager.Key() && d.State != store.Grouped {
			messages = append(messages, string(d.Event.Type)+" "+d.Event.Data.Summary)
		}
	}
	return messages
}

func dependents() []*fleet.Fleet {
	fleets := []*fleet.Fleet{
		ft.Fleet("api", interval, "a"), ft.Fleet("db", interval, "a"), ft.Fleet("web", interval, "a"),
	}
	fleets[0].DependsOn = []string{"db"}
	fleets[2].DependsOn = []string{"db"}
	return fleets
}

func newPagedRig(t *testing.T, fleets ...*fleet.Fleet) *rig {
	r := newRig(t, 1, fleets...)
	r.edit(func() { r.config.Alerts = append(r.config.Alerts, pager) })
	r.playDown(2)
	return r
}

const dbIsDown = "fleet.down db is down, and with it api and web, which depend on it."

func TestADatabaseAndItsDependentsPageOnceAcrossARestart(t *testing.T) {
	t.Parallel()
	r := newPagedRig(t, dependents()...)
	r.playDown(3, "api", "db", "web")
	r.restart()
	r.playDown(10, "api", "db", "web")
	r.playDown(10)
	equal(t, "the pages", fmt.Sprint(r.paged(store.Operator)),
		"["+dbIsDown+" fleet.up Back to normal: api, db and web.]")
}

func TestADependentThatStaysDownIsPagedOnceTheDatabaseIsBack(t *testing.T) {
	t.Parallel()
	r := newPagedRig(t, dependents()...)
	r.playDown(4, "api", "db", "web")
	r.playDown(6, "web")
	equal(t, "the pages", fmt.Sprint(r.paged(store.Operator)), "["+dbIsDown+" fleet.down web is down."+
		" fleet.up The shared cause has mended, but not everything has recovered: web.]")
}

func TestADeletedOrganisationsGroupEnds(t *testing.T) {
	t.Parallel()
	r := newPagedRig(t, ft.Fleet("own", interval, "a"))
	var org store.OrgID
	r.edit(func() { org, _ = r.addTenant("shop", dependents()...) })
	r.playDown(4, "api", "db", "web")
	r.wait(time.Second)
	holding := r.a.Judge.Holding()
	queue := store.Recipient{Org: org, Destination: pager.Key()}
	must(r.db.ClaimQueues(t.Context(), holding.Judge, store.AlertClass, map[store.Recipient]bool{queue: true}))
	due := must(r.db.Due(t.Context(), holding.Shards, store.AlertClass, r.now))[queue]
	sent := must(r.db.ClaimedDelivery(t.Context(), holding.Judge, due[0].ID))
	sent.State = store.Delivered
	must(0, r.db.RecordAttempts(t.Context(), holding.Judge, store.Attempt{Delivery: sent}))

	must(0, r.db.DeleteOrg(t.Context(), org, r.now))
	due = must(r.db.Due(t.Context(), holding.Shards, store.AlertClass, r.now))[queue]
	equal(t, "what is due", len(due), 1)
	end := must(r.db.ClaimedDelivery(t.Context(), holding.Judge, due[0].ID)).Event
	equal(t, "the end", fmt.Sprint(end.Type, end.Data.Ending, end.Data.Subjects),
		fmt.Sprint(fleet.FleetUp, fleet.EndDeleted, sent.Event.Data.Subjects))
}
