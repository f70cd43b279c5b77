package timeline

import (
	"errors"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// packed is a timeline with each outcome written once, since a year has few distinct ones.
type packed struct {
	Outcomes [][]byte
	// Spans holds the start, the end and the outcome's index for each span in turn.
	Spans []int64
}

// MarshalCBOR implements cbor.Marshaler.
func (t Timeline) MarshalCBOR() ([]byte, error) {
	p := packed{Spans: make([]int64, 0, 3*len(t))}
	indexes := map[string]int{}
	for _, span := range t {
		index, known := indexes[span.Outcome.encoded]
		if !known {
			index = len(p.Outcomes)
			p.Outcomes = append(p.Outcomes, []byte(span.Outcome.encoded))
			indexes[span.Outcome.encoded] = index
		}
		p.Spans = append(p.Spans, int64(span.Start), int64(span.End), int64(index))
	}
	return cbor.Marshal(p)
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (t *Timeline) UnmarshalCBOR(data []byte) error {
	p, err := wire.UnmarshalLarge[packed](data)
	if err != nil {
		return err
	}
	outcomes := make([]*Outcome, len(p.Outcomes))
	for i, encoded := range p.Outcomes {
		outcomes[i], err = DecodeOutcome(string(encoded))
		if err != nil {
			return err
		}
	}
	*t = make(Timeline, 0, len(p.Spans)/3)
	for row := range slices.Chunk(p.Spans, 3) {
		if len(row) < 3 || uint64(row[2]) >= uint64(len(outcomes)) {
			return errors.New("a span has no outcome")
		}
		*t = append(*t, Span{Start: fleet.Instant(row[0]), End: fleet.Instant(row[1]), Outcome: outcomes[row[2]]})
	}
	return nil
}
