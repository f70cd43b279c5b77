package alert

import (
	"testing"

	"ajar/config"
)

func TestEveryChannelOfTheFileCanBeSentTo(t *testing.T) {
	for _, c := range config.Channels {
		if channels[c.Name] == nil {
			t.Errorf("nothing sends to %s", c.Name)
		}
	}
	if len(channels) != len(config.Channels) {
		t.Errorf("there are %d senders for %d channels", len(channels), len(config.Channels))
	}
}
