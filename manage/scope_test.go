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

// applied lists what an apply did.
func applied(t *testing.T, d manage.Caller, o manage.ApplyOptions, file string) string {
	t.Helper()
	plan, err := d.Apply(t.Context(), []byte(file), o)
	check(t, err)
	var lines []string
	for _, c := range plan {
		if c.Adopted {
			c.Action = "adopt"
		}
		lines = append(lines, c.Action+" "+c.Name)
	}
	return strings.Join(lines, ", ")
}

func contents(t *testing.T, d manage.Caller) string {
	o := must(d.Overview(t.Context()))
	var names []string
	for _, f := range o.Fleets {
		names = append(names, f.Config.Name)
	}
	for _, to := range o.Destinations {
		names = append(names, to.Name)
	}
	return strings.Join(names, " ")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

var (
	plainly = manage.ApplyOptions{}
	asMail  = manage.ApplyOptions{Scope: "mail"}
)

func TestApplyRemovesOnlyWhatItsScopeMade(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	const (
		web  = `{fleets: {web: {targets: [a.test]}}, timers: {job: {period: 1h}}, alerts: [{name: ops, slack: "https://s.test/1"}]}`
		mail = `{fleets: {mail: {targets: [m.test]}}, alerts: [{name: post, slack: "https://s.test/2"}]}`
	)
	applied(t, d, plainly, web)
	check(t, put(t, d, "theirs", `{targets: [b.test]}`))
	check(t, put(t, d, "their-job", `{period: 1h}`))
	must(d.PutDestination(t.Context(), entry(`{name: pager, slack: "https://s.test/3"}`)))
	applied(t, d, asMail, mail)
	equal(t, applied(t, d, plainly, web)+applied(t, d, asMail, mail), "")

	// An edit by hand does not take something out of its scope.
	check(t, put(t, d, "job", `{period: 2h}`))
	must(d.PutDestination(t.Context(), entry(`{name: ops, slack: "https://s.test/1", events: fleet.down}`)))
	applied(t, d, plainly, `fleets: {new: {targets: [c.test]}, web: {targets: [a.test]}}`)
	equal(t, contents(t, d), "new web theirs their-job mail pager post")
}

func TestApplyTakesOverOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	check(t, put(t, d, "theirs", `{targets: [b.test]}`))
	must(d.PutDestination(t.Context(), entry(`{name: pager, slack: "https://s.test/3"}`)))
	applied(t, d, asMail, `fleets: {mail: {targets: [m.test]}}`)
	const other = "fleets: {web: {targets: [a.test]}}\n"
	for file, words := range map[string]string{
		`fleets: {theirs: {targets: [x.test]}}`:                      "not made by an apply",
		`fleets: {mail: {targets: [m.test]}}`:                        "under the scope mail",
		other + `alerts: [{name: pager, slack: "https://s.test/4"}]`: "not made by an apply",
	} {
		_, err := d.Apply(t.Context(), []byte(file), plainly)
		refused(t, err, refusal.KindConflict, words)
	}

	const alike = `{fleets: {theirs: {targets: [b.test]}}, alerts: [{name: pager, slack: "https://s.test/3"}]}`
	equal(t, applied(t, d, plainly, alike), "")
	applied(t, d, plainly, other)
	equal(t, contents(t, d), "theirs mail web pager")

	applied(t, d, manage.ApplyOptions{Adopt: true}, alike)
	applied(t, d, plainly, other)
	equal(t, contents(t, d), "mail web")
}

func TestApplyKeepsAFleetThatAnotherDependsOn(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	applied(t, d, plainly, `fleets: {db: {targets: [a.test]}}`)
	check(t, put(t, d, "theirs", `{targets: [b.test], depends_on: db}`))
	_, err := d.Apply(t.Context(), []byte(`fleets: {web: {targets: [a.test]}}`), manage.ApplyOptions{DryRun: true})
	refused(t, err, refusal.KindConflict, "theirs depends on db")
}

func TestApplyResetsOnlyThePagesSettingsThatItGave(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	const web, mail = "\nfleets: {web: {targets: [a.test]}}", "\nfleets: {mail: {targets: [m.test]}}"
	byHand := func(site config.SiteSpec) {
		must(d.PutPage(t.Context(), "acme", manage.PageEdit{Site: &site, Private: true}))
	}
	look := func() string {
		page := must(d.Overview(t.Context())).Pages[0]
		return fmt.Sprintln(page.Site.Title, page.Site.Accent, page.Site.Zone, page.Private)
	}
	byHand(config.SiteSpec{Title: "Theirs", Accent: "#123456"})
	applied(t, d, plainly, "zone: Asia/Tokyo"+web)
	applied(t, d, asMail, "zone: Asia/Tokyo"+mail)
	equal(t, look(), "Theirs #123456 Asia/Tokyo true\n")
	_, err := d.Apply(t.Context(), []byte("zone: UTC"+mail), asMail)
	refused(t, err, refusal.KindConflict, "zone was applied under the scope default")

	applied(t, d, plainly, "title: Status\naccent: '#fff'\nzone: Asia/Tokyo"+web)
	byHand(config.SiteSpec{Title: "Status", Accent: "#000", Zone: "Asia/Tokyo"})
	applied(t, d, plainly, "title: Status"+web)
	equal(t, look(), "Status #000000  true\n")
}

func TestApplyMakesOnlyThePlanThatWasShown(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	applied(t, d, plainly, `fleets: {web: {targets: [a.test]}}`)
	file := []byte(`fleets: {web: {targets: [b.test]}}`)
	plan := must(d.Apply(t.Context(), file, manage.ApplyOptions{DryRun: true}))
	check(t, put(t, d, "web", `{targets: [a.test], slo: 99}`))
	_, err := d.Expecting(plan.Version()).Apply(t.Context(), file, plainly)
	refused(t, err, refusal.KindConflict, "in the meantime")
}

func TestAReleasedFileKeepsWhatWasTypedAndCanBeApplied(t *testing.T) {
	t.Parallel()
	o := newService(t)
	d := o.As(store.Operator, "operator", store.Owner)
	const typed = `fleets: {web: {targets: [a.test], down_after: 3}, old: {targets: [b.test]}}`
	for _, file := range []string{strings.Replace(typed, ", down_after: 3", "", 1), typed} {
		cfg := must(config.Parse("ajar.yaml", []byte(file), config.Options{})).Config
		must(o.Store.ApplyFile(t.Context(), store.File{Config: cfg, Digest: cfg.Digest()}, fleet.At(time.Now())))
	}
	must(o.Store.ReleaseFile(t.Context(), fleet.At(time.Now())))
	equal(t, string(config.YAML(must(d.Overview(t.Context())).Fleets[0].Shown())),
		"targets:\n  - a.test\ndown_after: 3\n")
	equal(t, applied(t, d, plainly, `fleets: {web: {targets: [c.test]}}`), "adopt web")
	equal(t, contents(t, d), "web old")
}

func TestAFileCanNameTheFleetsOfOtherScopes(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	applied(t, d, plainly, `{fleets: {db: {targets: [a.test]}, old: {targets: [b.test]}}}`)
	applied(t, d, asMail, `fleets: {mail: {targets: [m.test], depends_on: [db]}}`)
	const onCall = `{alerts: [{name: ops, slack: "https://s.test/1", fleets: [db, mail]}], components: [{name: post, fleets: [mail]}]}`
	applied(t, d, manage.ApplyOptions{Scope: "ops"}, onCall)
	o := must(d.Overview(t.Context()))
	dependsOn := must(o.Fleet("mail")).Config.DependsOn
	equal(t, fmt.Sprint(dependsOn, o.Destinations[0].Fleets, o.Pages[0].Site.ComponentFleets()),
		"[db] [db mail] [mail]")

	for file, want := range map[string]string{
		`fleets: {db: {targets: [a.test], depends_on: [mial]}}`:                   "did you mean `mail`?",
		`fleets: {db: {targets: [a.test], depends_on: [old]}}`:                    `there is no fleet "old"`,
		`fleets: {db: {targets: [a.test], depends_on: [mail]}}`:                   "depends on itself",
		`fleets: {pg: {targets: [a.test], depends_on: [mail], renamed_from: db}}`: "depends on itself",
		`fleets: {old: {targets: [b.test]}}`:                                      "mail depends on db",
		`alerts: [{slack: "https://s.test/2"}]`:                                   "would remove all",
		`title: Acme`:                                                             "has no fleets",
	} {
		if _, err := d.Apply(t.Context(), []byte(file), plainly); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", file, err, want)
		}
	}
	equal(t, contents(t, d), "db old mail ops")
}
