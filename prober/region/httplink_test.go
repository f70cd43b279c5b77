package region

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(wire.TimeHeader, "1800000000123")
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func linkTo(t *testing.T, urls ...string) Link {
	link, err := NewHTTPLink(urls, "secret\n", false)
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestLinkSpeaksTheProtocol(t *testing.T) {
	assignment := &wire.Assignment{Version: `"7"`, Installation: "one", Region: "aws", Fleets: []fleet.Revision{web}}
	upload := &wire.Upload{
		Installation: "one",
		Findings:     [][]byte{{1}},
		Reports:      []wire.Report{{Fleet: 1, Timings: []byte{2}}},
	}
	link := linkTo(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" || r.Header.Get(wire.BacklogHeader) != "5" {
			t.Errorf("the headers are %v", r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		switch route := r.Method + " " + r.URL.Path; {
		case route == "POST /ajar"+wire.UploadPath && r.Header.Get("Content-Type") == wire.UploadType:
			if got, err := wire.Unmarshal[wire.Upload](body); err != nil || !reflect.DeepEqual(got, upload) {
				t.Errorf("the upload arrived as %+v, %v", got, err)
			}
			answering(http.StatusGone, `{"refused":[{"report":0,"reason":"old","expired":true}]}`)(w, r)
		case route != "GET /ajar"+wire.AssignmentPath:
			t.Errorf("unexpected %s", route)
		case r.Header.Get("If-None-Match") == assignment.Version:
			answering(http.StatusNotModified, "")(w, r)
		default:
			encoded, _ := json.Marshal(assignment)
			answering(http.StatusOK, string(encoded))(w, r)
		}
	})+"/ajar/")
	for version, want := range map[string]*wire.Assignment{"": assignment, `"7"`: nil} {
		got, told, err := link.Assignment(t.Context(), version, wire.Caller{Backlog: 5})
		if err != nil || !reflect.DeepEqual(got, want) || told.UnixMilli() != 1800000000123 {
			t.Errorf("version %q gave %+v, %v, %v", version, got, told, err)
		}
	}
	receipt, err := link.Upload(t.Context(), upload, 5)
	if err != nil || len(receipt.Refused) != 1 || !receipt.Refused[0].Expired {
		t.Errorf("the receipt is %+v, %v", receipt, err)
	}
}

func TestOnlyAnAggregatorsWordEmptiesTheSpool(t *testing.T) {
	foreign := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", status) }
	}
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	tests := []struct {
		name    string
		handler http.HandlerFunc
		says    string
		split   bool
		retry   time.Duration
	}{
		{"a portal's 200", foreign(200), "not an Ajar aggregator", false, minRetryDelay},
		{"a proxy's 400", foreign(400), "not an Ajar aggregator", false, minRetryDelay},
		{"a proxy's 410", foreign(410), "not an Ajar aggregator", false, minRetryDelay},
		{"a proxy's 413", foreign(413), "413", true, minRetryDelay},
		{"a cut-off receipt", answering(200, `{"refu`), "reading the receipt", false, minRetryDelay},
		{"a malformed upload", answering(400, `{"message":"not CBOR"}`), "not CBOR", true, 2 * time.Second},
		{"a revoked token", answering(401, `{}`), "401", false, tokenRetryDelay},
		{"no database", answering(503, `{"message":"no database"}`), "no database", false, 2 * time.Second},
		{"a redirect", http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP, "not followed", false,
			minRetryDelay},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := linkTo(t, serve(t, test.handler)).Upload(t.Context(), &wire.Upload{}, 0)
			if err == nil || !strings.Contains(err.Error(), test.says) || isBadRequest(err) != test.split ||
				retryDelay(err) != test.retry {
				t.Errorf("got %v, split %v, retry in %v", err, isBadRequest(err), retryDelay(err))
			}
		})
	}
}

func TestLinkFailsOverAndStaysWithTheOneThatWorks(t *testing.T) {
	var asked atomic.Int64
	frozen := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	dropping := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	urls := []string{dropping, frozen, serve(t, answering(503, "{}")), serve(t, answering(200, "{}"))}
	if _, _, err := linkTo(t, urls...).Assignment(t.Context(), "", wire.Caller{}); err != nil {
		t.Fatal(err)
	}
	link := linkTo(t, urls...)
	for range 5 {
		if _, err := link.Upload(t.Context(), &wire.Upload{}, 0); err != nil {
			t.Fatal(err)
		}
	}
	if asked.Load() > 3 {
		t.Errorf("the frozen aggregator was asked %d times", asked.Load())
	}
}

func TestLinkRefusesUnsafeSettings(t *testing.T) {
	tests := []struct {
		url, token string
		allow      bool
		says       string
	}{
		{"https://status.example.com", "t", false, ""},
		{"http://localhost:8080", "t", false, ""},
		{"http://[::1]:8080/", "t", false, ""},
		{"http://status.internal", "t", true, ""},
		{"http://status.example.com", "t", false, "--allow-http"},
		{"HTTP://localhost.example.com", "t", false, "--allow-http"},
		{"status.example.com", "t", false, "https://"},
		{"https://me:hunter2@status.example.com", "t", false, "--token"},
		{"https://status.example.com", " \n", false, "token is empty"},
		{"https://status.example.com", "Bearer hunter2", false, "stray characters"},
	}
	for _, test := range tests {
		_, err := NewHTTPLink([]string{test.url}, test.token, test.allow)
		if (err == nil) != (test.says == "") || err != nil &&
			(!strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: got %v, want %q", test.url, err, test.says)
		}
	}
}
