package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"ajar/cmd/ajar/serve"
	"ajar/test/rig"
)

// runGatus starts Gatus on loopback. It logs only errors, which saves it a line for each result.
func (r *run) runGatus(config string, env ...string) peer {
	address := rig.FreeAddress(r)
	config += fmt.Sprintf("web: {address: 127.0.0.1, port: %s}\n", strings.TrimPrefix(address, "127.0.0.1:"))
	env = append(env, "GATUS_LOG_LEVEL=ERROR", "GATUS_CONFIG_PATH="+r.write("gatus.yaml", config))
	return peer{r, r.spawn(env, r.Gatus), "http://" + address}.await("/health")
}

const gatusEndpoints = 100

// startGatus starts Gatus with endpoints whose results are pushed to it.
func (r *run) startGatus(storage serve.Storage) peer {
	config := fmt.Sprintf("storage: {type: sqlite, path: %q}\n", filepath.Join(r.TempDir(), "gatus.db"))
	if storage.DatabaseURL != "" {
		config = fmt.Sprintf("storage: {type: postgres, path: %q}\n", storage.DatabaseURL)
	}
	// It will not start without an endpoint of its own.
	config += "endpoints: [{name: none, enabled: false, " +
		"url: 'http://127.0.0.1/', conditions: ['[STATUS] == 200']}]\n" +
		"external-endpoints:\n"
	for i := range gatusEndpoints {
		config += fmt.Sprintf("  - {group: g, name: e%d, token: bench}\n", i)
	}
	return r.runGatus(config)
}

const gatusPush = "/api/v1/endpoints/g_e%d/external?success=true&duration=80ms"

// pushScript makes wrk push results to each endpoint in turn.
func (p peer) pushScript() string {
	return p.write("push.lua", fmt.Sprintf(`n = 0
function request()
  n = n + 1
  return wrk.format("POST", string.format(%q, n %% %d), {Authorization = "Bearer bench"}, "")
end`, gatusPush, gatusEndpoints))
}

// push stores one result for each endpoint.
func (p peer) push() {
	for i := range gatusEndpoints {
		response := rig.Fetch(http.MethodPost, p.url+fmt.Sprintf(gatusPush, i),
			http.Header{"Authorization": {"Bearer bench"}}, "")
		if response.Status != http.StatusOK {
			p.Fatalf("Gatus answered %d %s", response.Status, response.Body)
		}
	}
}
