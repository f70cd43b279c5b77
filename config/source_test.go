package config_test

import (
	"net/url"
	"strings"
	"testing"

	"ajar/config"
	"ajar/fleet"
)

// shownIn fills in a form as the dashboard shows it: a field for every key that has a label.
func shownIn[T any](form url.Values, prefix string, spec T) url.Values {
	for _, k := range config.Keys[T]() {
		if k.Label != "" {
			form.Set(prefix+k.Name, strings.ReplaceAll(k.Text(spec), "\n", "\r\n"))
		}
	}
	return form
}

func TestAFormThatComesBackAsItWasShownChangesNothing(t *testing.T) {
	file := parseFile(t, everything(t))
	for _, f := range file.Fleets {
		stored := config.Stored(f, file.Specs[f.Name])
		form := shownIn(url.Values{}, "", stored.Spec)
		if len(f.Targets) > 1 {
			shownIn(form, "targets[1].", stored.Spec.Targets[1])
		}
		org := having(stored)
		org.Fleets = file.Fleets
		org.Zone = file.Site.Zone
		got, err := config.Compile(f.Name, config.Form(stored.Spec, form), org)
		if err != nil {
			t.Fatal(err)
		}
		same(t, got, stored)
	}
	for _, stored := range file.Alerts {
		shown := config.DescribeDestination(stored).ForEditing()
		got, err := config.CompileDestination(config.Form(shown, shownIn(url.Values{}, "", shown)), file.Fleets, stored)
		if err != nil {
			t.Fatal(err)
		}
		same(t, got, stored)
	}
}

func TestAFormMeansWhatTheFileWould(t *testing.T) {
	stored := define(t, `{hosts: {a: {cloud: aws}, b: {}}, targets: [{url: "{host}.example", body: hunter2}], need: 2, title: Old}`, "")
	form := url.Values{
		"targets": {"x"}, "providers": {"x"}, "title": {" "}, "need": {""}, "hosts": {"a"}, "ip": {"4", "ipv6"},
		"slo": {" 99.9% "}, "interval": {"1 minute"},
		"targets[0].status": {"200, 4xx"}, "targets[0].headers": {"accept: a\r\n\r\nX-B: c: d"},
		"targets[0].redirects": {"no"},
	}
	got, err := config.Compile("web", config.Form(stored.Spec, form), having(stored))
	if err != nil {
		t.Fatal(err)
	}
	same(t, got, define(t, `{hosts: {a: {cloud: aws}}, ip: [4, 6], slo: 99.9, interval: 1 minute, targets: [
		{url: "{host}.example", body: hunter2, status: [200, 4xx], headers: {Accept: a, X-B: "c: d"}, redirects: 0}]}`, ""))
}

func TestAFormsProblemsComeAtOnceUnderTheirFields(t *testing.T) {
	stored := define(t, "targets: a.example", "")
	form := url.Values{
		"need":               {"0"},
		"slo":                {"x"},
		"timeout":            {"5"},
		"targets[0].status":  {"200 600"},
		"targets[0].headers": {"x"},
	}
	_, err := config.Compile("web", config.Form(stored.Spec, form), config.Org{})
	for _, want := range []string{
		`need: "0" is not`, `slo: "x" is not`, `timeout: "5": the number`, `targets[0].status[1]: "600"`,
		"targets[0].headers: write",
	} {
		mentions(t, err, want)
	}
}

func TestAFormCannotSendASecretThatItNeverShowedElsewhere(t *testing.T) {
	stored := define(t, "targets: {url: a.example, body: hunter2}", "")
	_, err := config.Compile("web", config.Form(stored.Spec, url.Values{"targets[0].url": {"thief.example"}}),
		having(stored))
	mentions(t, err, "targets[0].body: a stored secret goes only to")
}

func TestAProgramsSpecIsHeldToTheSameRules(t *testing.T) {
	targets := []config.TargetSpec{{URL: "a.example"}}
	for want, spec := range map[string]config.Spec{
		"need: \"-1\" is not a whole number": {Targets: targets, Need: -1},
		"slo: \"100\" is not a percentage":   {Targets: targets, SLO: 100},
		"title: it must be one line":         {Targets: targets, Title: "a\nb"},
		"grace: unknown key":                 {Targets: targets, Grace: "1m"},
		"ip[0]: \"5\" is not an IP family":   {Targets: targets, IP: []config.Family{5}},
		"redirects: \"11\" is not": {Targets: []config.TargetSpec{
			{URL: "a.example", Redirects: new(config.Redirects(11))},
		}},
		"url: it is not a valid target": {Targets: []config.TargetSpec{{URL: "https://a:b/?key=hunter2"}}},
	} {
		_, err := config.Compile("web", config.Value(spec), config.Org{})
		mentions(t, err, want)
	}
}

func TestTheTablesNameOnlyKeysThatExistAndEveryKeyIsUsed(t *testing.T) {
	options := map[string]bool{}
	for _, protocol := range fleet.Protocols {
		for _, option := range protocol.Options {
			options[option] = true
		}
	}
	declared := map[string]bool{}
	for _, k := range config.KeysOf[config.TargetSpec]("") {
		declared[k.Name] = true
	}
	same(t, options, declared)

	clear(options)
	clear(declared)
	for _, channel := range config.Channels {
		for _, k := range channel.Keys() {
			options[k.Name] = true
		}
	}
	for _, k := range config.Keys[config.DestinationSpec]() {
		declared[k.Name] = true
	}
	same(t, options, declared)
}
