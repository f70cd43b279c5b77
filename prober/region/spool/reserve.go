package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// The reserve is a file of zeros beside the spool that holds room on the disk. At a stop, the
// reports that a full disk would not take are written over the zeros, which needs no new room.
const (
	maxReserve = 32 << 20
	// reserveShare keeps the reserve to an eighth of a small disk's free room.
	reserveShare = 8
)

func (s *Spool) reservePath() string { return filepath.Clean(s.dir) + ".reserve" }

// KeepReserve makes the reserve, or grows it if there is now more room.
func (s *Spool) KeepReserve() error {
	file, err := os.OpenFile(s.reservePath(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	free, err := freeBytes(s.dir)
	if err != nil {
		return err
	}
	held := info.Size()
	if want := min(maxReserve, s.limits.Memory, (free+held)/reserveShare); want > held {
		return allocate(file, held, want-held)
	}
	return nil
}

// SaveToReserve writes to the reserve what Flush could not, newest first, for the next Open.
// Its error says how many reports found no room there either.
func (s *Spool) SaveToReserve() error {
	batches := s.unflushedFrames()
	if len(batches) == 0 {
		return nil
	}
	var encoded []byte
	for _, frames := range batches {
		encoded = append(encoded, encodeFrames(frames)...)
	}
	written, err := s.overwriteReserve(encoded)
	if err == nil {
		return nil
	}
	lost := countRecords(slices.Concat(batches...))
	for f := range scan(encoded[:min(written, len(encoded))]) {
		if f != nil {
			lost -= len(f.Records)
		}
	}
	return fmt.Errorf("%d reports are lost: %w", lost, err)
}

// unflushedFrames packs each segment's reports that are only in memory, the newest segment first.
func (s *Spool) unflushedFrames() (batches [][]frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range slices.Backward(s.segments) {
		if !seg.unflushed() {
			continue
		}
		frames := seg.frames(seg.flushed, len(seg.records), 0, copies{})
		batch := rand.Uint64()
		for i := range frames {
			frames[i].Owner = seg.owner
			frames[i].Batch = batch
		}
		batches = append(batches, frames)
	}
	return batches
}

// overwriteReserve replaces what the reserve holds, and returns how many bytes it wrote.
func (s *Spool) overwriteReserve(encoded []byte) (int, error) {
	file, err := os.OpenFile(s.reservePath(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	padding := make([]byte, max(s.reserveUsed-len(encoded), 0))
	written, err := file.Write(slices.Concat(encoded, padding))
	if err == nil {
		s.reserveUsed = len(encoded)
	} else {
		s.reserveUsed = max(s.reserveUsed, written)
	}
	return written, errors.Join(err, file.Sync())
}

// clearReserve empties the reserve once none of its reports is only there.
func (s *Spool) clearReserve() error {
	if s.reserveUsed == 0 {
		return nil
	}
	s.mu.Lock()
	needed := slices.ContainsFunc(s.segments, func(seg *segment) bool { return seg.sealed && seg.unflushed() })
	s.mu.Unlock()
	if needed {
		return nil
	}
	_, err := s.overwriteReserve(nil)
	return err
}

// readReserve takes back what SaveToReserve wrote, as segments that have yet to be flushed.
func (s *Spool) readReserve() error {
	data, err := readIfUsed(s.reservePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the spool's reserve: %w", err)
	}
	s.reserveUsed = len(bytes.TrimRight(data, "\x00"))
	var batches [][]*frame
	for f := range scan(data) {
		last := len(batches) - 1
		switch {
		case f == nil:
		case last >= 0 && batches[last][0].Batch == f.Batch:
			batches[last] = append(batches[last], f)
		default:
			batches = append(batches, []*frame{f})
		}
	}
	for _, frames := range slices.Backward(batches) {
		c, lost := assemble(slices.Values(frames))
		if lost > 0 {
			s.log.Error("the spool's reserve is damaged; the reports that could be read are kept",
				"kept", len(c.records), "lost", lost)
		}
		if len(c.records) > 0 {
			l := segmentName{number: s.next, owner: frames[0].Owner, from: c.records[0].Report.Round.Start}
			s.segments = append(s.segments, &segment{segmentName: l, sealed: true, pending: len(c.records), content: c})
			s.next++
		}
	}
	return nil
}

// readIfUsed spares a usual start from reading megabytes of zeros.
func readIfUsed(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var header [frameHeader]byte
	if _, err := file.Read(header[:]); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if header == [frameHeader]byte{} {
		return nil, nil
	}
	return os.ReadFile(path)
}
