package config_test

import (
	"slices"
	"strings"
	"testing"

	"ajar/config"
	"ajar/fleet"
)

func fromTargets(t *testing.T, targets ...string) []*fleet.Fleet {
	t.Helper()
	fleets, err := config.FromTargets(targets)
	if err != nil {
		t.Fatal(err)
	}
	return fleets
}

func TestAnArgumentGetsTheFilesDefaults(t *testing.T) {
	same(t, fromTargets(t, "example.com"), []*fleet.Fleet{
		plainFleet("example.com", plainTarget("https://example.com/")),
	})
}

func TestArgumentsHaveStablePublicNames(t *testing.T) {
	targets := []string{"example.com", "http://example.com", "example.com:8443", "mx:example.com", "tls://example.com",
		"example.com/private", "example.com/?private", "https://a:private@b.example", "192.0.2.1", "192.0.2.2",
		"tcp://[2001:db8::1]:22", "bücher.example", strings.Repeat("abcdefghi.", 24) + "example"}
	var names []string
	for i, f := range fromTargets(t, targets...) {
		same(t, fromTargets(t, targets[i])[0].Name, f.Name)
		parse(t, "fleets:\n  "+f.Name+": {targets: a.example}")
		for _, hidden := range []string{"private", "192", "db8"} {
			if strings.Contains(f.Name+f.Title, hidden) {
				t.Errorf("%q and %q reveal %s", f.Name, f.Title, targets[i])
			}
		}
		names = append(names, f.Name)
	}
	same(t, names[:4], []string{"example.com", "example.com-http", "example.com-8443", "example.com-mx"})
	slices.Sort(names)
	same(t, len(slices.Compact(names)), len(targets))
}

func TestARepeatedArgumentIsNumbered(t *testing.T) {
	second := fromTargets(t, "example.com", "https://EXAMPLE.com/")[1]
	same(t, []string{second.Name, second.Title}, []string{"example.com-2", "example.com (2)"})
}

func TestABadArgumentIsNamedByPlace(t *testing.T) {
	_, err := config.FromTargets([]string{"example.com", "tcp://example.com", ""})
	if err == nil || !strings.HasPrefix(err.Error(), "target 2: it needs a port") ||
		!strings.Contains(err.Error(), "\ntarget 3: it is empty") {
		t.Error(err)
	}
}

func TestAFileIsNotTakenForATarget(t *testing.T) {
	for _, path := range []string{
		"ajar.yaml", "prod.eu.YML", "./ajar.yaml", "../a.json", "/etc/ajar/ajar.yaml", "conf/ajar.yaml",
		`C:\ajar\ajar.yaml`,
	} {
		if _, err := config.FromTargets([]string{path}); err == nil || !strings.HasSuffix(err.Error(), "-f "+path) {
			t.Errorf("%s: %v", path, err)
		}
	}
	fromTargets(t, "example.com/health.json", "localhost:3000/a.yaml", "https://intranet/a.json", "yaml.org")
}
