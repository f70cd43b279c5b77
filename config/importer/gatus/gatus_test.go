package gatus_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ajar/config"
	"ajar/config/importer"
	"ajar/config/importer/gatus"
)

func testdata(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func tryConvert(t *testing.T, cfg string) (*importer.Conversion, error) {
	t.Helper()
	path := write(t, t.TempDir(), "config.yaml", cfg)
	return gatus.Convert(t.Context(), importer.Input{Paths: []string{path}, Uploaded: true})
}

func convert(t *testing.T, cfg string) *importer.Conversion {
	t.Helper()
	converted, err := tryConvert(t, cfg)
	check(t, err)
	return converted
}

// expect looks for parts of a value's JSON, and for exactly one note with each text. Both lists have | between.
func expect(t *testing.T, converted *importer.Conversion, value any, parts, notes string) {
	t.Helper()
	got := strings.NewReplacer(`\"`, `'`, `\u003c`, "<", `\u003e`, ">").Replace(string(config.RevealJSON(value)))
	report := strings.Join(converted.Report(), "\n")
	wantedNotes := strings.FieldsFunc(notes, func(c rune) bool { return c == '|' })
	lacks := func(text string) func(string) bool {
		return func(part string) bool { return !strings.Contains(text, part) }
	}
	if slices.ContainsFunc(strings.Split(parts, "|"), lacks(got)) || slices.ContainsFunc(wantedNotes, lacks(report)) ||
		len(wantedNotes) != len(converted.Notes()) || strings.Contains(report, "hunter2") {
		t.Errorf("want %s and the notes %q, got %s\n%s", parts, notes, got, report)
	}
}

func TestAWholeConfig(t *testing.T) {
	cfg := testdata(t, "config.yaml")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cfg)
	for _, saved := range []string{cfg, "\ufeff" + strings.ReplaceAll(cfg, "\n", "\r\n"), utf16} {
		if diff := cmp.Diff(testdata(t, "ajar.yaml"), string(convert(t, saved).YAML())); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestVariablesStayReferences(t *testing.T) {
	t.Setenv("API_TOKEN", "hunter2")
	converted := convert(t, testdata(t, "config.yaml"))
	diff := cmp.Diff([]string{"API_HOST", "API_TOKEN", "SLACK_URL"}, converted.Variables)
	if diff != "" || strings.Contains(string(converted.YAML()), "hunter2") {
		t.Errorf("a secret shows, or (-want +got):\n%s", diff)
	}
	environment := map[string]string{
		"API_HOST":  "api.example.com",
		"API_TOKEN": "abc",
		"SLACK_URL": "https://hooks.example.org/",
	}
	cfg, err := config.Parse("x", converted.YAML(), config.Options{
		LookupEnv: func(name string) (string, bool) { return environment[name], true },
	})
	if err != nil || cfg.Fleets[1].Targets[0].Headers["Authorization"] != "Bearer abc" {
		t.Errorf("got %+v, %v", cfg, err)
	}
}

func TestWhatNeededAPasswordIsNotPublic(t *testing.T) {
	for _, security := range []string{"basic: {username: ops}", "oidc: {client-secret: hunter2}"} {
		converted := convert(t, "security: {"+security+"}\nui: {title: Secret}\n"+withEndpoint(""))
		for _, f := range converted.File.Fleets {
			expect(t, converted, f.Value, `"public":false`, "nothing is public")
		}
		pages := converted.Imported.Pages
		if len(pages) != 1 || pages[0].Public || len(pages[0].Site.Components) != 2 ||
			strings.Contains(string(converted.YAML()), "Secret") || len(converted.File.Components) > 0 {
			t.Errorf("got the pages %+v and:\n%s", pages, converted.YAML())
		}
	}
}

func TestAPrivatePageHasNoVariablesOrEscapes(t *testing.T) {
	converted := convert(t, `security: {basic: {username: ops}}
ui:
  title: ${TEAM} status
  description: Costs $${little}
  buttons: [{name: Wiki, link: "https://${WIKI}/"}, {name: Help, link: "https://example.com/"}]
`+withEndpoint("group: ${TEAM}"))
	site := converted.Imported.Pages[0].Site
	if site.Title != "" || site.Intro != "Costs ${little}" || len(site.Links) != 1 || site.Components[1].Group != "" {
		t.Errorf("got %+v", site)
	}
	expect(t, converted, site.Links, `"title":"Help"`, "nothing is public|links that use TEAM and WIKI")
}

func TestGroupsHoldComponents(t *testing.T) {
	converted := convert(t, withEndpoint("group: Core"))
	expect(t, converted, converted.File.Components,
		`{"name":"core_it","title":"it","group":"Core","fleets":["core_it"]}`, "")

	many := withEndpoint("") + strings.Repeat("- {<<: *usual, group: Edge}\n", config.MaxComponents)
	converted = convert(t, many)
	expect(t, converted, converted.File.Components,
		`{"name":"other","title":"Other","fleets":["other","it"]}|"name":"edge-2"|"edge_other-200"`,
		"each group is one")
}

func TestAFolderIsOneConfig(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "alerts.yml", "alerting: {slack: {webhook-url: $URL}}")
	write(t, folder, "empty.yaml", "# soon")
	write(t, folder, "notes.txt", "{")
	write(t, folder, "..data/a.yaml", withEndpoint("name: copy"))
	write(t, folder, "a.yaml", withEndpoint(""))
	write(t, folder, "team/b.yaml", "alerting: {slack: {default-alert: {send-on-resolved: true}}}\n"+
		"endpoints: [{name: b, url: 'tcp://b:1', conditions: ['[CONNECTED] == true'], alerts: [{type: slack}]}]")
	converted, err := gatus.Convert(t.Context(), importer.Input{Paths: []string{folder}})
	check(t, err)
	expect(t, converted, converted.File, `"alerts":[{"slack":"${URL}","fleets":["b"]}]`, "")
	if converted.Whole != 3 {
		t.Error(converted.Count())
	}
}

func TestTheValuesOfAHelmChartAreAConfig(t *testing.T) {
	converted := convert(t, "config:\n  "+strings.ReplaceAll(withEndpoint(""), "\n", "\n  "))
	expect(t, converted, converted.File.Fleets, `"other":|"it":`, "")
}

func TestOneKindOfNoteIsSaidOnce(t *testing.T) {
	cfg := "defaults: {a: &a {novel: 1}}\n" + withEndpoint("") + strings.Repeat("- {<<: *usual, novel: 1}\n", 50)
	want := []string{
		"Not carried over:", "- `endpoints.novel`", "  config.yaml:5, config.yaml:6, config.yaml:7 and 47 more",
		"Of 52 checks, 52 arrived whole, 0 with a difference and 0 not at all.",
	}
	if diff := cmp.Diff(want, convert(t, cfg).Report()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNamesAreFitAndUnique(t *testing.T) {
	const cfg = `endpoints:
- &a {name: 'My: app', url: 'tcp://a:1', conditions: ['[CONNECTED] == true']}
- *a
- {<<: *a, name: 日本}
- {<<: *a, group: ÉＵ/1}`
	var names []string
	for _, f := range convert(t, cfg).File.Fleets {
		names = append(names, f.Name)
	}
	if got := strings.Join(names, " "); got != "my-app my-app-2 endpoint eu-1_my-app" {
		t.Error(got)
	}
}

func TestWhatIsNoConfigIsRefused(t *testing.T) {
	for cfg, want := range map[string]string{
		"fleets: {web: {targets: [a.example]}}": "is it a Gatus config?", "endpoints:\n\t- a": "tab",
		"endpoints: [{name: a, url: 'sctp://a:1'}]": "sctp",
	} {
		if _, err := tryConvert(t, cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", cfg, err)
		}
	}
}

func FuzzWhatIsWrittenLoads(f *testing.F) {
	f.Add(strings.ReplaceAll(testdata(f, "config.yaml"), "${SLACK_URL}", "https://a.example"))
	for _, e := range endpoints {
		f.Add(withEndpoint(e.settings))
	}
	f.Fuzz(func(t *testing.T, cfg string) {
		converted, err := tryConvert(t, cfg)
		if err == nil && len(converted.Variables) == 0 && !strings.Contains(string(converted.YAML()), "client_cert:") {
			_, err := config.Parse("x", converted.YAML(),
				config.Options{LookupEnv: func(string) (string, bool) { return "", false }})
			if err != nil {
				t.Errorf("%v in:\n%s", err, converted.YAML())
			}
		}
	})
}
