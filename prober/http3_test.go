package prober_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/simnet"
)

const h3URL = "h3://www.shop.test"

func (r *rig) serveHTTP3(handler http.HandlerFunc) { r.www.ServeHTTP3(443, r.www.TLSConfig(), handler) }

func TestHTTP3SendsTheTargetsRequest(t *testing.T) {
	r := newRig(t).asTenant()
	r.serveHTTP3(func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		body, _ := io.ReadAll(request.Body)
		fmt.Fprint(packed, strings.Repeat("x", 1<<20))
		fmt.Fprintln(packed, request.Proto, request.Method, request.Host, request.RequestURI,
			request.Header.Get("X-Key"),
			request.ContentLength, string(body))
	})
	f := fleetOf(h3URL + "//a%2Fb?c=1")
	f.Targets[0].Method = http.MethodPost
	f.Targets[0].Body = "hello"
	f.Targets[0].Headers = map[string]string{"X-Key": "k", "Connection": "close"}
	f.Targets[0].Contains = "HTTP/3.0 POST www.shop.test //a%2Fb?c=1 k 5 hello"
	if found := r.expect(f, bothOpen); len(found.Certificates) != 1 {
		t.Errorf("the certificates are %v", found.Certificates)
	}
}

func TestHTTP3StaysWithItsOriginThroughRedirects(t *testing.T) {
	r := newRig(t)
	r.site("login.shop.test", says("signed in"))
	r.serveHTTP3(func(w http.ResponseWriter, request *http.Request) {
		next := map[string]string{"/": "/moved", "/moved": "https://login.shop.test/"}
		http.Redirect(w, request, next[request.URL.Path], http.StatusFound)
	})
	f := fleetOf(h3URL)
	f.Targets[0].Contains = "signed in"
	r.expect(f, bothOpen)
}

func TestSickHTTP3Servers(t *testing.T) {
	t.Parallel()
	const badReply = "2 closed:http " + alpha
	flushed := func(contentType string, then func(*http.Request)) http.HandlerFunc {
		return func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, "start")
			w.(http.Flusher).Flush()
			then(request)
		}
	}
	hang := func(request *http.Request) { <-request.Context().Done() }
	tests := []struct {
		name       string
		handler    http.HandlerFunc
		want, says string
	}{
		{"an error", http.NotFound, badReply, "status 404"},
		{"a hung handler", func(_ http.ResponseWriter, r *http.Request) { hang(r) }, badReply,
			"answer the request in time"},
		{"a reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, badReply,
			"H3_INTERNAL_ERROR"},
		{"a page that stops", flushed("text/html", hang), badReply, "finish the body in time"},
		{"a quiet stream", flushed("text/event-stream", hang), bothOpen, ""},
		{"a short body", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "start")
		}, badReply, "finish the body"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t).asTenant()
			r.serveHTTP3(test.handler)
			r.mentions(r.expect(hurried(fleetOf(h3URL)), test.want), test.says)
		})
	}
}

func TestHTTP3ChecksTheCertificateBeforeItAsks(t *testing.T) {
	r := newRig(t)
	r.serveHTTP3(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	r.www.SetCertificate(r.CA.Issue(-fleet.Day, "www.shop.test"))
	found := r.expect(fleetOf(h3URL), "2 closed:tls "+alpha)
	r.mentions(found, "expired")
	if len(found.Certificates) != 1 {
		t.Errorf("the certificates are %v", found.Certificates)
	}
}

func TestHTTP3NeverFallsBackToTCP(t *testing.T) {
	t.Parallel()
	const noAnswer = "2 closed:connect " + alpha
	tests := []struct {
		name  string
		quiet bool
		fault simnet.Fault
		want  string
	}{
		{name: "nothing listens", fault: simnet.Fault{Target: "www.shop.test", Network: "udp", Effect: simnet.Refuse},
			want: noAnswer},
		{name: "the server drops UDP", fault: simnet.Fault{Target: "www.shop.test", Network: "udp"}, want: noAnswer},
		{name: "the host is dead", quiet: true, fault: simnet.Fault{Target: "www.shop.test"}, want: noAnswer},
		{name: "the prober's network drops QUIC", fault: simnet.Fault{Network: "udp", Port: 443}, want: noUDP},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			r.serveHTTP3(says("ok"))
			if test.quiet {
				r.quietControls(443)
				r.Block(simnet.Fault{Network: "icmp"})
			}
			r.Block(test.fault)
			r.expect(hurried(fleetOf(h3URL)), test.want)
		})
	}
}

func TestHTTP3TakesRulesAndSteps(t *testing.T) {
	r := newRig(t).asTenant()
	r.serveHTTP3(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `{"token": "abcdef", "status": %q}`, strings.ToUpper(request.Header.Get("X-Token")))
	})
	f := fleetOf(h3URL)
	f.Targets[0].Require = []string{`json.status == "UP"`}
	r.mentions(r.expect(f, "2 closed:http "+alpha), `json.status is ""`)
	ok := f.Targets[0].Status
	f.Targets[0] = fleet.Target{URL: h3URL + "/login", Steps: []fleet.Step{
		{URL: h3URL + "/login", Status: ok, Keep: []fleet.Keep{{Name: "token", Value: "json.token"}}},
		{
			URL: h3URL + "/me", Status: ok, Headers: map[string]string{"X-Token": "{token}"},
			Require: []string{`json.status == "ABCDEF"`},
		},
	}}
	r.expect(f, bothOpen)
}
