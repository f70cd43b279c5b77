package explain

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
)

// aliased has one open door for each provider, which all rely on the same other zones.
func aliased(providers []string, zones ...fleet.RequiredZone) *fleet.Findings {
	findings := &fleet.Findings{}
	for _, provider := range providers {
		door := fleet.Door{
			Endpoint: "e",
			Host:     "www",
			Name:     "www.shop.com",
			Protocol: fleet.HTTP,
			Provider: provider,
			Family:   fleet.IPv4,
		}
		findings.Doors = append(findings.Doors, fleet.DoorResult{Door: door, State: fleet.Open, RequiredZones: zones})
	}
	return findings
}

func on(providers ...string) fleet.RequiredZone {
	return fleet.RequiredZone{Domain: "cdn.net", Providers: providers}
}

// providerCuts lists the smallest sets of providers that would take the fleet down, as in "a, b+c".
func providerCuts(a Analysis) string {
	var cuts []Cut
	for _, point := range a.SinglePoints {
		cuts = append(cuts, Cut{point.Failure})
	}
	var found []string
	for _, cut := range slices.Concat(cuts, a.Cuts) {
		var names []string
		for _, failure := range cut {
			names = append(names, failure.Name)
		}
		if cut[0].Kind == Provider {
			found = append(found, strings.Join(names, "+"))
		}
	}
	return strings.Join(found, ", ")
}

func TestOtherZonesCount(t *testing.T) {
	both := []string{"a", "b"}
	for _, test := range []struct {
		name     string
		named    []fleet.Provider
		findings *fleet.Findings
		want     string
	}{
		{"an alias into a zone on one of the two", nil, aliased(both, on("a")), "a"},
		{"an alias into a zone on a third", nil, aliased(both, on("c")), "c, a+b"},
		{"an alias into a zone on the same two", nil, aliased(both, on("a", "b")), "a+b"},
		{"a chain of zones on two each", nil, aliased(both, on("b", "c"), on("d", "e")), "a+b, b+c, d+e"},
		{"one operator by two of its domains", nil, aliased([]string{"acme.com", "acme.net"}), "acme.com"},
		{"unless the fleet tells them apart", []fleet.Provider{{Name: "acme.net"}},
			aliased([]string{"acme.com", "acme.net"}), "acme.com+acme.net"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fleet.Fleet{Need: 1, Providers: test.named}
			if got := providerCuts(Analyse(f, judged(f, test.findings))); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestAnOlderProberHidesNoZone(t *testing.T) {
	f := &fleet.Fleet{Need: 1}
	both := []string{"a", "b"}
	v := fleet.Judge(f, []fleet.Report{
		{Region: "a-old", Findings: aliased(both)}, {Region: "b-new", Findings: aliased(both, on("a"))},
	})
	got := sentences(Analyse(f, v))
	if !strings.Contains(got, "relies on DNS provider a.") || !strings.Contains(got, "relies on domain cdn.net.") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMostRegionsDecideWhichProvidersOfAZoneAreDark(t *testing.T) {
	f := &fleet.Fleet{Need: 1}
	whole := aliased([]string{"a"}, on("x", "y"))
	half := aliased([]string{"a"}, on("x"))
	for _, test := range []struct {
		regions []*fleet.Findings
		want    string
	}{
		{[]*fleet.Findings{half, whole, whole}, "a, x+y"},
		{[]*fleet.Findings{whole, half, half}, "a, x"},
		{[]*fleet.Findings{whole, half}, "a, x"},
	} {
		var reports []fleet.Report
		for i, findings := range test.regions {
			reports = append(reports, fleet.Report{Region: fmt.Sprint(i), Findings: findings})
		}
		if got := providerCuts(Analyse(f, fleet.Judge(f, reports))); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestManyZonesGiveABoundedAnswerThatKeepsTheSinglePoints(t *testing.T) {
	var zones []fleet.RequiredZone
	for i := range fleet.MaxRequiredZones - 1 {
		zones = append(zones, on(fmt.Sprint("x", i), fmt.Sprint("y", i), fmt.Sprint("z", i)))
	}
	f := &fleet.Fleet{Need: 1}
	v := judged(f, aliased([]string{"a", "b"}, append(zones, on("last"))...))
	if ways := len(newModel(f, v, "", 1).ways); ways > 2*maxLookups {
		t.Errorf("two doors are %d ways", ways)
	}
	if got := providerCuts(Analyse(f, v)); !strings.HasPrefix(got, "last, a+b") {
		t.Errorf("got %s", got)
	}
}
