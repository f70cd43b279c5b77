package timeline

import (
	"errors"

	"github.com/fxamacker/cbor/v2"

	"ajar/fleet"
)

// packed is a timeline with each outcome written once, since a year has few distinct ones.
type packed struct {
	Outcomes [][]byte
	// Spans holds the start, the end and the outcome's place for each span in turn.
	Spans []int64
}

// MarshalCBOR implements cbor.Marshaler.
func (t Timeline) MarshalCBOR() ([]byte, error) {
	p := packed{Spans: make([]int64, 0, 3*len(t))}
	places := map[string]int{}
	for _, span := range t {
		place, known := places[span.Outcome.encoded]
		if !known {
			place = len(p.Outcomes)
			p.Outcomes = append(p.Outcomes, []byte(span.Outcome.encoded))
			places[span.Outcome.encoded] = place
		}
		p.Spans = append(p.Spans, int64(span.Start), int64(span.End), int64(place))
	}
	return cbor.Marshal(p)
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (t *Timeline) UnmarshalCBOR(data []byte) error {
	var p packed
	mode, err := cbor.DecOptions{MaxArrayElements: 1 << 30}.DecMode()
	if err == nil {
		err = mode.Unmarshal(data, &p)
	}
	outcomes := make([]*Outcome, len(p.Outcomes))
	for i := 0; i < len(outcomes) && err == nil; i++ {
		outcomes[i], err = DecodeOutcome(string(p.Outcomes[i]))
	}
	*t = make(Timeline, 0, len(p.Spans)/3)
	for rest := p.Spans; len(rest) >= 3 && err == nil; rest = rest[3:] {
		if uint64(rest[2]) >= uint64(len(outcomes)) {
			return errors.New("a span has no outcome")
		}
		*t = append(*t, Span{Start: fleet.Instant(rest[0]), End: fleet.Instant(rest[1]), Outcome: outcomes[rest[2]]})
	}
	return err
}
