package aggregator_test

import (
	"testing"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/timeline"
	"ajar/store"
	ft "ajar/test/fleettest"
)

func (r *rig) addPage(page store.Page) {
	err := r.db.Edit(r.t.Context(), store.Operator, r.now, func(setup *store.Setup) error {
		setup.Pages = append(setup.Pages, page)
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.step()
}

func shopOf(fleets ...string) []fleet.Component {
	return []fleet.Component{{Name: "shop", Fleets: fleets}}
}

func TestAlertsLeadToDoorsOrElseToTheFrontOfACustomersPage(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.edit(func() { r.config.Site = fleet.Site{URL: "https://status.test/", Components: shopOf("trio")} })
	r.rounds(3, ft.Closed())
	equal(t, "with no doors' page", r.expect("fleet.down")[0].Data.URL, "https://status.test/")

	r.addPage(store.Page{Slug: "doors", Domain: "doors.test", Proved: true})
	r.rounds(2)
	up := r.expect("fleet.up")[0].Data
	equal(t, "with one", up.URL, "https://doors.test/incidents/"+up.Incident)
}

func TestAComponentKeepsTheDowntimeOfAFleetThatTheFileDrops(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.edit(func() { r.config.Site.Components = shopOf("trio") })
	r.addPage(store.Page{Slug: "other", Site: fleet.Site{Components: shopOf("trio")}})
	r.rounds(3, ft.Closed())
	r.rounds(2)
	down := r.uptime(timeline.Fleet).Down

	r.edit(func() {
		r.config.Fleets = nil
		r.config.Site.Components = shopOf()
	})
	r.restart()
	for slug, state := range map[string]customer.State{"": customer.Operational, "other": customer.Unknown} {
		page := customer.NewPage(r.a.Publisher.Page(slug))
		equal(t, "the state on /"+slug, page.Components[0].State, state)
		equal(t, "the downtime on /"+slug, page.Components[0].Uptime(0).Down, down)
		equal(t, "the incidents on /"+slug, len(page.Incidents), 1)
	}
}

func TestAFileWithoutComponentsShowsNoDoorsToThePublic(t *testing.T) {
	r := newRig(t, 1, trio())
	r.edit(func() { r.config.Site.Components = shopOf("trio") })
	r.edit(func() { r.config.Site = fleet.Site{Title: "Renamed"} })
	site := r.a.Publisher.Page("").Site
	equal(t, "the title", site.Title, "Renamed")
	equal(t, "the public page's components", len(site.Components), len(shopOf("trio")))

	must(0, r.db.Edit(t.Context(), store.Operator, r.now, func(setup *store.Setup) error {
		setup.Pages[0].Private = true
		return nil
	}))
	r.useFile()
	equal(t, "the private page is for customers", r.a.Publisher.Page("").Site.ForCustomers(), false)
}
