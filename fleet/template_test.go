package fleet_test

import (
	"encoding/json"
	"net/url"
	"runtime"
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
	e := fleet.Event{
		Timestamp: time.Unix(0, 0).UTC(),
		Data:      fleet.EventData{Summary: text, Hosts: []string{"a"}, DownSeconds: 5},
	}
	for _, c := range []struct{ contentType, template, want string }{
		{"", `[{{.Data.Hosts}},{{.Data.DownSeconds}},"{{.Timestamp}}","{{json .Data.Hosts}}"]`,
			`[["a"],5,"1970-01-01T00:00:00Z","[\"a\"]"]`},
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
		`"{{if eq .Type "host.up"}}{{.Data.Typo}}{{end}}"`: "Typo",
		`"{{.Data.Certificate.Issuer}}"`:                   "inside {{with}}",
		`[{{range .Data.Notes}}"{{.}}"{{end}}]`:            "valid JSON",
		`"\{{.ID}}"`:                                       "backslash",
	} {
		err := fleet.Destination{Template: template}.CheckTemplate()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v", template, err)
		}
	}
}

func TestTemplateFunctionsWorkAsInGo(t *testing.T) {
	data := fleet.EventData{Summary: "Shop is down.", Hosts: []string{"a", "b"}, DownSeconds: 5}
	for template, want := range map[string]string{
		`{{printf "%.2000s|%.4s|%3d|%v" .Data.Summary .Data.Summary .Data.DownSeconds .Data.Hosts}}`:             "Shop is down.|Shop|  5|[a b]",
		`{{printf "%q" .Data.Hosts}} {{printf "%*d" 3 1}}`:                                                       `["a" "b"]   1`,
		`{{range $i, $host := .Data.Hosts}}{{if gt $i 0}},{{end}}{{index $.Data.Hosts $i | print $host}}{{end}}`: "aa,bb",
		`{{$c := .Data.Certificate}}{{and $c $c.Issuer | not}} {{eq $.Type "fleet.down"}}`:                       "true true",
		`{{with .Timestamp}}{{.Format "2006"}} {{.Equal .}}{{end}}`:                                              "0001 true",
	} {
		d := fleet.Destination{Template: template, Headers: map[string]string{"Content-Type": "text/plain"}}
		body, err := d.Render(fleet.Event{Type: fleet.FleetDown, Data: data})
		if err != nil || string(body) != want {
			t.Errorf("%s gave %s, %v", template, body, err)
		}
	}
}

// Each case is sized to end quickly even without its limit, which then shows as a wrong answer or as memory.
func TestTemplateCannotCostOthers(t *testing.T) {
	repeat := strings.Repeat
	// loops runs a body 2^depth times.
	loops := func(depth int, body string) string {
		return repeat(`{{range $.Data.Notes}}`, depth) + body + repeat(`{{end}}`, depth)
	}
	const big, tooMuch = `{{$a := printf "%500000d" 1}}{{$b := printf "%500000d" 2}}`, "too much work"
	tests := []struct{ name, template, want string }{
		{"a loop over a number", `{{range 1000}}{{end}}`, "range takes a list"},
		{"recursion", `{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`, "cannot call another"},
		{"nested loops with no body", loops(18, ""), tooMuch},
		{"long loops with no body", loops(9, `{{range $.Data.Subjects}}{{break}}{{end}}`), tooMuch},
		{"a variable that doubles", `{{$a := "a"}}` + repeat(`{{$a = print $a $a}}`, 24), tooMuch},
		{"a pipeline that doubles", `{{$a := "\\"` + repeat(` | js`, 23) + `}}`, tooMuch},
		{"work inside with", `{{with 1}}` + loops(18, "") + `{{end}}`, tooMuch},
		{"work inside else", `{{if 0}}{{else}}` + loops(18, "") + `{{end}}`, tooMuch},
		{"work before a field", loops(4, `{{$a := (and (printf "%500000d" 1) $).ID}}`), tooMuch},
		{"comparing long variables", big + loops(4, `{{if eq $a $b}}{{end}}`), tooMuch},
		{"comparing a long dot", big + `{{with $a}}` + repeat(`{{if eq . .}}{{end}}`, 16) + `{{end}}`, tooMuch},
		{"many variables", repeat(`{{$a := 1}}`, 501), "500 variables"},
		{"many arguments", `{{print` + repeat(` .`, 17) + `}}`, "16 arguments"},
		{"many verbs", `{{printf "` + repeat("%999999[1]d", 17) + `" 1}}`, "16 verbs"},
		{"padding each item of a list", `{{printf "%9999v" .Data.Subjects | len}}`, ""},
		{"padding each field", `{{printf "%*v" 9999 . | len}}`, ""},
		{"formatting a list to drop it", loops(9, `{{printf "%.000s" $.Data.Subjects}}`), tooMuch},
		{"a method of the event", `{{.Only .Data.Notes}}`, "can't evaluate field Only"},
		{"a long body", loops(11, repeat("a", 1000)), "1 MiB"},
	}
	event := fleet.Event{Data: fleet.EventData{Notes: []string{"a", "b"}, Subjects: make([]string, 10_000)}}
	plain := map[string]string{"Content-Type": "text/plain"}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := fleet.Destination{Template: test.template, Headers: plain}.Render(event)
			runtime.ReadMemStats(&after)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %.300v, want %q", err, test.want)
			}
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 100 {
				t.Errorf("it allocated %d MiB", allocated)
			}
		})
	}
	t.Run("a large body for each type of event", func(t *testing.T) {
		err := fleet.Destination{Template: repeat("a", 200_000), Headers: plain}.CheckTemplate()
		if err == nil || !strings.Contains(err.Error(), tooMuch) {
			t.Errorf("got %v", err)
		}
	})
}
