package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"ajar/test/rig"
)

// writeImported has the fleet web down for an hour, two days ago.
func writeImported(t *testing.T, s site) {
	at := func(hours time.Duration) string { return time.Now().Add(-hours * time.Hour).Format(time.RFC3339) }
	rig.Check(t, os.MkdirAll(s.Path("fleets"), 0o700))
	s.Write("fleets/ajar.yaml", s.file+"imported: [old.json]\n")
	s.Write("fleets/old.json", fmt.Sprintf(`{"from": "Gatus",
		"history": [{"fleet": "web", "spans": [{"start": %q, "end": %q, "state": "down"}]}],
		"incidents": [{"id": "1", "title": "The old outage", "impact": "major", "start": %[1]q, "end": %[2]q}]}`,
		at(49), at(48)))
}

func TestServeStoresWhatWasImportedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	writeImported(t, s)
	server := s.Serve("-f", "fleets")
	server.AwaitOutput("imported the history of 1 service and 1 incident")
	server.AwaitText("/status.json", `"imported_seconds":36`)

	rig.Check(t, os.Remove(s.Path("fleets/old.json")))
	wantExit(t, s.Run("validate", "-f", "fleets"), 0, "not checked: fleets/old.json")
	server.Restart()
	server.AwaitOutput("take it out of `imported`")
	server.AwaitText("/status.json", `"imported_seconds":36`)

	s.Write("fleets/old.json", `{"from": "Gatus", "history": [{"spans": []}]}`)
	wantExit(t, s.Run("validate", "-f", "fleets"), 3, "fleets/old.json: history[0] must name either")
}

func TestApplySendsWhatWasImported(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	writeImported(t, s)
	operator := rig.NewMachine(t)
	server := operator.Serve("--allow-net", "127.0.0.1/32")
	operator.Must("org", "add", "shop", "--owner", "ann@example.org")
	operator.Must("org", "quota", "shop", "--interval", "1s")
	token := operator.Must("token", "add", "shop")
	apply := []string{"apply", "-f", "fleets/ajar.yaml", "--server", server.URL, "--token", token}
	const contents = "the history of 1 service and 1 incident"
	wantExit(t, s.Run(append(apply, "--dry-run")...), 0, "It would also import what is new of "+contents)
	wantExit(t, s.Run(apply...), 0, "Imported "+contents+" from Gatus.")
	wantNoText(t, s.Run(apply...).Stderr, "Imported")

	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/yaml"}}
	incidents := rig.Fetch(http.MethodGet, server.URL+"/api/v1/incidents", header, "")
	wantStatus(t, incidents, http.StatusOK, "The old outage")
	sent := rig.Fetch(http.MethodPut, server.URL+"/api/v1/config", header, s.file+"imported: [old.json]\n")
	wantStatus(t, sent, http.StatusUnprocessableEntity, "no file can be read from here")
}

func TestAStatuspageIsPublicOnlyByChoice(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t)
	m.Write("summary.json", `{"page": {"id": "p", "name": "Inside"}, "components": [{"id": "c", "name": "Payroll"}],
		"incidents": [{"id": "i", "name": "Payroll is late", "created_at": "2026-03-04T12:00:00Z"}]}`)
	wantExit(t, m.Run("init", "--from-statuspage", "summary.json"), 0, "the page is private", "--public")
	server := m.Serve("-f", "ajar.yaml")
	server.AwaitOutput("imported 1 incident and 1 further page")
	for _, path := range []string{"/", "/incidents", "/feed.atom", "/status.json", "/s/private/"} {
		wantNoText(t, server.Get(path).Body, "Payroll", "Inside")
	}
	m.Must("org", "add", "shop")
	apply := m.Run("apply", "--server", server.URL, "--token", m.Must("token", "add", "shop"))
	wantExit(t, apply, 0, "Imported 1 incident and 1 further page")

	m.Must("init", "--from-statuspage", "summary.json", "--public", "-f", "public.yaml")
	server.Kill()
	m.Serve("-f", "public.yaml").AwaitText("/", "Payroll is late")
}
