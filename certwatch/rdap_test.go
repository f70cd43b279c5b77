package certwatch_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/certwatch"
	"ajar/fleet"
)

const registered = `{"objectClassName": "domain", "events": [
	{"eventAction": "registration", "eventDate": "2001-01-01T00:00:00Z"},
	{"eventAction": "expiration", "eventDate": "2028-03-04T02:06:07.000-03:00"},
	{"eventAction": "last update of RDAP database", "eventDate": "2030-01-01T00:00:00Z"}],
	"entities": [{"roles": ["registrant"], "vcardArray": ["vcard", [["fn", {}, "text", "Somebody"]]]},
	{"roles": ["registrar"], "vcardArray": ["vcard", [["version", {}, "text", "4.0"], ["adr", {}, "text", ["", "Street"]], ["fn", {}, "text", "Names\nLtd"]]]}]}`

// registry is a local RDAP server, with its own bootstrap list and clock.
type registry struct {
	certwatch.Registries
	now    time.Time
	asked  []string
	answer http.HandlerFunc
}

func newRegistry(t *testing.T, body string) *registry {
	r := &registry{now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
		answer: func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, body)
		}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.asked = append(r.asked, request.URL.Path)
		if request.URL.Path != "/dns.json" {
			r.answer(w, request)
			return
		}
		fmt.Fprintf(w, `{"services": [[["com", "test"], ["http://%s/com/"]], [["br"], ["http://%[1]s/br"]], [["io"], []]]}`, request.Host)
	}))
	t.Cleanup(server.Close)
	r.Client = server.Client()
	r.Bootstrap = server.URL + "/dns.json"
	r.Now = func() time.Time { return r.now }
	return r
}

func TestTheRegistryOfTheTLDIsAsked(t *testing.T) {
	r := newRegistry(t, registered)
	got, err := r.Lookup(t.Context(), "example.com.br")
	want := certwatch.Record{
		Registrar: "Names Ltd",
		Created:   fleet.At(time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)),
		Expires:   fleet.At(time.Date(2028, 3, 4, 5, 6, 7, 0, time.UTC)),
	}
	if got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := r.Lookup(t.Context(), "example.io"); !errors.Is(err, certwatch.ErrUnlisted) {
		t.Errorf("a TLD with no RDAP: %v", err)
	}
	if want := []string{"/dns.json", "/br/domain/example.com.br"}; !slices.Equal(r.asked, want) {
		t.Errorf("asked for %q, want %q", r.asked, want)
	}
	r.now = r.now.Add(2 * fleet.Day)
	r.Bootstrap += ".gone"
	if _, err := r.Lookup(t.Context(), "shop.test"); err != nil || !slices.Contains(r.asked, "/dns.json.gone") {
		t.Errorf("the old list did not stand in for a new one: %v after %q", err, r.asked)
	}
}

func TestAnOddReplyGivesNoDate(t *testing.T) {
	for body, fails := range map[string]bool{
		`{}`: false,
		`{"events": [{"eventAction": "expiration", "eventDate": "soon"}], "entities": [{"roles": ["registrar"]}]}`: false,
		`{"events": [{"eventAction": "expiration", "eventDate": "0001-01-01T00:00:00Z"}]}`:                         false,
		`<html>`:                                true,
		strings.Repeat(" ", 1<<20) + registered: true,
	} {
		got, err := newRegistry(t, body).Lookup(t.Context(), "shop.test")
		if got.Expires != 0 || (err != nil) != fails {
			t.Errorf("%.40q: got %+v, %v", body, got, err)
		}
	}
}

func TestAnOddMemberDoesNotHideTheDate(t *testing.T) {
	const body = `{"status": "active", "links": {}, "events": [{"eventAction": "expiration", "eventDate": "2028-03-04"}]}`
	got, err := newRegistry(t, body).Lookup(t.Context(), "shop.test")
	if err != nil || got.Expires != fleet.At(time.Date(2028, 3, 4, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestARegistryThatAsksForRestGetsIt(t *testing.T) {
	for header, rest := range map[string]time.Duration{
		"":                              time.Hour,
		"600":                           10 * time.Minute,
		"Fri, 01 Jan 2027 02:00:00 GMT": 2 * time.Hour,
		"999999999":                     fleet.Day,
	} {
		r := newRegistry(t, "")
		r.answer = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		}
		for i, step := range []struct {
			after time.Duration
			asked int
		}{{0, 2}, {rest - time.Second, 2}, {time.Second, 3}} {
			r.now = r.now.Add(step.after)
			_, err := r.Lookup(t.Context(), fmt.Sprintf("shop%d.test", i))
			if err == nil || errors.Is(err, certwatch.ErrUnlisted) || len(r.asked) != step.asked {
				t.Errorf("Retry-After %q, step %d: %v after %q", header, i, err, r.asked)
			}
		}
	}
}

type recorder struct{ asked []string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.asked = append(r.asked, request.URL.String())
	return nil, errors.ErrUnsupported
}

func TestReservedNamesAreNotLookedUpOnTheInternet(t *testing.T) {
	var offline recorder
	r := &certwatch.Registries{
		Client:    &http.Client{Transport: &offline},
		Bootstrap: certwatch.DefaultBootstrap,
		Now:       time.Now,
	}
	for domain := range strings.FieldsSeq("shop.test shop.example a.localhost a.invalid db.internal a.home.arpa a.onion example.com") {
		if _, err := r.Lookup(t.Context(), domain); !errors.Is(err, certwatch.ErrUnlisted) || len(offline.asked) > 0 {
			t.Fatalf("%s: %v after %q", domain, err, offline.asked)
		}
	}
	_, err := r.Lookup(t.Context(), "example.com.br")
	if errors.Is(err, certwatch.ErrUnlisted) || len(offline.asked) != 1 {
		t.Errorf("a real domain: %v after %q", err, offline.asked)
	}
}
