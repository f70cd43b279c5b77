package config_test

import (
	"strings"
	"testing"

	"ajar/config"
)

func compile(text string, org config.Org) (config.Definition, error) {
	return config.Compile("web", config.Text[config.Spec]([]byte(text)), org)
}

func define(t *testing.T, text, zone string) config.Definition {
	t.Helper()
	d, err := compile(text, config.Org{Zone: zone})
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return d
}

// having is an organisation with one stored fleet.
func having(stored config.Definition) config.Org {
	return config.Org{Stored: func(string) config.Definition { return stored }}
}

func TestWhatWasTypedIsKeptEvenIfItIsTheDefault(t *testing.T) {
	for _, typed := range []string{
		`title: web
targets:
  - example.com
  - url: HTTPS://Example.com/a
    method: get
    status: [2xx, 300-399]
    redirects: 10
interval: 0.5m
timeout: 10 seconds
need: 1
down_after: 3
up_after: 2
cert_warning: 3w
maintenance:
  - start: "2027-03-20T22:00:00+01:00"
    duration: 1h30m
    zone: UTC
`,
		"period: 24h\ngrace: 60m\n",
		"targets:\n  - mx:example.com\n",
	} {
		same(t, string(config.YAML(define(t, typed, "").Spec)), typed)
	}
}

func TestAScheduleKeepsItsZoneWhenThePagesChanges(t *testing.T) {
	d := define(t, `{cron: "0 3 * * *", maintenance: [{cron: "@daily", duration: 1h}]}`, "Europe/Berlin")
	same(t, d.Under("Europe/Berlin"), d.Spec)
	for _, zone := range []string{"", "Asia/Tokyo"} {
		same(t, define(t, string(config.YAML(d.Under(zone))), zone).Fleet, d.Fleet)
	}
}

func TestKeysInAQueryAreHiddenAndKept(t *testing.T) {
	for typed, want := range map[string]string{
		"https://a.example/x?key=hunter2&v=2&full=true#top": "https://a.example/x?key=(hidden)&v=2&full=true#top",
		"me:hunter2@a.example?hunter3":                      "me:(hidden)@a.example?(hidden)",
		"a.example/?hunter2==&k=hunter3&k=hunter4&e=":       "a.example/?(hidden)&k=(hidden)&k=(hidden)&e=",
		"dns:8443/?key=hunter2":                             "dns:8443/?key=(hidden)",
		"dns:a.example?type=AAAA":                           "dns:a.example?type=AAAA",
	} {
		stored := define(t, `targets: ["`+typed+`"]`, "")
		same(t, string(config.Hide(stored.Spec).Targets[0].URL), want)
		edited, err := compile(string(config.YAML(stored.Spec)), having(stored))
		if err != nil {
			t.Errorf("%s: %v", typed, err)
		}
		same(t, edited, stored)
	}
}

func TestEditsAroundAHiddenQuery(t *testing.T) {
	const before = `{hosts: [a], targets: ["x.example/?key=hunter2&on={host}.hunter3", "y.example/?k=first", "y.example/?k=second"]}`
	stored := define(t, before, "")
	shown := string(config.YAML(stored.Spec))
	for _, c := range []struct{ from, to, want, refusal string }{
		{from: "x.example/?", to: "x.example/new?a=typed&",
			want: "https://x.example/new?a=typed&key=hunter2&on={host}.hunter3"},
		{from: "key=(hidden)", to: "key=rotated", want: "https://x.example/?key=rotated&on={host}.hunter3"},
		{from: "x.example", to: "thief.example", refusal: "only to the scheme, hosts and port"},
		{from: "key=", to: "echo=", refusal: "no stored value"},
		{from: "k=(hidden)", to: "k=third", refusal: "several stored targets"},
	} {
		edited, err := compile(strings.Replace(shown, c.from, c.to, 1), having(stored))
		if c.refusal != "" {
			mentions(t, err, c.refusal)
			continue
		}
		same(t, edited.Fleet.Targets[0].URL, c.want)
		same(t, define(t, string(config.RevealYAML(edited.Spec, nil)), "").Fleet, edited.Fleet)
	}
}
