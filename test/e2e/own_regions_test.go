package e2e_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ajar/client"
	"ajar/test/rig"
)

// contentsOf joins every file under a folder. One that its prober replaces meanwhile is passed over.
func contentsOf(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all.Write(data)
		return nil
	})
	return all.String()
}

func TestAnOrganisationProbesItsPrivateServiceFromItsOwnRegion(t *testing.T) {
	t.Parallel()
	operator := rig.NewMachine(t)
	server := operator.Serve()
	tenant := func(slug string) func(method, path, body string) rig.Response {
		operator.Must("org", "add", slug, "--owner", slug+"@example.org")
		operator.Must("org", "quota", slug, "--interval", "1s")
		token := operator.Must("token", "add", slug, "--owner")
		header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		return func(method, path, body string) rig.Response {
			return rig.Fetch(method, server.URL+client.Root+path, header, body)
		}
	}
	shop := tenant("shop")
	rival := tenant("rival")
	target := rig.NewTarget(t)
	spec := func(secret string) string {
		return `{regions: [office], interval: 1s, targets: {url: "` + target.URL + `", headers: {X-Key: ` +
			secret + `}}}`
	}
	wantStatus(t, shop(http.MethodPut, "/fleets/db", spec("shops-key")), http.StatusUnprocessableEntity, "no region")
	wantStatus(t, shop(http.MethodPost, "/regions", `{"name": "all", "shared": true}`), http.StatusForbidden)

	var made client.MadeRegion
	rig.Check(t, json.Unmarshal([]byte(shop(http.MethodPost, "/regions", `{"name": "office"}`).Body), &made))
	wantText(t, made.Command, made.Token, "ajar-probe --aggregator")
	wantStatus(t, rival(http.MethodPost, "/regions", `{"name": "office"}`), http.StatusCreated)
	wantStatus(t, rival(http.MethodPut, "/fleets/db", spec("rivals-key")), http.StatusCreated)
	wantStatus(t, shop(http.MethodPut, "/fleets/db", spec("shops-key")), http.StatusCreated)

	office := rig.NewMachine(t)
	prober := office.Probe(made.Token, server.URL)
	rig.Await(t, "the fleet to be up", func() bool {
		return strings.Contains(shop(http.MethodGet, "/fleets", "").Body, `"state":"up"`)
	})
	rig.Await(t, "the fleet on the prober's disk", func() bool {
		return strings.Contains(contentsOf(office.Dir), "shops-key")
	})
	wantNoText(t, contentsOf(office.Dir), "rivals-key")
	wantStatus(t, rival(http.MethodGet, "/fleets", ""), http.StatusOK, `"state":"unknown"`)
	wantStatus(t, rival(http.MethodGet, "/regions", ""), http.StatusOK, `"name":"office","state":"not started"`)

	wantStatus(t, shop(http.MethodDelete, "/regions/local", ""), http.StatusNotFound)
	wantStatus(t, shop(http.MethodDelete, "/regions/office", ""), http.StatusNoContent)
	prober.AwaitOutput("has forgotten its fleets")
	rig.Await(t, "the prober to erase the fleet", func() bool {
		return !strings.Contains(contentsOf(office.Dir), "shops-key")
	})
	rig.Await(t, "the fleet to be unknown", func() bool {
		return strings.Contains(shop(http.MethodGet, "/fleets", "").Body, `"state":"unknown"`)
	})
	probed := target.Requests()
	// An edit to something else goes through, although its region is gone.
	wantStatus(t, shop(http.MethodPut, "/fleets/db", spec("(hidden)")), http.StatusOK)
	time.Sleep(2 * time.Second)
	if target.Requests() != probed {
		t.Error("a revoked prober went on probing")
	}
}

func TestTheBuiltInRegionStaysRevoked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := s.Serve()
	server.AwaitState("web", "up")
	s.Must("region", "revoke", "local")
	server.AwaitOutput("has forgotten its fleets")
	server.Kill()
	server.Restart()
	server.AwaitState("web", "unknown")
	awaitListed(t, s.Machine, "region list", "local", "revoked")

	s.Must("region", "add", "local")
	server.AwaitState("web", "up")
	s.Must("region", "add", "lab", "--named")
	awaitListed(t, s.Machine, "region list", "lab", "named")
	awaitListed(t, s.Machine, "region list", "local", "live", "shared")
}
