package statuspage_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"ajar/config"
	"ajar/config/importer"
	"ajar/config/importer/statuspage"
	"ajar/test/importertest"
)

func page(t *testing.T) importertest.Files {
	return importertest.Files{
		"summary.json": importertest.Read(t, "summary.json"), "incidents.json": importertest.Read(t, "incidents.json"),
	}
}

func convert(t *testing.T, files importertest.Files) *importer.Conversion {
	t.Helper()
	asPublic := func(ctx context.Context, in importer.Input) (*importer.Conversion, error) {
		in.Public = true
		return statuspage.Convert(ctx, in)
	}
	return importertest.Convert(t, asPublic, files.Folder(t))
}

func TestAPageIsPrivateUnlessSomebodyChoseOtherwise(t *testing.T) {
	files := page(t)
	files["people.csv"] = "email\na@example.com"
	files["more.json"] = `{"incidents": [{"id": "x", "name": "Everything", "created_at": "2026-03-04T12:00:00Z"}]}`
	converted := importertest.Convert(t, statuspage.Convert, files.Folder(t))
	imported := converted.Imported
	if !cmp.Equal(converted.File, config.FileSpec{}) || len(imported.Subscribers) > 0 {
		t.Errorf("the public page gets %v and:\n%s", imported.Subscribers, converted.YAML())
	}
	public := convert(t, files)
	public.File.Components[1].Description = "Orders at the ${TABLE}" // only a fleet file escapes it
	want := []config.ImportedPage{{Slug: "private", Site: public.File.SiteSpec}}
	if diff := cmp.Diff(want, imported.Pages); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, incident := range imported.Incidents {
		if len(incident.Components) == 0 {
			t.Errorf("%q would show on every page", incident.Title)
		}
	}
	if converted.Count() != public.Count() || !strings.Contains(string(converted.YAML()), "1 subscriber, since") {
		t.Errorf("the notes are:\n%s", converted.YAML())
	}
}

func histories(converted *importer.Conversion) map[string][]string {
	spans := map[string][]string{}
	for _, h := range converted.Imported.History {
		spans[h.Component] = importertest.Spans(h)
	}
	return spans
}

func TestAWholePage(t *testing.T) {
	files := page(t)
	files["scheduled-maintenances.json"] = `{"page": {"id": "p1"}, "scheduled_maintenances": [{
		"id": "m1", "status": "completed", "created_at": "2026-03-01T00:00:00Z",
		"scheduled_for": "2026-03-04T01:00:00Z",
		"incident_updates": [{"status": "completed", "display_at": "2026-03-04T02:00:00Z"}, {"status": "in_progress",
			"display_at": "2026-03-04T01:00:00Z", "affected_components": [{"code": "c3", "new_status": "under_maintenance"}]}]}]}`
	converted := convert(t, files)
	importertest.Expect(t, "ajar.yaml", string(converted.YAML()))
	incidents, _ := json.MarshalIndent(converted.Imported.Incidents, "", "  ")
	importertest.Expect(t, "imported-incidents.json", string(incidents)+"\n")
	want := map[string][]string{
		"website":  {"01 00:00 up 95h0m0s", "04 23:00 degraded 1h0m0s"},
		"cafe-bar": {"01 00:00 up 34h0m0s", "02 10:00 degraded 30m0s", "02 10:30 up 61h30m0s"},
		"europe-api": {
			"01 00:00 up 34h0m0s", "02 10:00 down 30m0s", "02 10:30 degraded 1h30m0s", "02 12:00 up 60h0m0s",
		},
		"america-api": {"03 00:00 up 25h0m0s", "04 01:00 maintenance 1h0m0s", "04 02:00 up 22h0m0s"},
	}
	if diff := cmp.Diff(want, histories(converted)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoDayIsCalledGoodWithoutARecordOfIt(t *testing.T) {
	files := page(t)
	delete(files, "incidents.json")
	if got := histories(convert(t, files)); len(got) > 0 {
		t.Errorf("a summary alone gave %v", got)
	}
	var incidents []string
	for i := range 50 {
		incidents = append(incidents, fmt.Sprintf(`{"status": "resolved", "created_at": "2026-03-04T12:%02d:00Z"}`, i))
	}
	files["incidents.json"] = `{"page": {"id": "p1", "updated_at": "2026-03-05T00:00:00Z"}, "incidents": [` +
		strings.Join(incidents, ",") + "]}"
	if diff := cmp.Diff([]string{"04 12:00 up 12h0m0s"}, histories(convert(t, files))["cafe-bar"]); diff != "" {
		t.Errorf("with a list that is cut off (-want +got):\n%s", diff)
	}
}

func TestIncidentsAloneNameTheirComponents(t *testing.T) {
	converted := convert(t, importertest.Files{"incidents.json": importertest.Read(t, "incidents.json")})
	if got := converted.Imported.Incidents[1].Components; !cmp.Equal(got, []string{"cafe-bar", "api"}) {
		t.Errorf("got %v", got)
	}
}

func TestTheLargestGroupsBecomeOneComponentEach(t *testing.T) {
	components := []string{`{"id": "g", "name": "Cities", "group": true}`, `{"id": "h", "name": "Apps", "group": true}`}
	for i := range 252 {
		components = append(components, fmt.Sprintf(`{"id": "c%d", "name": "N%[1]d", "group_id": "%c"}`, i, 'g'+i/250))
	}
	converted := convert(t, importertest.Files{
		"components.json": `{"components": [` + strings.Join(components, ",") + `]}`,
		"people.csv":      "email,components\na@example.com,c7",
	})
	var names []string
	for _, c := range converted.File.Components {
		names = append(names, c.Name)
	}
	names = append(names, converted.Imported.Subscribers[0].Components...)
	if want := []string{"cities", "n250", "n251", "cities"}; !cmp.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

const subscribers = `Mode,Email,Phone number,Endpoint,Components,Quarantined at
email,ana@example.com,,,,
email,bo@example.com,,,"Café, bar,Website",
email,BO@example.com,,,c3,
email,cy@example.com,,,Europe,
webhook,owner@example.com,,https://hooks.example.com/status,,
sms,,5550100,,,
email,,,,,
email,gone@example.com,,,Fax,
email,bounced@example.com,,,,2026-01-01
email,bounced@example.com,,,,
`

func TestSubscribersHoweverTheyWereSaved(t *testing.T) {
	want := []config.ImportedSubscriber{
		{Email: "ana@example.com"},
		{Email: "bo@example.com", Components: []string{"america-api", "cafe-bar", "website"}},
		{Email: "cy@example.com", Components: []string{"cafe-bar", "europe-api"}},
		{Webhook: "https://hooks.example.com/status"},
	}
	separated := func(by string) string {
		return strings.NewReplacer(`"Café, bar,Website"`, "Café, bar,Website", ",", by).Replace(subscribers)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t"))
	windows, _ := charmap.Windows1252.NewEncoder().String(strings.ReplaceAll(separated(";"), "\n", "\r\n"))
	linked := strings.NewReplacer("ana@", " mailto:ana@", "cy@example.com", "Cy <cy@example.com>\u00a0")
	for name, saved := range map[string]string{
		"plain": subscribers, "Unicode text": utf16, "Excel in Europe": windows,
		"an old Mac":        strings.ReplaceAll(subscribers, "\n", "\r"),
		"a hint and a mark": "\ufeffsep=;\n" + separated(";"),
		"a title":           "Subscribers,,\nSaved on 1 March,,\n,,\n" + subscribers,
		"two exports":       subscribers + subscribers,
		"links and spaces":  linked.Replace(subscribers),
	} {
		files := page(t)
		files["subscribers.csv"] = saved
		converted := convert(t, files)
		if diff := cmp.Diff(want, converted.Imported.Subscribers); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		importertest.Notes(t, converted, "for SMS", "no mail address", "none of the components", "quarantined")
		if strings.Contains(string(converted.YAML()), "@") {
			t.Errorf("%s: the fleet file names a subscriber", name)
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	for saved, want := range map[string][]config.ImportedSubscriber{
		"a@example.com\nb@example.com\n": {{Email: "a@example.com"}, {Email: "b@example.com"}},
		"sms,5550100,US\nemail,a@example.com,yes,c4\nwebhook,https://example.com/,b@example.com,no\n": {
			{Email: "a@example.com", Components: []string{"website"}}, {Webhook: "https://example.com/"},
		},
		"E-mail;Confirmed\na@example.com;WAHR\nb@example.com;FALSCH\nc@example.com\n": {{Email: "a@example.com"}},
		"email,state,incident\na@example.com,unconfirmed,\nb@example.com,active,i1\n": nil,
	} {
		files := page(t)
		files["subscribers.csv"] = saved
		if diff := cmp.Diff(want, convert(t, files).Imported.Subscribers); diff != "" {
			t.Errorf("%s(-want +got):\n%s", saved, diff)
		}
	}
}

func TestTheWrongFilesAreRefused(t *testing.T) {
	summary := importertest.Read(t, "summary.json")
	for why, files := range map[string]importertest.Files{
		"no .json":                {"a.csv": subscribers},
		"a.json:1: it is not":     {"a.json": "<!DOCTYPE html>"},
		"none of Statuspage's":    {"a.json": `{"error": "unauthorized"}`},
		"have no component":       {"status.json": `{"page": {"id": "p1"}}`},
		"of two pages":            {"a.json": summary, "b.json": `{"page": {"id": "p2"}}`},
		"save it as CSV":          {"a.json": summary, "a.xlsx": "PK\x03\x04\x00"},
		"no subscriber's address": {"a.json": summary, "a.csv": "name,age\nAna,30"},
		"line 2":                  {"a.json": summary, "a.csv": "email\n\"a@example.com\nb@example.com"},
	} {
		importertest.Refuses(t, statuspage.Convert, why, files.Folder(t))
	}
}
