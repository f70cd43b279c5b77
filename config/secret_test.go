package config_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"ajar/config"
)

const withSecrets = `hosts: [a, b]
targets:
  - url: https://user:hunter1@{host}.example/one
    headers:
      Accept: text/html
      X-Key: hunter2
    body: hunter3
  - https://hunter4@c.example/
  - https://hunter5:@d.example/to@me
  - url: https://e.example/
    body: hunter6
  - url: https://e.example/
    body: hunter7
`

func shownForm(t *testing.T, stored config.Definition) string {
	t.Helper()
	shown := string(config.YAML(stored.Spec))
	if strings.Contains(shown, "hunter") {
		t.Fatalf("a secret shows:\n%s", shown)
	}
	return shown
}

func TestSecretsSurviveEditsThatKeepTheirDestination(t *testing.T) {
	for _, edit := range [][2]string{
		{"", ""}, {"/one", "/two"}, {"[a, b]", "[b]"}, {"text/html", "text/plain"},
		{"targets:\n", "targets:\n  - z.example\n"},
		{"targets:", "providers: {ours: [ns.example]}\ntargets:"}, {"c.example/", "C.example:443/x"},
	} {
		stored := define(t, withSecrets, "")
		edited, err := compile(strings.Replace(shownForm(t, stored), edit[0], edit[1], 1), having(stored))
		if err != nil {
			t.Errorf("%q: %v", edit, err)
		}
		same(t, edited, define(t, strings.Replace(withSecrets, edit[0], edit[1], 1), ""))
		same(t, stored, define(t, withSecrets, ""))
	}
}

func TestSecretsAreNotSentElsewhere(t *testing.T) {
	const moved = "only to the scheme, hosts and port"
	for _, c := range []struct{ from, to, want string }{
		{"[a, b]", "[a, b, thief]", "targets[0].headers.X-Key: a stored secret goes " + moved},
		{"https://user", "http://user", moved},
		{"c.example", "thief.example", moved},
		{"c.example", "c.example:8443", moved},
		{"Accept: text/html", "Host: thief.example", moved},
		{"targets:", "providers: {thief: [192.0.2.1]}\ntargets:", "pinned nameservers"},
		{"X-Key:", "X-Other:", "no stored value"},
		{"text/html", "(hidden)", "no stored value"},
		{"X-Key: (hidden)", "X-Key: Bearer (hidden)", "no stored value"},
		{"  - url: https://e.example/\n    body: (hidden)\n", "", "several stored targets"},
	} {
		stored := define(t, withSecrets, "")
		edited, err := compile(strings.Replace(shownForm(t, stored), c.from, c.to, 1), having(stored))
		mentions(t, err, c.want)
		if edited.Fleet != nil || edited.Spec.Targets != nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q left a secret behind", c.to)
		}
	}
	_, err := compile(shownForm(t, define(t, withSecrets, "")), having(config.Definition{}))
	mentions(t, err, moved)
}

func TestATimersTokenIsHiddenAndKept(t *testing.T) {
	stored := define(t, "{period: 1h, token: hunter2hunter2hunter2}", "")
	_, err := compile(shownForm(t, stored), having(define(t, "period: 1h", "")))
	mentions(t, err, "no stored token")
	edited, err := compile(shownForm(t, stored), having(stored))
	if err != nil {
		t.Fatal(err)
	}
	same(t, edited, stored)
}

func TestHiddenDestinations(t *testing.T) {
	var addresses []string
	for _, d := range parse(t, everything(t)+"  - webhook: https://u:p@a.example:8443/p?p\n").Alerts {
		shown := config.Hide(config.DescribeDestination(d))
		channel, _ := config.FindChannel(d.Channel)
		addresses = append(addresses, channel.Address().Text(shown))
		for _, secret := range []config.Secret{
			shown.Secret, shown.Token, shown.Template, config.Secret(shown.Headers["X-Team"]),
		} {
			if secret != "" && secret != config.Hidden {
				t.Errorf("%s shows %q", d.Channel, string(secret))
			}
		}
	}
	same(t, addresses, []string{"https://hooks.example.org", "https://hooks.slack.com", "https://discord.com",
		"https://example.logic.azure.com",
		config.Hidden, "-1001234567890", "https://ntfy.sh", "ops@example.com", "https://a.example:8443"})
}

func TestASpecHidesItsSecretsHoweverItIsWritten(t *testing.T) {
	const text = `
fleets: {web: {targets: [{url: "https://u:hunter1@a.example/?key=hunter2", headers: {X-Key: hunter3}, body: hunter4}]}}
timers: {job: {period: 1h, token: hunter5hunter5hunter5}}
alerts:
  - {webhook: "https://a.example/hunter6", secret: whsec_hunter7A, template: '"hunter8"', headers: {X-Key: hunter9}}
  - {pagerduty: hunter10, server: "https://a.example/hunter11"}
  - {telegram: 1, token: "1:hunter12"}
`
	spec := parseFile(t, text).Spec
	var logged bytes.Buffer
	slog.New(slog.NewJSONHandler(&logged, nil)).Info("", "spec", spec)
	slog.New(slog.NewTextHandler(&logged, nil)).Info("", "spec", spec)
	for way, written := range map[string]string{
		"JSON":     string(asJSON(t, spec)),
		"one spec": string(asJSON(t, spec.Fleets[0].Value)) + string(asJSON(t, spec.Timers[0].Value)),
		"YAML":     string(config.YAML(spec)),
		"fmt":      fmt.Sprintf("%v %+[1]v", spec),
		"a log":    logged.String(),
		"a copy":   string(config.RevealJSON(config.Hide(spec))),
	} {
		if strings.Contains(written, "hunter") || !strings.Contains(written, config.Hidden) {
			t.Errorf("%s gives %s", way, written)
		}
	}
	same(t, strings.Count(string(config.RevealJSON(spec)), "hunter"), strings.Count(text, "hunter"))
}

func TestAFleetThatIsNoLongerProbedKeepsNoSecret(t *testing.T) {
	for _, text := range []string{withSecrets, "{period: 1h, token: hunter2hunter2hunter2}"} {
		stored := define(t, text, "")
		same(t, strings.Contains(string(asJSON(t, config.WithoutSecrets(stored.Fleet))), "hunter"), false)
		same(t, stored, define(t, text, ""))
	}
}
