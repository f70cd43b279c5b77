package importer_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"ajar/config"
	"ajar/config/importer"
)

func TestNoNameIsGivenTwice(t *testing.T) {
	names := importer.Names{}
	var got []string
	for _, wanted := range []string{"web-3", "Web", "web", "web", "web", "日本", "中国"} {
		got = append(got, names.Take(wanted))
	}
	if got := strings.Join(got, " "); got != "web-3 web web-2 web-4 web-5 service service-2" {
		t.Error(got)
	}
}

func TestAConversionStopsAtItsLimits(t *testing.T) {
	c := importer.New("Other")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := c.Err(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("once the time is up: %v", err)
	}
	c.File.Fleets = make(config.Map[config.Spec], 10_001)
	if err := c.Err(t.Context()); err == nil || !strings.Contains(err.Error(), "over 10000 checks") {
		t.Errorf("with too many fleets: %v", err)
	}
}
