package config_test

import (
	"strings"
	"testing"

	"ajar/config"
	"ajar/fleet"
)

func oneFleet(t *testing.T, text string) *fleet.Fleet {
	t.Helper()
	f, err := config.ParseFleet("web", []byte(text), nil, "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return f
}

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

func shownForm(t *testing.T, stored *fleet.Fleet) string {
	t.Helper()
	shown := string(config.Describe(config.Hide(stored)).YAML())
	if strings.Contains(shown, "hunter") {
		t.Fatalf("a secret shows:\n%s", shown)
	}
	return shown
}

func TestSecretsSurviveEditsThatKeepTheirDestination(t *testing.T) {
	for _, edit := range [][2]string{
		{"", ""}, {"/one", "/two"}, {"[a, b]", "[b]"}, {"text/html", "text/plain"}, {"targets:\n", "targets:\n  - z.example\n"},
		{"targets:", "providers: {ours: [ns.example]}\ntargets:"}, {"c.example/", "C.example:443/x"},
	} {
		stored := oneFleet(t, withSecrets)
		edited := oneFleet(t, strings.Replace(shownForm(t, stored), edit[0], edit[1], 1))
		if err := config.Unhide(edited, stored); err != nil {
			t.Errorf("%q: %v", edit, err)
		}
		same(t, edited, oneFleet(t, strings.Replace(withSecrets, edit[0], edit[1], 1)))
		same(t, stored, oneFleet(t, withSecrets))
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
		stored := oneFleet(t, withSecrets)
		edited := oneFleet(t, strings.Replace(shownForm(t, stored), c.from, c.to, 1))
		mentions(t, config.Unhide(edited, stored), c.want)
		if strings.Contains(string(asJSON(t, edited)), "hunter") {
			t.Errorf("%q left a secret behind", c.to)
		}
	}
	mentions(t, config.Unhide(oneFleet(t, shownForm(t, oneFleet(t, withSecrets))), nil), moved)
}

func TestATimersTokenIsHiddenAndKept(t *testing.T) {
	stored := oneFleet(t, "{period: 1h, token: hunter2hunter2hunter2}")
	edited := oneFleet(t, shownForm(t, stored))
	mentions(t, config.Unhide(edited, oneFleet(t, "period: 1h")), "no stored token")
	if err := config.Unhide(edited, stored); err != nil {
		t.Fatal(err)
	}
	same(t, edited, stored)
}

func TestHiddenDestinations(t *testing.T) {
	var addresses []string
	for _, d := range parse(t, everything(t)+"  - webhook: https://u:p@a.example:8443/p?p\n").Alerts {
		shown := config.HideDestination(d)
		addresses = append(addresses, shown.Address)
		for _, secret := range []string{shown.Secret, shown.Template, shown.Headers["X-Team"]} {
			if secret != "" && secret != config.Hidden {
				t.Errorf("%s shows %q", d.Channel, secret)
			}
		}
	}
	same(t, addresses, []string{"https://hooks.example.org", "https://hooks.slack.com", "https://discord.com", "https://example.logic.azure.com",
		config.Hidden, "-1001234567890", "https://ntfy.sh", "ops@example.com", "https://a.example:8443"})
}
