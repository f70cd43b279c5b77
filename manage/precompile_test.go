package manage

import (
	"testing"

	"ajar/config"
	"ajar/store"
)

func TestAKeptSecretThatIsReplacedMeanwhileDoesNotComeBack(t *testing.T) {
	storedWith := func(body config.Secret, revision int64) []store.FleetRecord {
		spec := config.Spec{Targets: []config.TargetSpec{{URL: "a.test", Body: body}}}
		d, err := config.Compile("web", config.Value(spec), config.Org{})
		if err != nil {
			t.Fatal(err)
		}
		record := store.FleetRecord{Spec: string(config.RevealJSON(d.Spec))}
		record.Fleet = d.Fleet
		record.Number = revision
		return []store.FleetRecord{record}
	}
	runs := 0
	edit := config.Text[config.Spec]([]byte("{title: Web, targets: {url: a.test, body: (hidden)}}"))
	compiled, err := precompile(storedWith("old", 1), func(stored findStored) (config.Definition, error) {
		runs++
		return config.Compile("web", edit, config.Org{Stored: stored})
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := compiled.refresh(storedWith("old", 1)); err != nil || runs != 1 {
		t.Errorf("with nothing changed, it compiled %d times: %v", runs, err)
	}
	if err := compiled.refresh(storedWith("new", 2)); err != nil || compiled.result.Fleet.Targets[0].Body != "new" {
		t.Errorf("got %+v, %v", compiled.result.Fleet, err)
	}
	if err := compiled.refresh(nil); err == nil {
		t.Error("a removed fleet's secret was kept")
	}
}
