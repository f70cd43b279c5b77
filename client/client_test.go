package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Package api's tests run the client against the real handlers.

func TestWhereATokenMayGo(t *testing.T) {
	for _, c := range []struct {
		server, token string
		allowHTTP     bool
		want          string
	}{
		{"https://ajar.test/", "ajar_A\r\n", false, "https://ajar.test/api/v1"},
		{"https://ajar.test/api/v1/", "ajar_A", false, "https://ajar.test/api/v1"},
		{"http://localhost:8080", "ajar_A", false, "http://localhost:8080/api/v1"},
		{"http://[::1]", "ajar_A", false, "http://[::1]/api/v1"},
		{"http://ajar.test", "ajar_A", true, "http://ajar.test/api/v1"},
		{"HTTP://localhost.ajar.test", "ajar_A", false, "--allow-http"},
		{"ajar.test", "ajar_A", false, "write --server like"},
		{"https://me:hush@ajar.test", "ajar_A", false, "write --server like"},
		{"https://ajar.test", "", false, "AJAR_TOKEN"},
		{"https://ajar.test", "ajar_region_A", false, "region's token"},
	} {
		client, err := New(c.server, c.token, c.allowHTTP)
		if err == nil && client.root != c.want ||
			err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%s gave %+v and %v, want %s", c.server, client, err, c.want)
		}
	}
}

func TestAnswersThatAreNotTheAPIs(t *testing.T) {
	for _, c := range []struct {
		status               int
		location, body, want string
	}{
		{200, "", "<html>", "did not answer as Ajar's API does"},
		{502, "", "<html>", "answered 502 Bad Gateway"},
		{307, "/elsewhere", "", "redirects to /elsewhere"},
		{403, "", `{"detail": "No\u001b[2J."}`, "No [2J."},
		{422, "", `{"detail": "x", "errors": [null, {"location": "body.need", "message": "too many"}]}`,
			"need: too many"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", c.location)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		client, err := New(server.URL, "ajar_A", false)
		if err == nil {
			_, err = client.Organisation(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("a %d gave %v, want %q", c.status, err, c.want)
		}
		server.Close()
	}
}
