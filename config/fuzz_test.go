package config_test

import (
	"encoding/json"
	"testing"
	"time"

	"ajar/config"
	"ajar/fleet"
)

func FuzzParse(f *testing.F) {
	f.Add(everything(f))
	for _, m := range mistakes {
		f.Add(m.file)
	}
	f.Fuzz(func(t *testing.T, text string) {
		options := config.Options{
			LookupEnv: operator.LookupEnv,
			ReadFile:  func(string) ([]byte, error) { return []byte("<svg/>"), nil },
		}
		cfg, err := config.Parse("x", []byte(text), options)
		if err != nil {
			if err.Error() == "" {
				t.Error("the error says nothing")
			}
			return
		}
		checkUsable(t, cfg.Fleets)
		checkRoundTrip(t, cfg)
	})
}

func FuzzFromTargets(f *testing.F) {
	for _, seed := range []string{
		"example.com", "mx:a.example", "dns:_a.example?type=txt", "[::1]:8443/a?b", "tcp://a:1", "http://a:b@c/",
		"a#\xed",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if fleets, err := config.FromTargets([]string{text}); err == nil {
			checkUsable(t, fleets)
			parse(t, "fleets:\n  '"+fleets[0].Name+"': {targets: a.example}")
		}
	})
}

// checkUsable holds accepted fleets to what the rest of Ajar assumes of them.
func checkUsable(t *testing.T, fleets []*fleet.Fleet) {
	for _, f := range fleets {
		if f.Timer != nil {
			continue
		}
		endpoints, err := f.Endpoints()
		if err != nil || len(endpoints) == 0 {
			t.Fatalf("%+v has no endpoints: %v", f, err)
		}
		if f.Interval < time.Second || f.Timeout <= 0 || f.Timeout >= f.Interval ||
			min(f.Need, f.DownAfter, f.UpAfter) < 1 || f.Title == "" {
			t.Errorf("%+v lacks a default", f)
		}
		for _, e := range endpoints {
			if len(e.ID) >= 2048 {
				t.Errorf("an ID has %d bytes", len(e.ID))
			}
		}
		var stored fleet.Fleet
		data, err := json.Marshal(f)
		if err != nil || json.Unmarshal(data, &stored) != nil {
			t.Fatalf("%+v cannot be stored: %v", f, err)
		}
		same(t, &stored, f)
	}
}
