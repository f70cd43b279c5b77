package manage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
)

func TestAScheduledWindowIsChangedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "web", `{hosts: [a, b], targets: ["{host}.a.test"]}`))
	check(t, put(t, d, "job", `{period: 1d}`))
	tomorrow := fleet.At(d.Now()).Add(fleet.Day)
	scope := manage.MaintenanceScope{Fleets: []string{"web", "job", "web"}}
	w := must(d.ScheduleMaintenance(ctx, manage.NewWindow{
		MaintenanceScope: scope, Title: "Move", Start: tomorrow, Length: 14 * fleet.Day,
	}))
	for message, change := range map[string]manage.WindowChange{
		"yet to come": {Start: tomorrow.Add(-2 * fleet.Day)},
		"100 years":   {Start: tomorrow.Add(200 * 365 * fleet.Day)},
		"31 d":        {Length: new(32 * fleet.Day)},
		"one line":    {Title: new("a\nb")},
	} {
		_, err := d.ChangeMaintenance(ctx, w.ID, change)
		refused(t, err, refusal.KindInvalid, message)
	}
	kept := must(d.Window(ctx, w.ID))
	equal(t, fmt.Sprint(kept.Window, kept.Fleets), fmt.Sprint(w.Window, []string{"web", "job"}))

	must(d.ChangeMaintenance(ctx, w.ID, manage.WindowChange{Hosts: []string{"a"}}))
	equal(t, fmt.Sprint(must(d.Window(ctx, w.ID)).Fleets), "[web]")
	var export strings.Builder
	check(t, must(d.Export(ctx))(&export))
	for _, want := range []string{`"maintenance":{"id":"` + w.ID, "maintenance.schedule", "maintenance.change"} {
		if !strings.Contains(export.String(), want) {
			t.Errorf("the export lacks %s", want)
		}
	}
}

func TestAFleetHasFewScheduledWindows(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "job", `{period: 1d}`))
	wanted := manage.NewWindow{Start: fleet.At(d.Now()).Add(fleet.Day), Length: time.Hour}
	for range 100 {
		must(d.ScheduleMaintenance(t.Context(), wanted))
	}
	_, err := d.ScheduleMaintenance(t.Context(), wanted)
	refused(t, err, refusal.KindConflict, "too many")
	must(d.StartMaintenance(t.Context(), manage.MaintenanceScope{}, "Deploy", time.Hour))
}
