package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// label is what a file's name says, so that opening a spool need not read a day of reports.
type label struct {
	// number orders the segments.
	number uint64
	owner  string
	// from is the start of the first round.
	from fleet.Instant
}

// nameFormat ends in the count of reports, which is zero while the file may still grow.
const nameFormat = "%012d-%32s-%d-%d.reports"

func (l label) name(reports int) string {
	return fmt.Sprintf(nameFormat, l.number, l.owner, l.from, reports)
}

func parseName(name string) (l label, reports int, ok bool) {
	_, err := fmt.Sscanf(name, nameFormat, &l.number, &l.owner, &l.from, &reports)
	return l, reports, err == nil && reports >= 0 && name == l.name(reports)
}

// frame is one write to a file: its length, its checksum, then this in CBOR.
// Each of a file's findings is in the first frame that may need it, and only there.
type frame struct {
	Findings [][]byte `cbor:"1,keyasint,omitempty"`
	Records  []record `cbor:"2,keyasint"`
}

const frameHeader = 8

func (f frame) encode() []byte {
	body := wire.Marshal(&f)
	header := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	return slices.Concat(binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(body)), body)
}

// writeAt makes the file durable with the bytes at the offset, or else leaves it as it was.
func writeAt(path string, encoded []byte, offset int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(encoded, offset); err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(offset) // if this fails too, the checksum shows the torn frame
	}
	return errors.Join(err, file.Close())
}

// decodeFile returns the reports up to the first damaged frame, and whether there was none.
func decodeFile(data []byte) (c *content, whole bool) {
	c = &content{bytes: int64(len(data))}
	for len(data) >= frameHeader {
		length, checksum, rest := binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:]), data[frameHeader:]
		if uint64(length) > uint64(len(rest)) || crc32.ChecksumIEEE(rest[:length]) != checksum || !c.addFrame(rest[:length]) {
			break
		}
		data = rest[length:]
	}
	return c, len(data) == 0
}

func (c *content) addFrame(body []byte) bool {
	f, err := wire.Unmarshal[frame](body)
	if err != nil {
		return false
	}
	for _, encoded := range f.Findings {
		c.findings = append(c.findings, findings{encoded, wire.DigestOf(encoded)})
	}
	if slices.ContainsFunc(f.Records, func(r record) bool { return r.Report.Findings < 0 || r.Report.Findings >= len(c.findings) }) {
		return false
	}
	c.records = append(c.records, f.Records...)
	return true
}
