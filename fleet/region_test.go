package fleet

import (
	"slices"
	"strings"
	"testing"
)

func TestWhoProbesAFleet(t *testing.T) {
	const shop, rival = 2, 3
	regions := []Region{
		{Name: "aws"}, {Name: "gcp"}, {Name: "office", Org: shop}, {Name: "theirs", Org: rival},
		{Name: "mixed", Features: []Features{"https://", AllFeatures}},
		{Name: "old", Features: []Features{"https:// targets targets.url"}},
	}
	for chosen, want := range map[string]string{
		"":           "aws gcp mixed",
		"gcp":        "gcp",
		"aws office": "aws office",
		"theirs":     "",
		"old":        "",
		"nowhere":    "",
	} {
		f := &Fleet{Regions: strings.Fields(chosen), Targets: []Target{{URL: "https://a.test/", Contains: "ok"}}}
		var got []string
		for _, region := range regions {
			if (Revision{Org: shop, Fleet: f}).ProbedFrom(region) {
				got = append(got, region.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("a fleet that chooses %q is probed from %q, want %q", chosen, got, want)
		}
	}
}

func TestAProberLacksWhatItDidNotSayItHas(t *testing.T) {
	f := &Fleet{Name: "a", Title: "A", SLO: 99, Regions: []string{"aws"}, Interval: 1, Targets: []Target{
		{URL: "mx:a.test"},
		{URL: "https://a.test/", Status: Statuses{{From: 200}}},
		{URL: "gopher://a.test/"},
	}}
	for have, want := range map[Features][]string{
		"": {"gopher://"},
		"https:// gopher:// targets targets.url targets.status": {"mx:", "targets.status.from", "interval"},
		AllFeatures + " gopher://":                              nil,
	} {
		if got := have.Lacking(f); !slices.Equal(got, want) {
			t.Errorf("with %q it lacks %q, want %q", have, got, want)
		}
	}
}

// A fleet that the first release could probe must keep going to its probers.
func TestNoFeatureOfTheFirstReleaseHasBeenRenamed(t *testing.T) {
	if !AllFeatures.Cover("") || Features("https://").Cover("") {
		t.Errorf("this program has %q, and the first release %q", AllFeatures, firstFeatures)
	}
}
