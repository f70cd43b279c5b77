package config_test

import (
	"strings"
	"testing"

	"ajar/config"
	"ajar/fleet"
)

func editDestination(text []byte, fleets []*fleet.Fleet, stored fleet.Destination) (fleet.Destination, error) {
	return config.CompileDestination(config.Text[config.DestinationSpec](text), fleets, stored)
}

func TestEveryDestinationReadsBackAsItIsShownForEditing(t *testing.T) {
	cfg := parse(t, everything(t)+"  - {name: own, pagerduty: key, server: \"https://pager.example/s3cret\"}\n")
	for _, stored := range cfg.Alerts {
		listed := config.DescribeDestination(stored)
		for _, shown := range []config.DestinationSpec{listed.ForEditing(), listed} {
			got, err := editDestination(config.YAML(shown), cfg.Fleets, stored)
			if err != nil {
				t.Fatalf("%v in:\n%s", err, config.YAML(shown))
			}
			same(t, got, stored)
		}
	}
}

func TestADestinationsSecretsFollowNoEditElsewhere(t *testing.T) {
	hook := fleet.Destination{Channel: fleet.Webhook, Address: "https://a.example/s3cret", Secret: "whsec_s3cretAA",
		Template: `"s3cret"`, Headers: map[string]string{"X-Key": "s3cret"}}
	pager := fleet.Destination{Channel: fleet.PagerDuty, Address: "s3cret"}
	bot := fleet.Destination{Channel: fleet.Telegram, Address: "-100", Secret: "1:s3cret"}
	for edit, stored := range map[string]fleet.Destination{
		`{webhook: "https://b.example/", secret: (hidden)}`:           hook,
		`{webhook: "https://a.example/other", template: (hidden)}`:    hook,
		`{webhook: "https://a.example/", headers: {x-key: (hidden)}}`: hook,
		`{webhook: (hidden), headers: {Accept: (hidden)}}`:            hook,
		`{webhook: (hidden), secret: &s (hidden), name: *s}`:          hook,
		`{slack: (hidden)}`: hook,
		`{ntfy: "https://a.example/topic", token: (hidden)}`:               hook,
		`{pagerduty: (hidden), server: "https://b.example"}`:               pager,
		`{telegram: "-100", token: (hidden), server: "https://b.example"}`: bot,
		`{telegram: "-200", token: (hidden)}`:                              bot,
	} {
		_, err := editDestination([]byte(edit), nil, stored)
		if err == nil || !strings.Contains(err.Error(), "type the value again") ||
			strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s gave %v", edit, err)
		}
	}
}

func TestTwoDestinationsCannotShareAName(t *testing.T) {
	_, err := config.Parse("f",
		[]byte("fleets: {web: {targets: [a.example]}}\nalerts:\n- {name: ops, email: a@a.example}\n- {name: Ops, email: b@a.example}\n"), config.Options{})
	if err == nil || !strings.Contains(err.Error(),
		"f:4: alerts[1].name: the destination on line 3 has this name too") {
		t.Errorf("got %v", err)
	}
}
