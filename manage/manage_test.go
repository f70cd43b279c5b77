package manage_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/alert/outbox"
	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/prober"
	"ajar/simnet"
	"ajar/store"
	"ajar/test/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// refused checks that an error is a refusal of that kind, and says those words.
func refused(t *testing.T, err error, kind refusal.Kind, words string) {
	t.Helper()
	if r, is := refusal.Of(err); !is || r.Kind != kind || !strings.Contains(r.Message, words) {
		t.Fatalf("got %v, want a refusal of the kind %q that says %q", err, kind, words)
	}
}

type service struct {
	*manage.Service
	world *simnet.World
}

func newService(t *testing.T) service {
	db := storetest.Open(t)
	live := aggregator.New(aggregator.Options{Store: db, Name: "test", Now: time.Now,
		Log: slog.New(slog.DiscardHandler),
		URL: "https://ajar.test/", Retention: time.Hour})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- live.Run(ctx) }()
	<-live.Started()
	world := simnet.NewWorld()
	// on the simulated network
	anywhere := []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	p := must(prober.New(prober.Options{Network: world.Network("here"), AllowNet: anywhere}))
	t.Cleanup(func() {
		stop()
		<-stopped
		p.Close()
		world.Close()
		db.Close()
	})
	return service{
		&manage.Service{Store: db, Now: time.Now, Live: live.Publisher, Prober: p,
			Senders: outbox.NewSenders(nil, guard.Guard{}.DialContext)}, world,
	}
}

func (o service) tenant(t *testing.T, slug string) manage.Caller {
	return o.As(must(o.Store.AddOrg(t.Context(), slug, slug)), "owner@"+slug+".test", store.Owner)
}

func put(t *testing.T, d manage.Caller, name, spec string) error {
	_, err := d.PutFleet(t.Context(), name, config.Text[config.Spec]([]byte(spec)))
	return err
}

func TestQuotas(t *testing.T) {
	t.Parallel()
	o := newService(t)
	d := o.tenant(t, "acme")
	refused(t, put(t, d, "fast", `{targets: [a.test], interval: 5s}`), refusal.KindForbidden, "30 s")
	must(o.SetQuota(t.Context(), d.Org, store.Quota{Fleets: 2, Doors: 6}))
	check(t, put(t, d, "one", `{targets: [a.test, b.test]}`))
	refused(t, put(t, d, "two", `{targets: ["mx:a.test"]}`), refusal.KindForbidden, "8 doors")
	check(t, put(t, d, "two", `{period: 1m}`))
	refused(t, put(t, d, "three", `{period: 1m}`), refusal.KindForbidden, "3 fleets")

	must(o.SetQuota(t.Context(), d.Org, store.Quota{Fleets: 1, Doors: 1}))
	check(t, put(t, d, "one", `{targets: [a.test]}`)) // still over, but less so
	if usage := must(d.Overview(t.Context())).Usage(); usage != (manage.Usage{Fleets: 2, Doors: 2}) {
		t.Errorf("usage is %+v", usage)
	}
}

func TestSecretsAreKeptButNeverShown(t *testing.T) {
	o := newService(t)
	ctx := t.Context()
	t.Setenv("HOME_SECRET", "from-the-environment")
	d := o.tenant(t, "acme")
	check(t, put(t, d, "web",
		`{targets: [{url: "https://me:hunter2@a.test/", headers: {Authorization: hunter2}, contains: "${HOME_SECRET}"}]}`))
	must(d.PutDestination(ctx, entry(`slack: https://hooks.slack.test/hunter2`)))
	overview := must(d.Overview(ctx))
	shown := config.YAML(overview.Fleets[0].Shown())

	var export bytes.Buffer
	check(t, must(d.Export(ctx))(&export))
	seen := fmt.Sprint(string(shown), overview.Destinations, must(d.Audit(ctx, 0, 10)), export.String())
	if strings.Contains(seen, "hunter2") || strings.Contains(seen, "from-the-environment") ||
		!strings.HasSuffix(export.String(), "{\"kind\":\"end\"}\n") {
		t.Fatalf("a member can see %s", seen)
	}
	check(t, put(t, d, "web", string(shown)+"down_after: 5\n"))
	stored := must(d.Overview(ctx)).Fleets[0].Config
	if stored.DownAfter != 5 || stored.Targets[0].Headers["Authorization"] != "hunter2" {
		t.Errorf("after an edit the fleet is %+v", stored)
	}
	refused(t, put(t, d, "web", strings.ReplaceAll(string(shown), "a.test", "elsewhere.test")), refusal.KindInvalid, "")
}

func TestTheOperatorsFileIsReadOnlyAndLeavesTheRestAlone(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.As(store.Operator, "operator", store.Owner)
	check(t, put(t, d, "mine", `{targets: [a.test]}`))
	config := &fleet.Config{Site: fleet.Site{Title: "From the file"}, Fleets: []*fleet.Fleet{o.world.Fleet}}
	must(o.Store.ApplyFile(ctx, store.File{Config: config, Digest: "1"}, fleet.At(time.Now())))

	refused(t, put(t, d, "checkin", `{targets: [a.test]}`), refusal.KindConflict, "fleet file")
	refused(t, d.DeleteFleet(ctx, "checkin"), refusal.KindConflict, "fleet file")
	_, err := d.Apply(ctx, []byte(`fleets: {checkin: {targets: [a.test]}}`), manage.ApplyOptions{})
	refused(t, err, refusal.KindConflict, "fleet file")
	must(d.Apply(ctx, []byte("title: Mine\nfleets: {other: {targets: [a.test]}}"), manage.ApplyOptions{}))
	overview := must(d.Overview(ctx))
	got := fmt.Sprint(overview.Live.Site.Title, len(overview.Fleets), overview.Fleets[0].FromFile,
		overview.Fleets[1].FromFile)
	if got != "From the file3 true false" {
		t.Errorf("got %s", got)
	}
}

func TestApplyShowsTheDifference(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	apply := func(file string, dryRun bool) (lines []string) {
		for _, c := range must(d.Apply(ctx, []byte("title: acme\n"+file), manage.ApplyOptions{DryRun: dryRun})) {
			lines = append(lines, c.Action+" "+c.Kind+" "+c.Name)
		}
		return lines
	}
	first := "fleets: {a: {targets: [a.test]}, b: {targets: [b.test]}, c: {targets: [c.test]}}"
	second := "fleets: {c: {targets: [c.test]}, a: {targets: [x.test]}}\nalerts: [{webhook: 'https://hook.test/x'}]"
	for _, step := range []struct {
		file   string
		dryRun bool
		want   string
	}{
		{first, true, "[add fleet a add fleet b add fleet c]"},
		{first, false, "[add fleet a add fleet b add fleet c]"},
		{first, false, "[]"},
		{second, false, "[change fleet a remove fleet b change order fleets add destination webhook to hook.test #2e0ad9]"},
		{second, false, "[]"},
	} {
		if got := fmt.Sprint(apply(step.file, step.dryRun)); got != step.want {
			t.Fatalf("got %s, want %s", got, step.want)
		}
	}
	if entries := must(d.Audit(ctx, 0, 10)); len(entries) != 3 {
		t.Errorf("the audit log is %v", entries)
	}
}

func TestATenantsWebhookCannotReachAPrivateAddress(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer receiver.Close()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	to := must(d.PutDestination(ctx, entry(`webhook: `+receiver.URL)))
	if problem := must(d.TestDestination(ctx, to.ID)); !strings.Contains(problem, "--allow-net") || calls.Load() != 0 {
		t.Fatalf("the problem is %q, after %d calls", problem, calls.Load())
	}
	o.Senders = outbox.NewSenders(nil,
		guard.Guard{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}.DialContext)
	if problem := must(d.TestDestination(ctx, to.ID)); problem != "" || calls.Load() != 1 {
		t.Fatalf("once allowed, the problem is %q, after %d calls", problem, calls.Load())
	}
	var err error
	for range 20 {
		_, err = d.TestDestination(ctx, to.ID)
	}
	refused(t, err, refusal.KindTooOften, "")
}

func TestPagesAndTheirDomains(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	acme := o.tenant(t, "acme")
	rival := o.tenant(t, "rival")
	check(t, put(t, acme, "web", `{targets: [a.test]}`))
	check(t, put(t, acme, "internal", `{targets: [b.test]}`))
	must(acme.OpenIncident(ctx, client.NewIncident{Fleet: "internal", Title: "Not for customers"}))
	edit := manage.PageEdit{
		Site:   &config.SiteSpec{Title: "Shop", URL: "https://elsewhere.test/"},
		Fleets: []string{"web"},
		Domain: "Status.Triple.Test",
	}
	must(acme.PutPage(ctx, "shop", edit))
	_, err := rival.PutPage(ctx, "shop", manage.PageEdit{})
	refused(t, err, refusal.KindConflict, "taken")
	refused(t, rival.DeletePage(ctx, "shop"), refusal.KindNotFound, "")

	prove := func(d manage.Caller, slug string) {
		t.Helper()
		refused(t, d.ProveDomain(ctx, slug), refusal.KindInvalid, "_ajar.status.triple.test")
		pages := must(d.Overview(ctx)).Pages
		name, value := pages[len(pages)-1].ProofRecord()
		o.world.Zone(name).Remove(name)
		o.world.Zone(name).Add(fmt.Sprintf("%s TXT %q", name, value))
		check(t, d.ProveDomain(ctx, slug))
		must(d.Overview(ctx))
		if at, _ := o.Live.PageAt("status.triple.test"); at != slug {
			t.Fatalf("the domain leads to %q", at)
		}
	}
	prove(acme, "shop")
	page := o.Live.Page("shop")
	if len(page.Fleets) != 1 || len(page.Incidents) != 0 || page.Site.URL != "https://status.triple.test/" {
		t.Errorf("the page is %+v", page)
	}
	must(rival.PutPage(ctx, "rival", manage.PageEdit{Domain: edit.Domain}))
	prove(rival, "rival") // the domain has changed hands
	if url := o.Live.Page("shop").Site.URL; url != "https://ajar.test/s/shop/" {
		t.Errorf("the old owner's page is at %s", url)
	}
}

func TestDeletingAnOrganisationLeavesNothingForTheNext(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	check(t, put(t, d, "web", `{targets: [secret-project.test]}`))
	must(d.OpenIncident(ctx, client.NewIncident{Fleet: "web", Title: "secret-project is slow"}))
	old := must(d.Overview(ctx)).Fleets[0].ID
	refused(t, d.DeleteOrg(ctx, "other"), refusal.KindInvalid, "acme")
	refused(t, o.As(d.Org, "editor", store.Editor).DeleteOrg(ctx, "acme"), refusal.KindForbidden, "owner")
	check(t, d.DeleteOrg(ctx, "acme"))
	_, err := d.Overview(ctx)
	refused(t, err, refusal.KindNotFound, "organisation")
	everything := must(o.Store.ChangesSince(ctx, store.Position{}))
	left := fmt.Sprintf("%+v%+v", everything, must(o.Store.Audit(ctx, d.Org, 0, 10)))
	if o.Live.Page("acme") != nil || strings.Contains(left, "acme") || strings.Contains(left, "secret") {
		t.Errorf("what is left: %s", left)
	}
	next := o.tenant(t, "next")
	check(t, put(t, next, "web", `{targets: [a.test]}`))
	if id := must(next.Overview(ctx)).Fleets[0].ID; id == old {
		t.Error("a new fleet has the id that spooled reports may still carry")
	}
}

func TestIncidentsByHand(t *testing.T) {
	t.Parallel()
	o := newService(t)
	ctx := t.Context()
	d := o.tenant(t, "acme")
	incident := must(d.OpenIncident(ctx,
		client.NewIncident{Title: "Slow search", Impact: fleet.Major, Body: "**Looking**"}))
	refused(t, o.tenant(t, "rival").UpdateIncident(ctx, incident.ID, fleet.Resolved, "Mine now"), refusal.KindNotFound,
		"incident")
	refused(t, d.UpdateIncident(ctx, incident.ID, "fixed", "x"), refusal.KindInvalid, "status")
	check(t, d.UpdateIncident(ctx, incident.ID, fleet.Resolved, "Mended."))
	if got := must(d.Overview(ctx)).Live.Incidents[0]; got.Ongoing() || len(got.Updates) != 2 {
		t.Errorf("the incident is %+v", got)
	}
}

func TestADestinationIsNotSavedWithItsSecretsStillHidden(t *testing.T) {
	t.Parallel()
	d := newService(t).tenant(t, "acme")
	ctx := t.Context()
	for _, rest := range []string{`headers: {Authorization: (hidden)}`, `template: (hidden)`, `secret: (hidden)`} {
		spec := `{webhook: "https://hook.test/", ` + rest + `}`
		_, err := d.PutDestination(ctx, entry(spec))
		refused(t, err, refusal.KindInvalid, "")
		_, err = d.Apply(ctx, []byte(`{fleets: {web: {targets: [a.test]}}, alerts: [`+spec+`]}`), manage.ApplyOptions{})
		refused(t, err, refusal.KindInvalid, "")
	}
}

// entry is one of a file's alerts.
func entry(text string) config.Source[config.DestinationSpec] {
	return config.Text[config.DestinationSpec]([]byte(text))
}
