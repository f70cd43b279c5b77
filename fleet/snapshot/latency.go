package snapshot

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"ajar/fleet"
)

// LatencyStep is the time that one point of a latency series covers.
const LatencyStep = 15 * time.Minute

// LatencySums add up each round's median door over one step.
type LatencySums struct {
	Start   fleet.Instant `cbor:"1,keyasint"`
	Regions []LatencySum  `cbor:"3,keyasint"`
}

// NewLatencySums returns the empty sums of the step that holds an instant.
func NewLatencySums(at fleet.Instant) LatencySums {
	return LatencySums{Start: at - at%fleet.Instant(LatencyStep.Milliseconds())}
}

// LatencySum is one region's part of the LatencySums.
type LatencySum struct {
	Region string        `cbor:"1,keyasint"`
	Sum    time.Duration `cbor:"2,keyasint"`
	Rounds int           `cbor:"3,keyasint"`
}

// Latencies hold a day's series for each region that has one, by name.
type Latencies []Latency

// Latency is how long the open doors took from one region.
type Latency struct {
	Region string
	Points LatencyPoints
}

// LatencyPoints are oldest first. A step with no open door has none.
type LatencyPoints []LatencyPoint

// LatencyPoint is the mean, over the rounds of one step, of each round's median door.
type LatencyPoint struct {
	Start fleet.Instant
	Mean  time.Duration
}

// With returns new series that end with those steps, oldest first, and have nothing a day older than the last.
func (l Latencies) With(steps ...LatencySums) Latencies {
	if len(steps) == 0 {
		return l
	}
	added := map[string]LatencyPoints{}
	for _, step := range steps {
		for _, sum := range step.Regions {
			point := LatencyPoint{Start: step.Start, Mean: sum.Sum / time.Duration(sum.Rounds)}
			added[sum.Region] = append(added[sum.Region], point)
		}
	}
	for _, series := range l {
		// Any later ones were made under a clock that has since been set back.
		added[series.Region] = slices.Concat(series.Points.before(steps[0].Start), added[series.Region])
	}
	next := make(Latencies, 0, len(added))
	for region, points := range added {
		next = append(next, Latency{Region: region, Points: points})
	}
	slices.SortFunc(next, func(a, b Latency) int { return cmp.Compare(a.Region, b.Region) })
	return next.dayUpTo(steps[len(steps)-1].Start)
}

func (l Latencies) dayUpTo(end fleet.Instant) (kept Latencies) {
	for _, series := range l {
		series.Points = series.Points[len(series.Points.before(end.Add(-fleet.Day)+1)):]
		if len(series.Points) > 0 {
			kept = append(kept, series)
		}
	}
	return kept
}

func (p LatencyPoints) before(end fleet.Instant) LatencyPoints {
	count, _ := slices.BinarySearchFunc(p, end, func(point LatencyPoint, end fleet.Instant) int {
		return cmp.Compare(point.Start, end)
	})
	return p[:count]
}

// DayOfLatency returns the series for the day up to Until, with the step that is still being added to.
func (f *FleetStatus) DayOfLatency() Latencies {
	if f.LatencySums.Start == 0 {
		return f.Latency
	}
	return f.Latency.With(f.LatencySums).dayUpTo(f.Until)
}

// MarshalCBOR packs the points as varints, since an aggregator reads millions of them when it starts.
func (p LatencyPoints) MarshalCBOR() ([]byte, error) {
	packed := make([]byte, 0, 8*len(p))
	var last fleet.Instant
	for _, point := range p {
		packed = binary.AppendVarint(packed, int64(point.Start-last))
		packed = binary.AppendVarint(packed, int64(point.Mean))
		last = point.Start
	}
	return cbor.Marshal(packed)
}

// UnmarshalCBOR also reads the plain array that a saved snapshot of format 1 has.
func (p *LatencyPoints) UnmarshalCBOR(data []byte) error {
	const byteString = 2
	if majorType := data[0] >> 5; majorType != byteString {
		return cbor.Unmarshal(data, (*[]LatencyPoint)(p))
	}
	var packed []byte
	if err := cbor.Unmarshal(data, &packed); err != nil {
		return err
	}
	*p = make(LatencyPoints, 0, fleet.Day/LatencyStep)
	var start fleet.Instant
	for len(packed) > 0 {
		gap, gapSize := binary.Varint(packed)
		mean, meanSize := binary.Varint(packed[max(gapSize, 0):])
		if gapSize <= 0 || meanSize <= 0 {
			return errors.New("a latency series is cut off")
		}
		start += fleet.Instant(gap)
		*p = append(*p, LatencyPoint{Start: start, Mean: time.Duration(mean)})
		packed = packed[gapSize+meanSize:]
	}
	return nil
}
