package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ajar/config"
	"ajar/fleet"
)

const signingSecret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"

var environment = map[string]string{
	"TOKEN": "hunter2", "SECRET": signingSecret, "EMPTY": "", "SECONDS": "5", "YAML": "x\"\nneed: 9 # ${TOKEN}",
}

var operator = config.Options{
	LookupEnv: func(name string) (string, bool) { text, ok := environment[name]; return text, ok },
	ReadFile:  func(name string) ([]byte, error) { return os.ReadFile("testdata/" + name) },
}

func parse(t *testing.T, text string) *fleet.Config {
	t.Helper()
	cfg := parseFile(t, text).Config
	cfg.Specs = nil
	return cfg
}

func parseFile(t *testing.T, text string) config.File {
	t.Helper()
	cfg, err := config.Parse("ajar.yaml", []byte(text), operator)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// inFleet puts settings, from line 3, in a fleet called web.
func inFleet(settings string) string {
	return "fleets:\n  web:\n    " + strings.ReplaceAll(settings, "\n", "\n    ") + "\n"
}

func everything(t testing.TB) string {
	data, err := os.ReadFile("testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func plainTarget(url string) fleet.Target {
	return fleet.Target{URL: url, Method: "GET", Status: fleet.Statuses{{From: 200, To: 399}}, Redirects: 10}
}

func plainFleet(name string, target fleet.Target) *fleet.Fleet {
	return &fleet.Fleet{Name: name, Title: name, Targets: []fleet.Target{target}, Interval: 30 * time.Second,
		Timeout: 10 * time.Second, Need: 1, DownAfter: 3, UpAfter: 2,
		CertWarning: fleet.CertWarning{Before: 21 * fleet.Day}}
}

func TestDefaults(t *testing.T) {
	cfg := parse(t, inFleet("targets: [example.com]"))
	same(t, cfg, &fleet.Config{
		Site: fleet.Site{Title: "Status"}, Fleets: []*fleet.Fleet{
			plainFleet("web", plainTarget("https://example.com/")),
		}})
}

func TestEveryKey(t *testing.T) {
	got, err := config.Load("testdata/everything.yaml", config.Options{
		LookupEnv: operator.LookupEnv,
		ReadFile:  os.ReadFile,
	})
	if err != nil {
		t.Fatal(err)
	}
	logo, _ := os.ReadFile("testdata/logo.svg")
	same(t, got.Site, fleet.Site{Title: "Café status", URL: "https://status.example.com/ops/", Zone: "Europe/Berlin",
		Accent: "#00bb77", Logo: &fleet.Logo{MediaType: "image/svg+xml", Data: logo}, HideAnalysis: true})
	same(t, got.Fleets, []*fleet.Fleet{{
		Name: "web", Title: "Website",
		Hosts: []fleet.Host{{Name: "z", Labels: map[string]string{"cloud": "hetzner", "rack": "007"}}, {Name: "no"},
			{Name: "b", Standby: true}},
		Targets: []fleet.Target{
			plainTarget("https://{host}.example.com/Health"),
			{URL: "https://{host}.example.net/api", Method: "POST",
				Headers: map[string]string{"Authorization": "Bearer hunter2"},
				Body:    "one\ntwo\n", Contains: " ok ", Redirects: 2,
				Status: fleet.Statuses{{From: 200, To: 200}, {From: 400, To: 499}, {From: 500, To: 503}}},
			{URL: "mx:example.com"},
			{URL: "dns:example.com?type=TXT", Expect: []string{"v=spf1 -all", "007"}},
		},
		Interval: time.Minute, Timeout: 15 * time.Second, SlowAfter: 1500 * time.Millisecond, IP: []fleet.Family{4, 6},
		Providers: []fleet.Provider{
			{Name: "named", Nameservers: []string{"ns1.acme.example"}},
			{Name: "addressed", Nameservers: []string{"192.0.2.1:53", "[2001:db8::1]:5353"}, Pinned: true},
			{Name: "zoned", Nameservers: []string{"ns.inside.example"}, Pinned: true,
				Zones: []string{"xn--bcher-kva.example"}},
		},
		Regions: []string{"aws", "office"},
		Need:    2, DownAfter: 5, UpAfter: 1, CertWarning: fleet.CertWarning{Percent: 25}, SLO: 99.95,
		DependsOn: []string{"db"},
		Maintenance: []fleet.Maintenance{
			{Title: "Patching", Cron: "0 4 * * SUN", Zone: "Europe/Berlin", Duration: time.Hour,
				Hosts: []string{"z", "mx.example.org"}},
			{Start: fleet.At(time.Date(2027, 7, 1, 8, 0, 0, 0, time.UTC)), Zone: "America/New_York",
				Duration: fleet.Day},
		},
	}, plainFleet("db", fleet.Target{URL: "tcp://db.example.com:5432"}), {
		Name: "backup", Title: "Nightly backup", Interval: 10 * time.Second, Need: 1, DownAfter: 1, UpAfter: 1, SLO: 99,
		DependsOn: []string{"db"},
		Timer: &fleet.Timer{Cron: "0 3 * * *", Zone: "Asia/Tokyo", Grace: 2 * time.Hour,
			Token: "0123456789abcdef-_"},
		Maintenance: []fleet.Maintenance{{Cron: "@monthly", Duration: fleet.Day}},
	}, {
		Name: "watchdog", Title: "watchdog", Interval: 10 * time.Second, Need: 1, DownAfter: 1, UpAfter: 1,
		Timer: &fleet.Timer{Period: 5 * time.Minute, Grace: time.Minute},
	}})
	same(t, got.Alerts, []fleet.Destination{
		{Channel: fleet.Webhook, Address: "https://hooks.example.org/ajar", Secret: signingSecret,
			Headers:  map[string]string{"X-Team": "ops"},
			Template: `{"text": "{{.Data.Summary}}"}`, Fleets: []string{"web", "backup"},
			Events: []string{"fleet.*", "cert.expiring"}},
		{Channel: fleet.Slack, Address: "https://hooks.slack.com/services/T/B/x"},
		{Channel: fleet.Discord, Address: "https://discord.com/api/webhooks/1/x"},
		{Channel: fleet.Teams, Address: "https://example.logic.azure.com/workflows/x?sig=y"},
		{Channel: fleet.PagerDuty, Address: "0123456789abcdef0123456789abcdef",
			Server: "https://events.eu.pagerduty.com"},
		{Channel: fleet.Telegram, Address: "-1001234567890", Secret: "123:abc"},
		{Channel: fleet.Ntfy, Address: "https://ntfy.sh/ops", Secret: "tk_abc"},
		{Channel: fleet.Email, Address: "ops@example.com"},
	})
}

func TestSavedForms(t *testing.T) {
	clean := everything(t)
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no final newline": strings.TrimSpace(clean),
		"document markers": "%YAML 1.2\n---\n---\n" + clean + "...\n---\n# end\n",
		"tabbed comment":   strings.Replace(clean, "Website", "Website\t# a\tb", 1),
	} {
		t.Run(name, func(t *testing.T) { same(t, parse(t, text), parse(t, clean)) })
	}
}

func TestJSON(t *testing.T) {
	const clean = "title: 😀 <a/b>\nfleets:\n  z: {targets: [{url: z.example, status: 200}], slo: 99.9}\n"
	const compact = `{"title": "😀 <a/b>", "fleets": {"z": {"targets": [{"url": "z.example", "status": 200}], "slo": 99.9}}}`
	tabbed, _ := json.MarshalIndent(json.RawMessage(compact), "", "\t")
	escaped := `{"title":"\ud83d\ude00 \u003ca\/b>","zone":null,"fleets":{"z":{"targets":[{"url":"z.example","status":200}],"slo":99.9}}}`
	for _, text := range []string{compact, string(tabbed), escaped, "\ufeff" + escaped} {
		same(t, parse(t, text), parse(t, clean))
	}
}

func TestAnchorsAndMerges(t *testing.T) {
	same(t, parse(t, `
x-slow: &slow {interval: 5m, up_after: 7}
x-calm: &calm {interval: 9m, down_after: 9, title: "${UNSET}"}
fleets:
  a: &a
    title: A
    <<: [*slow, *calm]
    up_after: 1
    targets: &targets [example.com]
  b: *a
  c: {targets: *targets}
`), parse(t, `
fleets:
  a: {title: A, interval: 5m, up_after: 1, down_after: 9, targets: [example.com]}
  b: {title: A, interval: 5m, up_after: 1, down_after: 9, targets: [example.com]}
  c: {targets: [example.com]}
`))
}

func TestTargetSpellings(t *testing.T) {
	for written, want := range map[string]string{
		"example.com:8443": "https://example.com:8443/", "example.com/a?b=c": "https://example.com/a?b=c",
		"example.com/?to=http://x": "https://example.com/?to=http://x", "localhost:3000": "https://localhost:3000/",
		"192.0.2.1": "https://192.0.2.1/", "2001:db8::1": "https://[2001:db8::1]/",
		`"[::1]:8443"`:         "https://[::1]:8443/",
		"HTTP://Example.com/A": "http://Example.com/A", "MX:example.com": "mx:example.com",
		"mx: example.com":   "mx:example.com",
		`"mx: example.com"`: "mx:example.com", "mx://example.com": "mx:example.com", "mx:8443": "https://mx:8443/",
		"DNS:a.example": "dns:a.example", "dns: a.example?type=MX": "dns:a.example?type=MX",
		"dns:8443":   "https://dns:8443/",
		"mx:163.com": "mx:163.com", "bücher.example": "https://bücher.example/",
		"smtp://a.example:587": "smtp://a.example:587",
	} {
		same(t, parse(t, inFleet("targets:\n- "+written)).Fleets[0].Targets[0].URL, want)
	}
}

func TestColonsInsideBraces(t *testing.T) {
	targets := []string{"localhost:3000", "http://a.example:81/b:c", "2001:db8::1", "mx:a.example", "mx: b.example",
		"dns:a.example?type=TXT", "a.example/?b=c&d", "::1"}
	same(t, parse(t, "fleets: {web: {targets: ["+strings.Join(targets, ", ")+"]}}"),
		parse(t, inFleet("targets:\n- "+strings.Join(targets, "\n- "))))
}

func TestRedirects(t *testing.T) {
	for settings, want := range map[string]int{
		"status: 200": 10, "status: 200-399": 10, "status: 301": 0, "status: 3xx": 0, "status: [200, 302]": 0,
		"redirects: false": 0, "redirects: 0": 0, "redirects: 3": 3, "status: 304, redirects: true": 10,
	} {
		same(t, parse(t, inFleet("targets: [{url: a.example, "+settings+"}]")).Fleets[0].Targets[0].Redirects, want)
	}
}

func TestTimeoutFollowsAShortInterval(t *testing.T) {
	for interval, want := range map[string]time.Duration{
		"1s":  333 * time.Millisecond,
		"15s": 5 * time.Second,
		"1d":  10 * time.Second,
	} {
		same(t, parse(t, inFleet("targets: a.example\ninterval: "+interval)).Fleets[0].Timeout, want)
	}
	same(t, parse(t, inFleet("targets: mx:a.example\ninterval: 2s\ntimeout: 1s")).Fleets[0].Timeout, time.Second)
}

func TestStartOfAWindow(t *testing.T) {
	want := fleet.At(time.Date(2027, 6, 30, 22, 0, 0, 0, time.UTC))
	for _, start := range []string{"2027-07-01", "2027-07-01 00:00", "2027-07-01T00:00:00", "2027-06-30T22:00:00Z",
		"2027-06-30 22:00 UTC", "2027-06-30 18:00:00 -04:00", "2027-07-01t03:30+0530", "2027-06-30T22:00:00.000Z"} {
		cfg := parse(t, "zone: Europe/Berlin\n"+
			inFleet("targets: a.example\nmaintenance:\n- duration: 1h\n  start: "+start))
		same(t, cfg.Fleets[0].Maintenance[0].Start, want)
	}
}

func TestVariables(t *testing.T) {
	text := inFleet("# ${UNSET}\ninterval: ${SECONDS}s\nhosts: {a: {'${TOKEN}': x}}\ntargets:\n- url: '{host}.example'\n  body: ${YAML} $${TOKEN} $TOKEN $$")
	f := parse(t, text).Fleets[0]
	same(t, f.Interval, 5*time.Second)
	same(t, f.Need, 1)
	same(t, f.Hosts[0].Labels, map[string]string{"${TOKEN}": "x"})
	same(t, f.Targets[0].Body, environment["YAML"]+" ${TOKEN} $TOKEN $$")
}

func TestATenantReachesNothingBeyondTheFile(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	text := inFleet("targets: a.example\ntitle: ${TOKEN}")
	cfg, err := config.Parse("x", []byte(text), config.Options{})
	if err != nil || cfg.Fleets[0].Title != "${TOKEN}" {
		t.Errorf("got %+v, %v", cfg, err)
	}
	if _, err := config.Parse("x", []byte(text+"logo: testdata/logo.svg"), config.Options{}); err == nil {
		t.Error("a tenant read a file")
	}
}

func TestSkippedAlertsNeedNoSecrets(t *testing.T) {
	options := operator
	options.SkipAlerts = true
	cfg, err := config.Parse("x", []byte(inFleet("targets: a.example")+
		"timers: {a: {period: 1m, token: '${UNSET}'}}\nalerts:\n- slack: ${UNSET}"), options)
	if err != nil || cfg.Alerts != nil {
		t.Errorf("got %+v, %v", cfg, err)
	}
}

func TestAHugeLogoIsNotReadWhole(t *testing.T) {
	logo := filepath.Join(t.TempDir(), "logo.png")
	if err := os.WriteFile(logo, make([]byte, 2*config.MaxBytes), 0o600); err != nil {
		t.Fatal(err)
	}
	data, _ := config.Operator().ReadFile(logo)
	same(t, len(data), config.MaxBytes+1)
	_, err := config.Parse("x", []byte(inFleet("targets: a.example")+"logo: "+logo), config.Operator())
	mentions(t, err, "over the limit of 256 KiB")
}

func TestLogoTypes(t *testing.T) {
	for data, want := range map[string]string{
		"\x89PNG\r\n\x1a\n": "image/png", "\xff\xd8\xff": "image/jpeg", "RIFF0000WEBPVP8 ": "image/webp",
		"\ufeff<?xml version='1.0' encoding='iso-8859-1'?><!-- a --><svg/>": "image/svg+xml",
		"<html><svg/></html>": "", "password": "", "<svg/>" + strings.Repeat(" ", 256<<10): "",
	} {
		options := config.Options{ReadFile: func(string) ([]byte, error) { return []byte(data), nil }}
		var got string
		if cfg, err := config.Parse("x", []byte(inFleet("targets: a.example")+"logo: a.png"), options); err == nil {
			got = cfg.Site.Logo.MediaType
		}
		same(t, got, want)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30s": 30 * time.Second, "1h30m": 90 * time.Minute, "1.1s": 1100 * time.Millisecond,
		"250ms": 250 * time.Millisecond,
		"21d":   21 * fleet.Day, "2w 1d": 15 * fleet.Day, "3 weeks": 21 * fleet.Day, "0s": 0,
	} {
		if got, err := config.ParseDuration(text); err != nil || got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "30", "-5s", "1M", "1,5s", "1h30", "s", "99999999999w", strings.Repeat("9", 400) + "s",
	} {
		if got, err := config.ParseDuration(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
