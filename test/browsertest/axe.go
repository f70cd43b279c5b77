package browsertest

import (
	"os"
	"testing"
)

// Axe is the source of axe-core, the accessibility checker.
type Axe string

// LoadAxe reads axe.min.js from the file that AJAR_TEST_AXE names. `npm pack axe-core` fetches it.
func LoadAxe(t *testing.T) Axe {
	t.Helper()
	path := os.Getenv("AJAR_TEST_AXE")
	if path == "" {
		missing(t, "AJAR_TEST_AXE does not name axe.min.js; `npm pack axe-core` fetches it")
	}
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("reading axe-core: %v", err)
	}
	return Axe(source)
}

// Violations lists the serious and critical ones on the tab's page, with every fold open.
func (a Axe) Violations(tab *Tab) []string {
	tab.t.Helper()
	if !Eval[bool](tab, `"axe" in window`) {
		Eval[bool](tab, string(a)+";true")
	}
	return Eval[[]string](tab, `document.querySelectorAll("details").forEach((d) => (d.open = true));
		axe.run({resultTypes: ["violations"], preload: false}).then((result) => result.violations
			.filter((v) => ["serious", "critical"].includes(v.impact))
			.map((v) => v.id + " at " + v.nodes[0].target + ": " + v.nodes[0].failureSummary))`)
}
