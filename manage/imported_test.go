package manage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/config"
	"ajar/fleet/customer"
	"ajar/fleet/timeline"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/store"
)

const day = 24 * time.Hour

// lastDays is up for a day, down for an hour, and then up until a day ago.
func lastDays() []config.ImportedSpan {
	start := time.Now().Add(-4 * day).Truncate(time.Second)
	return []config.ImportedSpan{
		{Start: start, End: start.Add(day), State: config.WasUp},
		{Start: start.Add(day), End: start.Add(day + time.Hour), State: config.WasDown},
		{Start: start.Add(day + time.Hour), End: start.Add(3 * day), State: config.WasUp},
	}
}

func pastIncident(id string, components ...string) config.ImportedIncident {
	start := time.Now().Add(-3 * day)
	return config.ImportedIncident{
		ID: id, Title: "Slow\n checkout", Impact: "major", Components: components,
		Start: start, End: start.Add(time.Hour),
		Updates: []config.ImportedUpdate{
			{At: start.Add(time.Hour), Status: "resolved", Body: "Mended."},
			{At: start, Status: "investigating", Body: "Looking."},
		},
	}
}

func importing(t *testing.T, d manage.Caller, imported config.Imported) string {
	imported.From = "Other"
	result := must(d.Import(t.Context(), imported))
	return strings.Join(append(result.Parts(), result.Skipped...), "; ")
}

func TestImportedHistoryIsMarkedAndFollowsARename(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "web", `{targets: [a.test]}`))
	history := config.Imported{History: []config.ImportedHistory{
		{Fleet: "web", Spans: lastDays()}, {Fleet: "absent", Spans: lastDays()},
	}}
	const skipped = "Left out 1 timeline. There is no fleet or component of that name."
	equal(t, importing(t, d, history), "the history of 1 service; "+skipped)
	check(t, d.RenameFleet(t.Context(), "web", "site"))
	equal(t, importing(t, d, history), skipped)

	uptime := published(t, d, "acme").Fleets[0].Uptime(timeline.Fleet, 30*day)
	equal(t, fmt.Sprint(uptime.Known(), uptime.Imported, uptime.DownSeconds()), "72h0m0s 72h0m0s 3600")
	var export strings.Builder
	check(t, must(d.Export(t.Context()))(&export))
	equal(t, fmt.Sprint(strings.Count(export.String(), `{"kind":"imported_span","fleet":"site"`)), "3")
}

func TestWhatWasImportedAndDeletedStaysAway(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	must(d.PutPage(ctx, "acme", withComponent()))
	imported := config.Imported{
		History:   []config.ImportedHistory{{Component: "shop", Spans: lastDays()}},
		Incidents: []config.ImportedIncident{pastIncident("1", "shop"), pastIncident("2", "gone")},
		Pages:     []config.ImportedPage{{Slug: "doors", Public: true}},
	}
	const skipped = "Left out 1 incident. There is no fleet or component of that name."
	equal(t, importing(t, d, imported), "the history of 1 service; 1 incident; 1 further page; "+skipped)
	if added := must(d.Store.Org(ctx, d.Org)).Pages[1]; added.Slug != "acme-doors" || !added.Private {
		t.Errorf("a page that would show every door is %+v", added)
	}
	page := customer.NewPage(published(t, d, "acme"))
	incident := page.Incidents[0]
	equal(t, fmt.Sprint(incident.Title, incident.Updates[0].Body, incident.Imported.From), "Slow checkoutLooking.Other")

	check(t, d.DeleteIncident(ctx, incident.ID))
	check(t, d.DeletePage(ctx, "acme-doors"))
	equal(t, importing(t, d, imported), skipped)
}

func TestATenantImportsSubscribersOnlyWithAQuota(t *testing.T) {
	t.Parallel()
	o := newService(t)
	d := o.tenant(t, "acme")
	imported := config.Imported{Subscribers: []config.ImportedSubscriber{
		{Email: "ann@example.org"}, {Email: "Ann@Example.org"},
		{Email: "bob@example.org", Components: []string{"shop"}},
	}}
	for _, step := range []struct {
		prepare func()
		want    string
	}{
		{func() {}, "Left out 3 subscribers. The main page has no components"},
		{func() { must(d.PutPage(t.Context(), "acme", withComponent())) }, "Left out 3 subscribers. The organisation may import 0."},
		{
			func() { must(o.SetQuota(t.Context(), d.Org, store.Quota{Subscribers: 1})) },
			"1 subscriber; Left out 1 subscriber.",
		},
	} {
		step.prepare()
		if got := importing(t, d, imported); !strings.HasPrefix(got, step.want) {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestABadImportChangesNothing(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "web", `{targets: [a.test]}`))
	backwards := lastDays()
	backwards[0].End = backwards[2].End
	many := make([]config.ImportedSpan, config.MaxImportedSpans+1)
	for i := range many {
		start := time.Now().Add(-30 * day).Truncate(time.Hour).Add(time.Duration(i) * 2 * time.Second)
		many[i] = config.ImportedSpan{Start: start, End: start.Add(time.Second), State: config.WasUp}
	}
	try := func(spans []config.ImportedSpan) error {
		_, err := d.Import(t.Context(), config.Imported{
			From: "Other", History: []config.ImportedHistory{{Fleet: "web", Spans: spans}},
			Pages: []config.ImportedPage{{Slug: "more"}},
		})
		return err
	}
	refused(t, try(backwards), refusal.KindInvalid, "out of order")
	refused(t, try(many), refusal.KindForbidden, "100001 changes of state")
	if pages := must(d.Store.Org(t.Context(), d.Org)).Pages; len(pages) != 1 {
		t.Errorf("the pages are %v", pages)
	}
}

func TestMovingInAddsAllAtOnceAndChangesNothingElse(t *testing.T) {
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	check(t, put(t, d, "ours", `{targets: [a.test]}`))
	incident := pastIncident("1")
	incident.Fleets = []string{"web"}
	upload := store.Upload{
		File: "fleets: {web: {targets: ['${HOST}']}}\ncomponents: [{name: shop, fleets: [web]}]",
		Imported: config.Imported{
			From: "Other", History: []config.ImportedHistory{{Fleet: "web", Spans: lastDays()}},
			Incidents: []config.ImportedIncident{incident},
		},
	}
	t.Setenv("HOST", "the-operators.test")
	_, err := d.MoveIn(ctx, upload, nil, false)
	refused(t, err, refusal.KindInvalid, "HOST")

	values := map[string]string{"HOST": "b.test"}
	const whole = "[the history of 1 service 1 incident 1 further page]"
	equal(t, fmt.Sprint(must(d.MoveIn(ctx, upload, values, true)).Parts()), whole)
	equal(t, fmt.Sprint(len(must(d.Overview(ctx)).Fleets)), "1")
	move := must(d.MoveIn(ctx, upload, values, false))
	equal(t, fmt.Sprint(move.Parts(), move.Pages[0].Private), whole+" true")
	page := published(t, d, "acme")
	web := page.Fleets[1]
	down := web.Uptime(timeline.Fleet, 30*day).DownSeconds()
	equal(t, fmt.Sprint(down, page.Incidents[0].Fleet == web.ID), "3600 true")

	equal(t, fmt.Sprint(must(d.MoveIn(ctx, upload, values, false)).Parts()), "[]")
	_, err = d.MoveIn(ctx, upload, map[string]string{"HOST": "c.test"}, false)
	refused(t, err, refusal.KindConflict, "already a different fleet called web")
}

func TestAnUploadedPagesIncidentStaysOffTheOthers(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "web", `{targets: [a.test]}`))
	upload := store.Upload{
		File:     "components: [{name: payroll}]",
		Imported: config.Imported{From: "Other", Incidents: []config.ImportedIncident{pastIncident("1")}},
	}
	must(d.MoveIn(t.Context(), upload, nil, false))
	equal(t, fmt.Sprint(len(published(t, d, "acme").Incidents), len(published(t, d, "acme-other").Incidents)), "0 1")
}
