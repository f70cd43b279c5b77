package release

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"ajar/store"
)

func TestOnlySecretsInUseAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		var export bytes.Buffer
		check(t, db.Export(t.Context(), &export, func(string, int64) {}))
		backup := string(must(io.ReadAll(must(gzip.NewReader(&export)))))
		for secret, want := range map[string]int{"replaced-header-secret": 0, "body-secret": 1, "query-secret": 1} {
			if got := strings.Count(backup, secret); got != want {
				t.Errorf("a backup has %s %d times, want %d", secret, got, want)
			}
		}
		s := serve(t, db)
		status := s.want("/api/v1/fleets/applied/status", bearer(keys.ViewerToken), http.StatusOK,
			`"id":"affcb5e9e6a4"`)
		if strings.Contains(status+s.want("/api/v1/export", bearer(keys.OwnerToken), http.StatusOK), "query-secret") {
			t.Error("a key in a query is shown")
		}
	})
}

func TestATimeoutThatMayHaveBeenTypedIsSpeltOut(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		s.want("/api/v1/fleets/defaults", bearer(keys.OwnerToken), http.StatusOK, `"timeout":"10s"`)
		s.want("/api/v1/fleets/export", bearer(keys.OwnerToken), http.StatusOK, `"grace":`)
	})
}

func TestApplyRemovesNothingThatItHasNotNamed(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		apply := func(file string) string {
			response := s.ask(http.MethodPut, "/api/v1/config", bearer(keys.OwnerToken), []byte(file))
			if response.Code != http.StatusOK {
				t.Fatalf("status %d: %s", response.Code, response.Body)
			}
			return response.Body.String()
		}
		first := apply(`{fleets: {applied: {targets: [a.test]}}, alerts: [{webhook: "http://127.0.0.1:9000/applied"}]}`)
		if strings.Contains(first, `"remove"`) || strings.Count(first, `"adopted":true`) != 2 {
			t.Errorf("the first apply made %s", first)
		}
		if second := apply(`fleets: {new: {targets: [a.test]}}`); strings.Count(second, `"remove"`) != 2 {
			t.Errorf("the second apply made %s", second)
		}
	})
}
