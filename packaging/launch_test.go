//go:build unix

package packaging

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ajar/test/pgtest"
)

// programs is the folder of the programs as built from this tree.
var programs string

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // most of their time is the wait for a drain
	dir, err := os.MkdirTemp("", "ajar-packaging-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	programs = dir
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "ajar/cmd/ajar", "ajar/cmd/ajar-probe")
	output, err := build.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("building: %v\n%s", err, output))
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// launch is how a unit or a container starts Ajar.
type launch struct {
	// program is ajar if it is empty, and args follow its name.
	program string
	args    []string
	env     map[string]string
	dir     string
}

func (l launch) with(args ...string) launch {
	l.args = args
	l.env = maps.Clone(l.env)
	return l
}

// set takes assignments written as NAME=VALUE.
func (l launch) set(assignments ...string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		l.env[name] = value
	}
}

// machine stands in for a host or container: its folders are under root, and its ports are free ones on loopback.
type machine struct {
	t     *testing.T
	root  string
	ports map[string]int
}

func newMachine(t *testing.T) *machine {
	return &machine{t: t, root: t.TempDir(), ports: map[string]int{}}
}

func (m *machine) port(inside string) int {
	if m.ports[inside] == 0 {
		var err error
		m.ports[inside], err = pgtest.FreePort()
		check(m.t, err)
	}
	return m.ports[inside]
}

func (m *machine) url(port string) string { return fmt.Sprintf("http://127.0.0.1:%d", m.port(port)) }

func (m *machine) command(ctx context.Context, l launch) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(programs, cmp.Or(l.program, "ajar")), l.args...)
	command.Dir = filepath.Join(m.root, l.dir)
	command.Stderr = m.t.Output()
	check(m.t, os.MkdirAll(command.Dir, 0o700))
	command.Env = []string{"AJAR_RESOLVER=127.0.0.1:1"} // tests never ask the Internet
	for name, value := range l.env {
		switch name {
		case "AJAR_DATA":
			value = filepath.Join(m.root, value)
		case "AJAR_LISTEN", "AJAR_TLS_LISTEN", "AJAR_METRICS_LISTEN":
			_, port, err := net.SplitHostPort(value)
			check(m.t, err)
			value = fmt.Sprintf("127.0.0.1:%d", m.port(port))
		}
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// run returns what a command printed.
func (m *machine) run(l launch) string {
	m.t.Helper()
	output, err := m.command(m.t.Context(), l).Output()
	check(m.t, err)
	return string(bytes.TrimSpace(output))
}

// start runs a service. Since Ajar passes over a variable that it does not know, it first looks for each in the help.
func (m *machine) start(l launch) *exec.Cmd {
	m.t.Helper()
	help := m.run(l.with(slices.Concat(l.args, []string{"--help"})...))
	for name := range l.env {
		if strings.HasPrefix(name, "AJAR_") && !strings.Contains(help, "($"+name+")") {
			m.t.Errorf("%s %q has no %s", cmp.Or(l.program, "ajar"), l.args, name)
		}
	}
	service := m.command(m.t.Context(), l)
	check(m.t, service.Start())
	m.t.Cleanup(func() { _ = service.Wait() })
	return service
}

func stop(t *testing.T, service *exec.Cmd, waitLimit string) {
	t.Helper()
	check(t, service.Process.Signal(syscall.SIGTERM))
	awaitExit(t, service, waitLimit)
}

// awaitExit expects a clean exit before the service's manager would kill it.
func awaitExit(t *testing.T, service *exec.Cmd, waitLimit string) {
	t.Helper()
	limit, err := time.ParseDuration(waitLimit)
	check(t, err)
	defer time.AfterFunc(limit, func() { _ = service.Process.Kill() }).Stop()
	check(t, service.Wait())
}

// await asks until the status line and body hold the text.
func await(t *testing.T, client *http.Client, url, text string) {
	t.Helper()
	var got string
	for deadline := time.Now().Add(90 * time.Second); !strings.Contains(got, text); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never gave %q, but %s", url, text, got)
		}
		response, err := client.Get(url)
		if err != nil {
			got = "an error: " + err.Error()
			continue
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		got = response.Status + "\n" + string(body)
	}
}
