package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"ajar/test/rig"
)

// spawn runs a program until the case ends, with its output in a file, and returns its process id.
func (r *run) spawn(env []string, program string, args ...string) int {
	log, err := os.Create(filepath.Join(r.TempDir(), "log"))
	r.check(err)
	defer log.Close()
	command := exec.Command(program, args...)
	command.Env = env
	command.Stdout = log
	command.Stderr = log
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
	rig.Await(p, p.url+path, func() bool {
		return rig.Fetch(http.MethodGet, p.url+path, nil, "").Status == http.StatusOK
	})
	return p
}

// runNginx starts nginx with those lines in its http block.
func (r *run) runNginx(lines string) int {
	dir := r.TempDir()
	config := "daemon off; worker_processes auto; worker_rlimit_nofile 16384; pid nginx.pid; " +
		"events { worker_connections 8192; }\nhttp { access_log off;\n"
	if os.Geteuid() == 0 {
		config = "user root; " + config // or its workers could not read our folders
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + dir + ";\n"
	}
	return r.spawn(nil, r.Nginx, "-p", dir, "-e", "stderr", "-c", r.write("nginx.conf", config+lines+"}"))
}
