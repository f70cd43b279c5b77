package manage_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/snapshot"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/manage"
	"ajar/store"
)

func withComponent(fleets ...string) manage.PageEdit {
	return manage.PageEdit{Site: &config.SiteSpec{Components: []config.ComponentSpec{{Name: "shop", Fleets: fleets}}}}
}

// published returns a page once it has every edit so far.
func published(t *testing.T, d manage.Caller, slug string) *snapshot.Page {
	must(d.Overview(t.Context()))
	return d.Live.Page(slug)
}

func addIncident(t *testing.T, d manage.Caller, incident fleet.Incident) {
	incident.Manual = true
	incident.Impact = fleet.Critical
	incident.Start = fleet.At(time.Now().Add(-time.Hour))
	check(t, d.Store.AddIncident(t.Context(), store.Incident{Org: d.Org, Incident: incident}, fleet.Event{}))
}

func incidentIDs(page *snapshot.Page) string {
	return fmt.Sprint(xslices.Map(page.Incidents, func(i fleet.Incident) string { return i.ID }))
}

func TestEachViewHasItsOwnFleetsAndIncidents(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	check(t, put(t, d, "web", `{targets: [a.test]}`))
	check(t, put(t, d, "db", `{targets: [b.test]}`))
	must(d.PutPage(ctx, "acme-shop", withComponent("web")))
	addIncident(t, d, fleet.Incident{ID: "of-shop", Components: []string{"shop"}})

	page := published(t, d, "acme-shop")
	equal(t, fmt.Sprint(len(page.Fleets), page.Fleets[0].Config.Name, incidentIDs(page)), "1web[of-shop]")
	equal(t, incidentIDs(published(t, d, "acme")), "[]")
	o := must(d.Overview(ctx))
	equal(t, incidentIDs(o.Live), "[of-shop]")
	equal(t, fmt.Sprint(len(o.PublicOn("web")), len(o.ComponentsOf("web")), len(o.ComponentsOf("db"))), "0 1 0")
	equal(t, must(d.Audit(ctx, 0, 1))[0].Subject, "acme-shop, with 1 component")

	var export bytes.Buffer
	check(t, must(d.Export(ctx))(&export))
	if !strings.Contains(export.String(), `"components":[{"name":"shop","fleets":["web"]}]`) {
		t.Errorf("the export is %s", &export)
	}
}

func TestAComponentKeepsThePastOfARemovedFleet(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	check(t, put(t, d, "old", `{targets: [a.test]}`))
	check(t, put(t, d, "new", `{targets: [b.test]}`))
	must(d.PutPage(ctx, "acme", withComponent("old")))
	refused(t, d.DeleteFleet(ctx, "old"), refusal.KindConflict, "nothing would measure the component shop")

	must(d.PutPage(ctx, "acme", withComponent("old", "new")))
	addIncident(t, d, fleet.Incident{ID: "outage", Fleet: fleetOf(t, d, "old").ID})
	refused(t, d.DeleteFleet(ctx, "old"), refusal.KindConflict, "would turn green")

	check(t, d.PauseFleet(ctx, "old"))
	check(t, d.DeleteFleet(ctx, "old"))
	page := published(t, d, "acme")
	equal(t, fmt.Sprint(page.Site.Components[0].Fleets), "[new]")
	unsaved := must(d.PreviewPage(ctx, "acme", *withComponent("new").Site))
	for _, p := range []*snapshot.Page{page, unsaved} {
		incident, found := customer.NewPage(p).Incident("outage")
		equal(t, fmt.Sprint(found, len(incident.Affected)), "true 1")
	}

	must(d.PutPage(ctx, "acme", manage.PageEdit{Site: &config.SiteSpec{}, ShowDoors: true}))
	equal(t, incidentIDs(published(t, d, "acme")), "[]")
}

func TestDoorsBecomePublicOnlyByChoice(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	apply := func(file string) (manage.Plan, error) { return d.Apply(ctx, []byte(file), manage.ApplyOptions{}) }
	const fleets = "fleets: {web: {targets: [a.test]}}\n"
	plan := must(apply(fleets + "components: [{name: shop, fleets: web}]"))
	if last := plan[len(plan)-1]; last.Kind != "page" || !strings.Contains(last.After, "name: shop") {
		t.Errorf("the plan is %+v", plan)
	}
	must(d.PutPage(ctx, "acme", manage.PageEdit{}))

	_, err := apply(fleets)
	refused(t, err, refusal.KindConflict, "first make the page private")
	_, err = d.PutPage(ctx, "acme", manage.PageEdit{Site: &config.SiteSpec{}})
	refused(t, err, refusal.KindConflict, "show_doors")
	_, err = d.Apply(ctx, []byte("fleets: {db: {targets: [b.test]}}\ncomponents: [{name: db}]"),
		manage.ApplyOptions{Scope: "other"})
	refused(t, err, refusal.KindConflict, "The page's setting components was applied under the scope default")

	must(d.PutPage(ctx, "acme", manage.PageEdit{Private: true}))
	must(apply(fleets))
	equal(t, fmt.Sprint(published(t, d, "acme").Site.ForCustomers()), "false")
}
