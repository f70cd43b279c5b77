package rig

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Main is the TestMain of a package that uses the rig.
func Main(m *testing.M) {
	// These tests wait for rounds far more than they compute, but too many at once starve each other's probers.
	// The command line still wins.
	_ = flag.Set("test.parallel", "16")
	defer goOffline()()
	m.Run()
	RemoveBinary()
}

// Binary is the path of the program: the one in AJAR_TEST_BINARY, or else one built on first use.
func Binary(t T) string {
	t.Helper()
	if given := os.Getenv("AJAR_TEST_BINARY"); given != "" {
		return given
	}
	path, err := build()
	Check(t, err)
	return path
}

// RemoveBinary deletes what Binary built.
func RemoveBinary() { _ = os.RemoveAll(buildDir) }

var buildDir string

var build = sync.OnceValues(func() (path string, err error) {
	// The Terraform provider's tests run in a module of their own.
	listed, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "ajar").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	module := strings.TrimSpace(string(listed))
	if err := noteSources(module); err != nil {
		return "", err
	}
	buildDir, err = os.MkdirTemp("", "ajar-binary-")
	if err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "build", "-C", module, "-buildvcs=false", "-ldflags=-s -w",
		"-o", buildDir, "ajar/cmd/ajar").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ajar: %w: %s", err, output)
	}
	return exec.LookPath(filepath.Join(buildDir, "ajar"))
})

// noteSources reads the module's folders. `go test` sees that, and so does not reuse a
// cached result after a change to code that only the binary imports.
func noteSources(module string) error {
	return filepath.WalkDir(module, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
}
