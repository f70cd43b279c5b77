package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ajar/internal/e2e/rig"
	"ajar/internal/serve"
)

// spawn runs a program until the case ends, with its output in a file, and returns its process id.
func (r *run) spawn(env []string, program string, args ...string) int {
	log, err := os.Create(filepath.Join(r.TempDir(), "log"))
	r.check(err)
	defer log.Close()
	command := exec.Command(program, args...)
	command.Env, command.Stdout, command.Stderr = env, log, log
	r.check(command.Start())
	r.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM) // it may have ended already
		defer time.AfterFunc(5*time.Second, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
		if output, _ := os.ReadFile(log.Name()); r.Failed() {
			r.Logf("%s said:\n%s", program, output[max(0, len(output)-2000):])
		}
	})
	return command.Process.Pid
}

// write makes a file in a new folder, and returns its path.
func (r *run) write(name, text string) string {
	path := filepath.Join(r.TempDir(), name)
	r.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// peer is another program's server.
type peer struct {
	*run
	pid int
	url string
}

func (p peer) await(path string) peer {
	rig.Await(p, p.url+path, func() bool { return rig.Fetch(http.MethodGet, p.url+path, nil, "").Status == http.StatusOK })
	return p
}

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
	config += "endpoints: [{name: none, enabled: false, url: 'http://127.0.0.1/', conditions: ['[STATUS] == 200']}]\nexternal-endpoints:\n"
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
		response := rig.Fetch(http.MethodPost, p.url+fmt.Sprintf(gatusPush, i), http.Header{"Authorization": {"Bearer bench"}}, "")
		if response.Status != http.StatusOK {
			p.Fatalf("Gatus answered %d %s", response.Status, response.Body)
		}
	}
}

// runNginx starts nginx with those lines in its http block.
func (r *run) runNginx(lines string) int {
	dir := r.TempDir()
	config := "daemon off; worker_processes auto; worker_rlimit_nofile 16384; pid nginx.pid; events { worker_connections 8192; }\nhttp { access_log off;\n"
	if os.Geteuid() == 0 {
		config = "user root; " + config // or its workers could not read our folders
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + dir + ";\n"
	}
	return r.spawn(nil, r.Nginx, "-p", dir, "-e", "stderr", "-c", r.write("nginx.conf", config+lines+"}"))
}

// load is what a server made of wrk's requests.
type load struct{ rate, micros float64 }

func (l load) String() string { return fmt.Sprintf("%.0f/s, %.1f µs of CPU each", l.rate, l.micros) }

var wrkSummary = regexp.MustCompile(`(?s)(\d+) requests in.*Requests/sec:\s+([\d.]+)`)

func (r *run) loadLength() time.Duration { return r.length(8*time.Second, 2*time.Second) }

// wrk loads a server from one thread and 64 connections that accept gzip.
func (r *run) wrk(pid int, url string, args ...string) load {
	used := r.meter(pid)
	args = append(args, "-t1", "-c64", "--timeout", "10s", "-d", r.loadLength().String(), "-H", "Accept-Encoding: gzip", url)
	output, err := exec.Command(r.Wrk, args...).CombinedOutput()
	summary := wrkSummary.FindSubmatch(output)
	if err != nil || summary == nil || strings.Contains(string(output), "Non-2xx") {
		r.Fatalf("wrk: %v: %s", err, output)
	}
	requests, _ := strconv.Atoi(string(summary[1])) // the pattern allows only numbers
	rate, _ := strconv.ParseFloat(string(summary[2]), 64)
	return load{rate: rate, micros: microsEach(used(), requests)}
}
