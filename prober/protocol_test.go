package prober

import (
	"testing"

	"ajar/fleet"
)

func TestEveryProtocolHasOneTest(t *testing.T) {
	for _, info := range fleet.Protocols {
		if p := protocols[info.Name]; (p.test == nil) == (p.testAnswer == nil) {
			t.Errorf("%s needs either test or testAnswer in the prober's table of protocols", info.Name)
		}
	}
	for name := range protocols {
		if name.Info().Name != name {
			t.Errorf("%s is missing from fleet.Protocols, so no target can have it", name)
		}
	}
}
