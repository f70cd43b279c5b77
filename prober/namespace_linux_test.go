package prober_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"ajar/test/pgtest"
)

// machine is a test's own network, mounts and processes. It has no route out, and all of it ends with the test.
type machine struct {
	t   *testing.T
	dir string
}

// onOwnMachine runs the calling test again in new namespaces, and returns nil once that run has ended.
func onOwnMachine(t *testing.T, programs ...string) *machine {
	const inside = "AJAR_TEST_IN_NAMESPACE"
	if os.Getenv(inside) != "" {
		m := &machine{t: t, dir: t.TempDir()}
		m.mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE)
		m.mount("proc", "/proc", "proc", 0)
		return m
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			pgtest.Missing(t, program+" is not installed")
		}
	}
	t.Parallel()
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=5m", "-test.v")
	cmd.Env = append(os.Environ(), inside+"=true")
	cmd.Stdout = &output
	cmd.Stderr = &output
	// As root, servers would want to change to users of their own, which the namespace lacks.
	const user = 1000
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW, unix.CAP_SETPCAP,
		},
	}
	if err := cmd.Start(); err != nil {
		pgtest.Missing(t, "this user may not make namespaces: "+err.Error())
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &output)
	}
	return nil
}

func (m *machine) mount(source, target, kind string, flags uintptr) {
	m.t.Helper()
	if err := unix.Mount(source, target, kind, flags, ""); err != nil {
		m.t.Fatalf("mounting %s: %v", target, err)
	}
}

// write makes a file and its folder, and returns its path. A relative one is in the test's folder.
func (m *machine) write(path, text string) string {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.dir, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m *machine) read(name string) string {
	m.t.Helper()
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	if err != nil {
		m.t.Fatal(err)
	}
	return string(text)
}

// run waits for a program, and returns what it printed.
func (m *machine) run(program string, args ...string) string {
	m.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = m.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

// start runs a server until stop is called, or the test ends. What it says goes to the test's log.
func (m *machine) start(program string, args ...string) (stop func()) {
	m.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = m.dir
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	m.t.Cleanup(stop)
	return stop
}
