package aggregator_test

import (
	"io"
	"strings"
	"testing"

	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestFleetsThatFlapTogetherArePagedOnceMoreWhenTheyStayDown(t *testing.T) {
	t.Parallel()
	r := newPagedRig(t, dependents()...)
	for range 7 {
		r.playDown(4, "api", "db", "web")
		r.playDown(4)
	}
	downs := func() int { return strings.Count(strings.Join(r.paged(store.Operator), "\n"), "fleet.down") }
	equal(t, "the pages while they flap", downs(), 2)
	r.restart()
	r.playDown(20, "api", "db", "web")
	equal(t, "the pages once they stay down", downs(), 3)
	r.playDown(20)
	equal(t, "the incidents", len(r.incidents()), 3)
	equal(t, "the alarms that stand", len(must(r.db.Alarms(t.Context(), store.Operator))), 0)
}

func TestADiscountFollowsLateReportsAndOutlivesARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	r.rounds(2)
	deliver := r.alone(4, r.sees(), ft.Closed())
	r.rounds(3, ft.Closed())
	must(0, r.caller().Discount(t.Context(), r.incidents()[0].ID, "Our firewall."))
	r.rounds(2, ft.Closed())
	equal(t, "the discounted time", r.uptime(timeline.Fleet).Discounted, 9*interval)
	deliver()
	r.rounds(2)
	r.restart()
	for _, subject := range []timeline.Subject{timeline.Fleet, timeline.Host("a")} {
		u := r.uptime(subject)
		equal(t, "the downtime", u.Down, 0)
		equal(t, "the discounted time after late reports", u.Discounted, 5*interval)
	}
	equal(t, "the recovery's reason", r.outageEvents("fleet.down fleet.up")[1].Data.Discount, "Our firewall.")

	restored := r.newAggregator("restored")
	must(0, restored.Restore(must(io.ReadAll(r.a.Save()))))
	saved := restored.Publisher.Page("").Fleets[0]
	equal(t, "the saved page's time", saved.Uptime(timeline.Fleet, 0).Discounted, 5*interval)
	equal(t, "its reason", saved.Discounted[0].Discount.Reason, "Our firewall.")
}
