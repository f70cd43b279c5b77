package manage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
)

func fleetOf(t *testing.T, d manage.Caller, name string) manage.FleetDetail {
	t.Helper()
	f, err := must(d.Overview(t.Context())).Fleet(name)
	check(t, err)
	return f
}

func TestAllThatNamesAFleetFollowsItsRename(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	check(t, put(t, d, "backup", `{period: 1h}`))
	check(t, put(t, d, "web", `{targets: [a.test], depends_on: [backup]}`))
	must(d.PutPage(ctx, "acme-jobs", manage.PageEdit{Fleets: []string{"backup"}}))
	must(d.PutDestination(ctx, entry(`{slack: "https://hooks.slack.test/x", fleets: [backup]}`)))
	must(d.StartMaintenance(ctx, manage.MaintenanceScope{Fleets: []string{"backup"}}, "", time.Hour))
	check(t, o.Store.Edit(ctx, d.Org, fleet.At(time.Now()), func(setup *store.Setup) error {
		setup.Pages[0].Site.Components = []fleet.Component{{Name: "data", Fleets: []string{"backup"}}}
		return nil
	}))
	before := fleetOf(t, d, "backup")

	check(t, d.RenameFleet(ctx, "backup", "dump"))
	after := fleetOf(t, d, "backup")
	equal(t, fmt.Sprint(after.ID, after.Ping, after.Windows), fmt.Sprint(before.ID, before.Ping, before.Windows))
	equal(t, after.Config.Name+" "+after.Config.Title, "dump dump")
	web := fleetOf(t, d, "web")
	equal(t, fmt.Sprint(web.Config.DependsOn, web.Shown().DependsOn), "[dump] [dump]")
	org := must(o.Store.Org(ctx, d.Org))
	equal(t, fmt.Sprint(org.Pages[1].Fleets, org.Destinations[0].Fleets), "[dump] [dump]")
	equal(t, fmt.Sprint(org.Pages[0].Site.Components[0].Fleets), "[dump]")
	logged := must(d.Audit(ctx, 0, 1))[0]
	equal(t, logged.Action+" "+logged.Subject, "fleet.rename backup to dump")

	// A deploy's script may still have the old name, but nothing is removed or renamed by it.
	equal(t, fmt.Sprint(must(d.EndMaintenance(ctx, manage.MaintenanceScope{Fleets: []string{"backup"}}))), "[dump]")
	refused(t, d.DeleteFleet(ctx, "backup"), refusal.KindNotFound, "now called dump")
	refused(t, d.RenameFleet(ctx, "dump", "web"), refusal.KindConflict, "already")
	refused(t, d.RenameFleet(ctx, "dump", "a/b"), refusal.KindInvalid, "part of URLs")
}

func TestARenameShowsAFleetOnNoFurtherPage(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	check(t, put(t, d, "web", `{targets: [a.test]}`))
	check(t, put(t, d, "secret", `{targets: [b.test]}`))
	must(d.PutPage(ctx, "acme-web", manage.PageEdit{Fleets: []string{"web"}}))
	check(t, d.DeleteFleet(ctx, "web"))
	check(t, d.RenameFleet(ctx, "secret", "web"))
	if pages := must(d.Overview(ctx)).PublicOn("web"); len(pages) > 0 {
		t.Fatalf("it is public on %v", pages)
	}
}

func TestSavingOneFleetCanRenameIt(t *testing.T) {
	t.Parallel()
	o := newService(t)
	d := o.tenant(t, "acme")
	check(t, put(t, d, "web", `{targets: [{url: a.test, headers: {Authorization: hunter2}}]}`))
	check(t, put(t, d, "shop", `{targets: [b.test], depends_on: [web]}`))
	before := fleetOf(t, d, "web")
	renamed := string(config.YAML(before.Shown())) + "renamed_from: web\n"
	refused(t, put(t, d, "shop", renamed), refusal.KindConflict, "Remove shop first")
	refused(t, put(t, d, "site", renamed+"depends_on: [shop]"), refusal.KindInvalid, "depends on itself")
	check(t, put(t, d, "site", renamed))
	after := fleetOf(t, d, "site")
	equal(t, fmt.Sprint(after.ID, after.Config.Targets[0].Headers["Authorization"]), fmt.Sprint(before.ID, "hunter2"))

	check(t, put(t, d, "web", `{targets: [c.test]}`))
	check(t, put(t, d, "site", renamed))
	refused(t, put(t, d, "copy", `{targets: [d.test], renamed_from: web}`), refusal.KindConflict, "site was renamed")
	equal(t, contents(t, d), "site shop web")
}

func TestAnApplyRenamesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	o := newService(t)
	d := o.As(store.Operator, "operator", store.Owner)
	file := &fleet.Config{Fleets: []*fleet.Fleet{{Name: "theirs", Title: "theirs", Interval: time.Minute}}}
	must(o.Store.ApplyFile(t.Context(), store.File{Config: file, Digest: "1"}, fleet.At(time.Now())))
	check(t, put(t, d, "by-hand", `{targets: [b.test]}`))
	from := func(name string) string { return `fleets: {shop: {targets: [a.test], renamed_from: ` + name + `}}` }
	for name, why := range map[string]string{"theirs": "operator's fleet file", "by-hand": "--adopt"} {
		_, err := d.Apply(t.Context(), []byte(from(name)), manage.ApplyOptions{})
		refused(t, err, refusal.KindConflict, why)
	}
	refused(t, put(t, d, "mine", `{targets: [a.test], renamed_from: theirs}`), refusal.KindConflict, "operator's")

	applied(t, d, manage.ApplyOptions{}, `fleets: {web: {targets: [a.test]}}`)
	equal(t, applied(t, d, manage.ApplyOptions{DryRun: true}, from("web")), "rename shop")
	equal(t, contents(t, d), "theirs by-hand web")
	equal(t, applied(t, d, manage.ApplyOptions{}, from("web")), "rename shop")
	equal(t, applied(t, d, manage.ApplyOptions{}, from("web")), "")
}

func TestAnApplySaysWhatLooksLikeARename(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	applied(t, d, manage.ApplyOptions{}, `{fleets: {web: {targets: [a.test]}}, timers: {backup: {period: 1d}}}`)
	file := `{fleets: {shop: {targets: [a.test, b.test]}, new: {targets: [c.test]}}, timers: {dump: {period: 24h}}}`
	var alike []string
	for _, change := range must(d.Apply(t.Context(), []byte(file), manage.ApplyOptions{DryRun: true})) {
		if change.Resembles != "" {
			alike = append(alike, change.Name+" like "+change.Resembles)
		}
	}
	equal(t, strings.Join(alike, ", "), "shop like web, dump like backup")
}
