package dashboard_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"ajar/test/rig"
)

// person is a browser with no script. It follows no redirect.
type person struct {
	*site
	client *http.Client
}

func (s *site) nobody() *person {
	jar, _ := cookiejar.New(nil)
	return &person{
		s, &http.Client{
			Jar:           jar,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

func (s *site) operator() *person {
	p := s.nobody()
	p.post(s.setupLink, "email", "operator@example.org", "password", password).want(http.StatusSeeOther)
	return p
}

func (s *site) signUp(email, team string) *person {
	p := s.nobody()
	p.post("/app/sign-up", "email", email, "password", password, "team", team).want(http.StatusSeeOther)
	return p
}

// invite returns the link.
func (p *person) invite(org, email, role string) string {
	return p.post(org+"/invitations", "email", email, "role", role).find(`<code>(http[^<]+)</code>`)
}

func (p *person) recruit(role string) *person {
	member := p.nobody()
	member.post(p.invite(shop, role+"@example.org", role), "password", password).want(http.StatusSeeOther)
	return member
}

type reply struct {
	t      *testing.T
	to     string
	status int
	header http.Header
	body   string
}

func (p *person) send(method, path string, header http.Header, body io.Reader) reply {
	p.t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method,
		p.origin+strings.TrimPrefix(path, p.origin), body)
	rig.Check(p.t, err)
	request.Header = header
	response, err := p.client.Do(request)
	rig.Check(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	rig.Check(p.t, err)
	return reply{p.t, method + " " + path, response.StatusCode, response.Header, string(text)}
}

func (p *person) get(path string) reply {
	p.t.Helper()
	return p.send(http.MethodGet, path, http.Header{}, nil)
}

func formHeader() http.Header {
	return http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
}

// post takes each field's name and then its value.
func (p *person) post(path string, fields ...string) reply {
	p.t.Helper()
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Add(fields[i], fields[i+1])
	}
	return p.send(http.MethodPost, path, formHeader(), strings.NewReader(values.Encode()))
}

// await fetches a page until it matches, and returns the pattern's group.
func (p *person) await(path, pattern string) string {
	p.t.Helper()
	rig.Await(p.t, pattern+" at "+path, func() bool {
		return regexp.MustCompile(pattern).MatchString(p.get(path).body)
	})
	return p.get(path).find(pattern)
}

var markup = regexp.MustCompile(`(?s)^.*?<main|<script>.*|<[^>]*>`)

func (r reply) String() string {
	return fmt.Sprintf("%s gave %d %s: %.1500s", r.to, r.status, r.header.Get("Location"),
		markup.ReplaceAllString(r.body, " "))
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("want %d, but %s", status, r)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			r.t.Fatalf("want %q, but %s", text, r)
		}
	}
	return r
}

func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("want %s, but %s", pattern, r)
	}
	return html.UnescapeString(match[1])
}
