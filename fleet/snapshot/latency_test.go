package snapshot

import (
	"reflect"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

const noon = fleet.Instant(1_798_891_200_000)

func sums(at fleet.Instant, region string, mean time.Duration) LatencySums {
	return LatencySums{Start: at, Regions: []LatencySum{{Region: region, Sum: 2 * mean, Rounds: 2}}}
}

func TestLatenciesWith(t *testing.T) {
	later := noon.Add(LatencyStep)
	start := Latencies{}.With(sums(noon, "gcp", 1), sums(later, "gcp", 2))
	for _, c := range []struct {
		name string
		step LatencySums
		want Latencies
	}{
		{"a new region goes by its name", sums(later.Add(LatencyStep), "aws", 3), Latencies{
			{"aws", LatencyPoints{{later.Add(LatencyStep), 3}}}, {"gcp", LatencyPoints{{noon, 1}, {later, 2}}},
		}},
		{"a point a day old goes", sums(noon.Add(fleet.Day), "gcp", 3), Latencies{
			{"gcp", LatencyPoints{{later, 2}, {noon.Add(fleet.Day), 3}}},
		}},
		{"a region with no point left goes", sums(later.Add(fleet.Day), "aws", 3), Latencies{
			{"aws", LatencyPoints{{later.Add(fleet.Day), 3}}},
		}},
		{"a clock that went back leaves nothing ahead", sums(noon, "gcp", 3), Latencies{
			{"gcp", LatencyPoints{{noon, 3}}},
		}},
	} {
		got := start.With(c.step)
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
		stored, err := wire.Unmarshal[Latencies](wire.Marshal(&got))
		if err != nil || !reflect.DeepEqual(*stored, got) {
			t.Errorf("%s: it came back as %v: %v", c.name, stored, err)
		}
	}
}

func TestLatencyPointsAreReadInBothForms(t *testing.T) {
	plain := []LatencyPoint{{noon, time.Second}}
	got, err := wire.Unmarshal[LatencyPoints](wire.Marshal(&plain))
	if err != nil || !reflect.DeepEqual(*got, LatencyPoints(plain)) {
		t.Errorf("a plain array gave %v: %v", got, err)
	}
	if _, err := wire.Unmarshal[LatencyPoints](wire.Marshal(&[]byte{2})); err == nil {
		t.Error("a point with no mean was read")
	}
}
