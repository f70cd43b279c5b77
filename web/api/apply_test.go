package api_test

import (
	"strings"
	"testing"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/store"
)

const firstFile = `
title: Shop
zone: Europe/Berlin
fleets:
  web:
    targets:
      - url: https://shop.test
        headers:
          X-Key: ${KEY}
          X-Literal: $${KEY}
    maintenance: [{cron: "@weekly", duration: 1h}]
  mail:
    targets: [mx:shop.test]
timers:
  backup: {period: 1d}
alerts:
  - slack: https://hooks.slack.test/${KEY}
`

func fileWith(text, key string) config.File {
	return must(config.Parse("ajar.yaml", []byte(text), config.Options{
		LookupEnv: func(string) (string, bool) { return key, true },
	}))
}

func (c caller) apply(file config.File, dryRun bool) (string, error) {
	var shown strings.Builder
	summary, err := must(client.New(c.server.URL, c.token, false)).ShowAndApply(c.t.Context(), &shown, file.Spec,
		client.ApplyOptions{Scope: "default", DryRun: dryRun})
	return shown.String() + summary, err
}

func TestApplyShowsTheDifferenceAndMakesItMatch(t *testing.T) {
	c := tenant(t)
	cfg := fileWith(firstFile, "s3cret")
	plan := must(c.apply(cfg, true))
	if !strings.Contains(plan, "add fleet mail\n  + targets:\n") || strings.Contains(plan, secretMark) {
		t.Fatalf("the dry run shows:\n%s", plan)
	}
	equal(t, "fleets after a dry run", len(list[client.FleetSummary](c, "/fleets")), 0)

	equal(t, "the run", must(c.apply(cfg, false)),
		strings.Replace(plan, "A dry run: 5 changes would be made to", "Made 5 changes to", 1))
	stored := &fleet.Config{}
	for _, f := range must(c.db.Fleets(t.Context(), must(c.db.OrgBySlug(t.Context(), "acme")).ID)) {
		stored.Fleets = append(stored.Fleets, f.Fleet)
	}
	equal(t, "the stored fleets", stored.Digest(), (&fleet.Config{Fleets: cfg.Fleets}).Digest())
	equal(t, "a second run", must(c.apply(cfg, false)), "acme matches the file already.")
	equal(t, "the client's status",
		must(must(client.New(c.server.URL+"/", c.token+"\n", false)).Status(t.Context(), "web")).Name, "web")

	edited := strings.NewReplacer("period: 1d", "period: 2h", "slack.test/${KEY}", "slack.test/s3cret",
		"  mail:\n    targets: [mx:shop.test]\n", "").Replace(firstFile)
	equal(t, "an edit", must(c.apply(fileWith(edited, "another"), false)), `change fleet web: only a secret differs
change fleet backup
  - period: 1d
  + period: 2h
remove fleet mail
  - targets:
  -   - mx:shop.test
Made 3 changes to acme.`)
}

func TestApplySaysWhyItIsRefused(t *testing.T) {
	c := tenant(t)
	for want, attempt := range map[string]struct {
		by   caller
		file string
	}{
		"editor role": {c.as("acme", store.Viewer), firstFile},
		"revoked":     {caller{c.rig, "ajar_UNKNOWN"}, firstFile},
		"quota":       {c, "fleets: {web: {targets: [shop.test], interval: 5s}}"},
	} {
		shown, err := attempt.by.apply(fileWith(attempt.file, "key"), false)
		if err == nil || !strings.Contains(err.Error(), want) || shown != "" {
			t.Errorf("got %q and %v, want an error with %q", shown, err, want)
		}
	}
}

func TestApplyWarnsOfAPrivateAddressThatNoOwnRegionProbes(t *testing.T) {
	c := tenant(t)
	c.expect(201, "POST /regions", `{"name": "office"}`)
	const target = "targets: ['http://127.0.0.2:1']"
	plan := must(c.apply(fileWith("fleets: {a: {"+target+"}, b: {"+target+", regions: [office]}}", ""), true))
	a, b, _ := strings.Cut(plan, "add fleet b")
	if !strings.Contains(a, "warning: 127.0.0.2 is a private") || strings.Contains(b, "warning") {
		t.Errorf("the dry run shows:\n%s", plan)
	}
}

func TestAViewersDryRunIsRefusedWithWhatToDo(t *testing.T) {
	_, err := tenant(t).as("acme", store.Viewer).apply(fileWith(firstFile, "guess"), true)
	if err == nil || !strings.Contains(err.Error(), "`ajar validate`") {
		t.Errorf("got %v", err)
	}
}
