package manage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
)

func TestSchedulesThatWouldKeepTheJudgeBusyAreRefused(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	planned := func(windows string) error { return put(t, d, "web", `{targets: [a.test], maintenance: [`+windows+`]}`) }
	check(t, planned(`{cron: "*/15 * * * *", duration: 1m}, {cron: "@daily", duration: 1h}, {start: 2027-01-01, duration: 1h}`))
	refused(t, planned(`{cron: "* * * * *", duration: 31d}`), refusal.KindForbidden, "1440 times")
	refused(t, planned(`{cron: "* 4 * * SUN", duration: 1h}, {cron: "* 5 * * MON", duration: 1h}`),
		refusal.KindForbidden, "120 times")
	_, err := d.Apply(t.Context(),
		[]byte(`timers: {job: {period: 1h, maintenance: [{cron: "* * * * *", duration: 1h}]}}`),
		manage.ApplyOptions{DryRun: true})
	refused(t, err, refusal.KindForbidden, "1440 times")
}

func TestWindowsStartedByHandStaySmall(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	check(t, put(t, d, "mail", `{targets: ["mx:a.test"]}`))
	_, err := d.StartMaintenance(ctx,
		manage.MaintenanceScope{Fleets: []string{"mail"}, Hosts: []string{strings.Repeat("x.", 100_000)}},
		"", time.Hour)
	refused(t, err, refusal.KindNotFound, "no host")

	scope := manage.MaintenanceScope{Fleets: []string{"mail"}}
	for i := range 101 {
		scope.Hosts = append(scope.Hosts, fmt.Sprintf("mx%d.a.test", i))
	}
	_, err = d.StartMaintenance(ctx, scope, "", time.Hour)
	refused(t, err, refusal.KindInvalid, "100 hosts")

	scope.Hosts = scope.Hosts[:100]
	for range 10 {
		must(d.StartMaintenance(ctx, scope, "", time.Hour))
	}
	_, err = d.StartMaintenance(ctx, scope, "", time.Hour)
	refused(t, err, refusal.KindConflict, "under way")
	must(d.EndMaintenance(ctx, scope))
	must(d.StartMaintenance(ctx, scope, "", time.Hour))
	if kept := len(must(d.Overview(ctx)).Fleets[0].Windows); kept != 10 {
		t.Errorf("%d windows are kept", kept)
	}
}

func TestAnIncidentStaysSmall(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	long := strings.Repeat("x", manage.MaxBodyBytes)
	incident := must(d.OpenIncident(ctx, client.NewIncident{Title: "Slow search", Body: long}))
	for range 7 {
		check(t, d.UpdateIncident(ctx, incident.ID, "", long))
	}
	refused(t, d.UpdateIncident(ctx, incident.ID, "", long), refusal.KindConflict, "512 KiB")
	check(t, d.UpdateIncident(ctx, incident.ID, fleet.Resolved, "Mended."))
}

func TestRemovedFleetsCannotPileUpQuickly(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	replaceAll := func(batch int) error {
		file := []byte("fleets:\n")
		for i := range 20 {
			file = fmt.Appendf(file, "  web-%d-%d: {targets: [a.test]}\n", batch, i)
		}
		_, err := d.Apply(t.Context(), file, manage.ApplyOptions{})
		return err
	}
	for batch := range 50 {
		check(t, replaceAll(batch))
	}
	refused(t, replaceAll(50), refusal.KindTooOften, "new fleets")
	check(t, put(t, d, "web-49-0", `{targets: [b.test]}`))
}

func TestMarkdownThatWouldExplodeIsRefused(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	table := strings.Repeat("|a", 4000) + "\n" + strings.Repeat("|-", 4000) + "\n" + strings.Repeat("a\n", 8000)
	_, err := d.OpenIncident(t.Context(), client.NewIncident{Title: "Wide", Body: table})
	refused(t, err, refusal.KindInvalid, "table")
}

func TestAnOrganisationsIncidentsStaySmall(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	stored := func(id string, bytes int) {
		incident := fleet.Incident{
			ID:      id,
			Manual:  true,
			Start:   1,
			Updates: []fleet.Update{{Body: strings.Repeat("x", bytes)}},
		}
		check(t, d.Store.AddIncident(ctx, store.Incident{Org: d.Org, Incident: incident}, fleet.Event{ID: id}))
	}
	for i := range 100 {
		stored(fmt.Sprint(i), 1)
	}
	_, err := d.OpenIncident(ctx, client.NewIncident{Title: "One more"})
	refused(t, err, refusal.KindConflict, "Resolve one")

	stored("long", 8<<20)
	refused(t, d.UpdateIncident(ctx, "1", "", strings.Repeat("x", 2000)), refusal.KindConflict, "8 MiB")
	check(t, d.UpdateIncident(ctx, "1", "", "Brief."))
	stored("longer", 8<<20)
	refused(t, d.UpdateIncident(ctx, "1", "", "Brief."), refusal.KindConflict, "16 MiB")
	check(t, d.UpdateIncident(ctx, "1", fleet.Resolved, "Mended."))
}

func TestTheLimitOnReservedAddressesIsExplained(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	for i := range store.MaxReserved + 1 {
		// The store's own edit is not held to the rate at which members may edit.
		check(t, d.Store.Edit(t.Context(), d.Org, fleet.At(d.Now()), func(s *store.Setup) error {
			s.Pages = s.Pages[:1]
			if i < store.MaxReserved {
				s.Pages = append(s.Pages, store.Page{Slug: fmt.Sprint("page-", i)})
			}
			return nil
		}))
	}
	_, err := d.PutPage(t.Context(), "one-more", manage.PageEdit{})
	refused(t, err, refusal.KindForbidden, "100 addresses")
}
