package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/fxamacker/cbor/v2"

	"ajar/fleet"
)

// Digest names encoded findings by their content.
type Digest [16]byte

// DigestOf returns the digest of encoded findings.
func DigestOf(encoded []byte) Digest {
	hash := sha256.Sum256(encoded)
	return Digest(hash[:len(Digest{})])
}

// Marshal encodes a value of Ajar's own types as CBOR. Those types hold nothing that
// CBOR cannot, so it does not fail.
func Marshal[T any](value *T) []byte {
	encoded, err := cbor.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding a %T: %v", value, err))
	}
	return encoded
}

// Unmarshal decodes what Marshal wrote.
func Unmarshal[T any](encoded []byte) (*T, error) {
	value := new(T)
	if err := cbor.Unmarshal(encoded, value); err != nil {
		return nil, err
	}
	return value, nil
}

// Large decodes with no limit on the length of an array. It is only for what Ajar wrote itself.
// It fails to build only for options that are out of range.
var Large, _ = cbor.DecOptions{MaxArrayElements: 1 << 30}.DecMode()

// UnmarshalLarge is Unmarshal by Large.
func UnmarshalLarge[T any](encoded []byte) (*T, error) {
	value := new(T)
	return value, Large.Unmarshal(encoded, value)
}

// EncodeFindings gives the same bytes for the same findings.
func EncodeFindings(f *fleet.Findings) []byte { return Marshal(f) }

// DecodeFindings reads findings and checks that they are fit to be judged.
// It hides the queries of their doors, so that no aggregator keeps or shows one.
func DecodeFindings(encoded []byte) (*fleet.Findings, error) {
	f, err := Unmarshal[fleet.Findings](encoded)
	if err != nil {
		return nil, fmt.Errorf("the findings are not valid CBOR: %w", err)
	}
	f.HideQueries()
	f.Compact()
	return f, checkFindings(f)
}

// timingUnit keeps a stage under 12 ms to one byte, and one under 1.6 s to two.
const timingUnit = 100 * time.Microsecond

// continuationBit is set in each byte of a varint but the last.
const continuationBit = 0x80

// EncodeTimings packs the timings, rounding each stage up so that one reached is never zero.
// The stage of a first failure is written a byte longer than it need be, which older aggregators pass over.
func EncodeTimings(timings []fleet.Timing) []byte {
	encoded := make([]byte, 0, 6*len(timings))
	for _, t := range timings {
		for lap := fleet.LapDNS; lap <= fleet.LapReply; lap++ {
			encoded = binary.AppendUvarint(encoded, uint64((max(t.Of(lap), 0)+timingUnit-1)/timingUnit))
			if lap == t.FirstFailure {
				encoded[len(encoded)-1] |= continuationBit
				encoded = append(encoded, 0)
			}
		}
	}
	return encoded
}

var errTimings = errors.New("the timings do not match the doors")

// DecodeTimings unpacks the timings of so many doors.
func DecodeTimings(encoded []byte, doors int) ([]fleet.Timing, error) {
	timings := make([]fleet.Timing, 0, doors)
	if err := eachTiming(encoded, doors, func(t fleet.Timing) { timings = append(timings, t) }); err != nil {
		return nil, err
	}
	return timings, nil
}

// CheckTimings fails where DecodeTimings would.
func CheckTimings(encoded []byte, doors int) error {
	return eachTiming(encoded, doors, func(fleet.Timing) {})
}

func eachTiming(encoded []byte, doors int, visit func(fleet.Timing)) error {
	for range doors {
		var t fleet.Timing
		for lap, stage := range [...]*time.Duration{&t.DNS, &t.Connect, &t.TLS, &t.Reply} {
			units, size := binary.Uvarint(encoded)
			if size <= 0 || units > uint64(fleet.Day/timingUnit) {
				return errTimings
			}
			*stage = time.Duration(units) * timingUnit
			if size > 1 && encoded[size-1] == 0 {
				t.FirstFailure = fleet.LapDNS + fleet.Lap(lap)
			}
			encoded = encoded[size:]
		}
		visit(t)
	}
	if len(encoded) > 0 {
		return errTimings
	}
	return nil
}
