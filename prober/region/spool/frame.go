package spool

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"maps"
	"slices"

	"ajar/fleet/wire"
)

// frame is the unit of a file that damage takes whole: its length, its checksum, then this in CBOR.
type frame struct {
	// Appended is how the first release wrote findings: each once, in the order of their indexes.
	Appended [][]byte `cbor:"1,keyasint,omitempty"`
	Records  []record `cbor:"2,keyasint"`
	// Before counts the file's earlier records, which shows how many a damaged frame held.
	Before int `cbor:"3,keyasint,omitempty"`
	// Findings are by their index in the segment.
	Findings map[int][]byte `cbor:"4,keyasint,omitempty"`
	// Owner and Batch say, in the reserve, which frames belong together.
	Owner string `cbor:"5,keyasint,omitempty"`
	Batch uint64 `cbor:"6,keyasint,omitempty"`
}

const (
	frameHeader = 8
	// maxFrameRecords is the most reports that one flipped bit can cost.
	maxFrameRecords = 32
)

// copies counts, for the findings at each index, the frames that have needed them.
type copies map[int]int

// copiedAt are the uses of some findings at which they are written. Most later reports
// share them, so one copy would be the whole file's weak point.
var copiedAt = []int{1, 2, 64}

// frames packs the records of a range that are not done, for a file that has so many already.
// It adds to used.
func (c *content) frames(from, to, before int, used copies) (frames []frame) {
	pending := slices.DeleteFunc(slices.Clone(c.records[from:to]), func(r record) bool { return r.state == done })
	for records := range slices.Chunk(pending, maxFrameRecords) {
		f := frame{Records: records, Before: before, Findings: map[int][]byte{}}
		for _, r := range records {
			f.Findings[r.Report.Findings] = c.findings[r.Report.Findings].encoded
		}
		for i := range f.Findings {
			used[i]++
			if !slices.Contains(copiedAt, used[i]) {
				delete(f.Findings, i)
			}
		}
		frames = append(frames, f)
		before += len(records)
	}
	return frames
}

func countRecords(frames []frame) (n int) {
	for _, f := range frames {
		n += len(f.Records)
	}
	return n
}

func encodeFrames(frames []frame) (encoded []byte) {
	for _, f := range frames {
		body := wire.Marshal(&f)
		encoded = binary.BigEndian.AppendUint32(encoded, uint32(len(body)))
		encoded = binary.BigEndian.AppendUint32(encoded, crc32.ChecksumIEEE(body))
		encoded = append(encoded, body...)
	}
	return encoded
}

// decodeFrame returns the frame at the start of data and its size, or nil.
func decodeFrame(data []byte) (*frame, int) {
	const cborMap, majorType = 0xa0, 0xe0
	if len(data) <= frameHeader || data[frameHeader]&majorType != cborMap {
		return nil, 0
	}
	length := binary.BigEndian.Uint32(data)
	rest := data[frameHeader:]
	if uint64(length) > uint64(len(rest)) || crc32.ChecksumIEEE(rest[:length]) != binary.BigEndian.Uint32(data[4:]) {
		return nil, 0
	}
	f, err := wire.Unmarshal[frame](rest[:length])
	if err != nil {
		return nil, 0
	}
	return f, frameHeader + int(length)
}

// scan yields the sound frames in order, and nil for each stretch of damage. A damaged
// frame's length cannot be trusted, so the next is looked for at every byte.
func scan(data []byte) iter.Seq[*frame] {
	return func(yield func(*frame) bool) {
		damaged := false
		for len(data) > 0 {
			f, size := decodeFrame(data)
			if (f != nil || !damaged) && !yield(f) {
				return
			}
			damaged = f == nil
			data = data[max(size, 1):]
		}
	}
}

// assemble returns the records whose findings are there too, and the least number that is lost.
func assemble(frames iter.Seq[*frame]) (c *content, lost int) {
	byIndex := map[int][]byte{}
	var records []record
	// written is the least number of records that the file has held.
	written := 0
	damaged := false
	for f := range frames {
		if f == nil {
			damaged = true
			written++
			continue
		}
		if !damaged { // after a gap, the indexes of appended findings are unknown
			for _, encoded := range f.Appended {
				byIndex[len(byIndex)] = encoded
			}
		}
		maps.Copy(byIndex, f.Findings)
		records = append(records, f.Records...)
		written = max(written, f.Before) + len(f.Records)
	}
	c = newContent()
	digests := make(map[int]wire.Digest, len(byIndex))
	for i, encoded := range byIndex {
		digests[i] = wire.DigestOf(encoded)
	}
	for _, r := range records {
		if encoded, found := byIndex[r.Report.Findings]; found {
			c.append(r, findings{encoded: encoded, digest: digests[r.Report.Findings]})
		}
	}
	return c, written - len(c.records)
}
