package fleet_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ajar/fleet"
)

func TestTemplateTextCannotBreakOutOfJSON(t *testing.T) {
	d := fleet.Destination{Template: `{{$s := .Data.Summary}}["{{.Data.Summary}}", {{.Data.Summary}}, {{json .Data.Summary}},
		"{{printf "%s" $s}}", "{{range .Data.Notes}}{{.}}{{end}}", "{{with $s}}{{.}}{{else}}{{$s}}{{end}}", "\"\\{{$s}}"]`}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("\"\\,]{}\n\x00é\u2028u"))).Draw(t, "text")
		body, err := d.Render(fleet.Event{Data: fleet.EventData{Summary: text, Notes: []string{text}}})
		var got []string
		if err != nil || json.Unmarshal(body, &got) != nil || len(got) != 7 {
			t.Fatalf("got %s, %v", body, err)
		}
		for i, want := range []string{text, text, text, text, text, text, `"\` + text} {
			if got[i] != want {
				t.Fatalf("string %d is %q", i, got[i])
			}
		}
	})
}

func TestTemplateEscapesForItsContentType(t *testing.T) {
	const text = `a&b="<c>"`
	e := fleet.Event{Timestamp: time.Unix(0, 0).UTC(), Data: fleet.EventData{Summary: text, Hosts: []string{"a"}, DownSeconds: 5}}
	for _, c := range []struct{ contentType, template, want string }{
		{"", `[{{.Data.Hosts}},{{.Data.DownSeconds}},"{{.Timestamp}}","{{json .Data.Hosts}}"]`, `[["a"],5,"1970-01-01T00:00:00Z","[\"a\"]"]`},
		{"application/x-www-form-urlencoded", "text={{.Data.Summary}}", "text=" + url.QueryEscape(text)},
		{"application/xml", "<a>{{.Data.Summary}}</a>", "<a>a&amp;b=&#34;&lt;c&gt;&#34;</a>"},
		{"text/plain; charset=utf-8", "{{.Data.Summary}}", text},
	} {
		d := fleet.Destination{Template: c.template, Headers: map[string]string{"Content-Type": c.contentType}}
		if body, err := d.Render(e); err != nil || string(body) != c.want {
			t.Errorf("%s gave %s, %v", c.template, body, err)
		}
	}
}

func TestTemplateIsCheckedAhead(t *testing.T) {
	for template, want := range map[string]string{
		`{"a": "{{with .Data.Certificate}}{{.Issuer}}{{end}}", "b": {{json .}}}`: "",
		`"{{.Data.Summary"`: "template: body:1",
		`"{{if eq .Type "host.up"}}{{.Data.Typo}}{{end}}"`:                           "Typo",
		`"{{.Data.Certificate.Issuer}}"`:                                             "inside {{with}}",
		`[{{range .Data.Notes}}"{{.}}"{{end}}]`:                                      "valid JSON",
		`"\{{.ID}}"`:                                                                 "backslash",
		`{{range 9999999999}}{{end}}`:                                                "range takes a list",
		`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`:                      "cannot call another",
		`{{$a := "a"}}` + strings.Repeat(`{{$a = print $a $a}}`, 60):                 "too much work",
		strings.Repeat(`{{range $.Data.Notes}}`, 60) + strings.Repeat(`{{end}}`, 60): "too much work",
		`{{printf "` + strings.Repeat("%999999[1]d", 99) + `" 1}}`:                   "16 verbs",
	} {
		err := fleet.Destination{Template: template}.CheckTemplate()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v", template, err)
		}
	}
}
