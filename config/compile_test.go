package config_test

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"ajar/config"
	"ajar/fleet"
)

func mentions(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("want a mistake with %q, got %v", want, err)
	}
}

func TestOneFleetIsCheckedAgainstTheOthers(t *testing.T) {
	others := parse(t, "fleets: {web: {targets: a.example}, app: {targets: a.example, depends_on: web}}\ntimers: {job: {period: 1m, token: aaaaaaaaaaaaaaaa}}").Fleets
	for text, want := range map[string]string{
		"targets: a.example\ndepends_on: app":   "line 2: depends_on: the fleet depends on itself (web -> app -> web)",
		"targets: a.example\ndepends_on: ap":    "did you mean `app`?",
		"period: 1m\ntoken: AAAAAAAAAAAAAAAA":   "`job` has the same token",
		"targets: a.example\nperiod: 1m":        "did you mean `interval`?",
		"[]":                                    "must be a map",
		"null":                                  "must be a map",
		"":                                      "is empty",
		strings.Repeat(" ", 256<<10) + "a: 1\n": "256 KiB",
	} {
		_, err := config.Compile("web", config.Text[config.Spec]([]byte(text)), config.Org{Fleets: others})
		mentions(t, err, want)
	}
	_, err := config.Compile("../web", config.Text[config.Spec]([]byte("targets: a.example")), config.Org{Fleets: nil})
	mentions(t, err, "part of URLs")
	same(t, others[0].DependsOn, nil)
}

func TestAFilterNeverWidensToAllFleets(t *testing.T) {
	_, err := editDestination([]byte("{email: a@a.example, fleets: [web]}"), nil, fleet.Destination{})
	mentions(t, err, "there is no fleet")
}

func TestTheLargestLogoTravelsInASite(t *testing.T) {
	site := fleet.Site{
		Title: "A",
		Logo: &fleet.Logo{
			MediaType: "image/jpeg",
			Data:      append([]byte("\xff\xd8"), bytes.Repeat([]byte{0xff}, 256<<10-2)...),
		},
	}
	got, err := config.CompileSite(config.DescribeSite(site))
	if err != nil || !bytes.Equal(asJSON(t, got), asJSON(t, site)) {
		t.Errorf("the site changed: %v", err)
	}
	same(t, len(asJSON(t, config.DescribeSite(site))) < config.MaxSiteBytes, true)
	for logo, want := range map[config.Image]string{
		"data:image/png;base64,PGh0bWw+": "not a PNG",
		"a.png":                          "data: URL",
	} {
		_, err := config.CompileSite(config.SiteSpec{Logo: logo})
		mentions(t, err, want)
	}
}

func TestDefaultGrace(t *testing.T) {
	for schedule, want := range map[string]time.Duration{
		"period: 5s": 5 * time.Second, "period: 2m": time.Minute, "period: 1h": 6 * time.Minute,
		"period: 1w":        time.Hour,
		"cron: '* * * * *'": time.Minute, "cron: 0 9-17 * * 1-5": 6 * time.Minute, "cron: 0 0 29 2 *": time.Hour,
	} {
		same(t, parse(t, "timers:\n  job:\n    "+schedule).Fleets[0].Timer.Grace, want)
	}
}

func TestATenantsTextIsCheapWhateverItHolds(t *testing.T) {
	fill := func(piece string) string { return strings.Repeat(piece, (config.MaxTenantBytes-100)/len(piece)) }
	for name, text := range map[string]string{
		"marks":       "[" + fill("a,") + "]",
		"fewer marks": "[" + strings.Repeat("a,", 31_000) + "]",
		"lines":       "a: |\n" + fill(" a\n"),
		"blank lines": "a: b" + fill("\n"),
		"words":       fill("a\n"),
		"keys":        repeated(11_000, "k%d: 1\n"),
		"fewer keys":  repeated(3000, "k%d: 1\n"),
		"templates": "timers: {a: {period: 1m}}\nalerts:\n" +
			repeated(500, "- {webhook: 'https://a.example/%d', template: '{}'}\n"),
		"long paths": strings.Repeat("k", 500) + ": [" + strings.Repeat("a,", 31_000) + "]",
		"blanks":     strings.Repeat("-\n", 4999) + strings.Repeat("- a\n", 26_000),
		"escapes":    `a: "` + fill(`\n`) + `"`,
		"JSON":       "[" + fill("0,") + "0]",
		"JSON maps":  "[" + fill("{},") + "0]",
		"aliased body": "x-a: &a {url: a.example, body: " + strings.Repeat("a", 60_000) + "}\nfleets: {a: {targets: [" +
			strings.Repeat("*a,", 1999) + "]}}",
		"endpoints": "x-a: &a {hosts: [" + repeated(1000, "h%d,") + "], targets: '{host}.example'}\nfleets:\n" +
			repeated(50, "  f%d: *a\n"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := config.Parse("x", []byte(text), config.Options{MaxBytes: config.MaxTenantBytes})
		runtime.ReadMemStats(&after)
		allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
		if err == nil || allocated > 100 {
			t.Errorf("%s allocated %d MiB in all, and gave %.200v", name, allocated, err)
		}
	}
}
