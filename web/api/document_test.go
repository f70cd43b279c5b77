package api_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ajar/test/pgtest"
)

func TestRedoclyFindsNoFaultInTheDocument(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("redocly"); err != nil {
		pgtest.Missing(t, "redocly is not installed")
	}
	path := filepath.Join(t.TempDir(), "openapi.json")
	served := caller{rig: newRig(t)}.expect(200, "GET /openapi.json", "")
	if err := os.WriteFile(path, []byte(served.body), 0o600); err != nil {
		t.Fatal(err)
	}
	lint := exec.CommandContext(t.Context(), "redocly", "lint",
		"--config=testdata/redocly.yaml", "--format=stylish", path)
	// Without these, it would call its makers.
	lint.Env = append(os.Environ(), "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true")
	if said, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}
