package spool

import (
	"errors"
	"fmt"
	"os"

	"ajar/fleet"
)

// segmentName is what a file's name says, so that opening a spool need not read a day of reports.
type segmentName struct {
	// number orders the segments.
	number uint64
	owner  string
	// from is the start of the first round.
	from fleet.Instant
}

// nameFormat ends in the count of reports, which is zero while the file may still grow.
const nameFormat = "%012d-%32s-%d-%d.reports"

func (l segmentName) name(reports int) string {
	return fmt.Sprintf(nameFormat, l.number, l.owner, l.from, reports)
}

func parseName(name string) (l segmentName, reports int, ok bool) {
	_, err := fmt.Sscanf(name, nameFormat, &l.number, &l.owner, &l.from, &reports)
	return l, reports, err == nil && reports >= 0 && name == l.name(reports)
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
