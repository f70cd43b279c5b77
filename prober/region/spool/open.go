package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
)

// Open finds the reports that wait in a directory, which nobody else may be using.
func Open(dir string, limits Limits, log *slog.Logger) (*Spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the spool: %w", err)
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("listing the spool: %w", err)
	}
	s := &Spool{dir: dir, limits: limits, log: log}
	for _, file := range files {
		l, reports, ok := parseName(file.Name())
		if !ok {
			continue
		}
		info, err := file.Info()
		if err != nil {
			return nil, fmt.Errorf("listing the spool: %w", err)
		}
		seg := &segment{
			segmentName: l,
			path:        filepath.Join(dir, file.Name()),
			stored:      reports,
			size:        info.Size(),
			sealed:      true,
			pending:     reports,
		}
		if reports == 0 && !s.load(seg) {
			return nil, fmt.Errorf("reading the spool: cannot open %s", seg.path)
		}
		s.segments = append(s.segments, seg)
		s.next = l.number + 1
	}
	return s, s.readReserve()
}

// damagedName holds the last damaged file, for whoever wants to know what the disk did.
const damagedName = "damaged"

// load reads a segment from disk. It returns false if that is worth trying again later.
func (s *Spool) load(seg *segment) bool {
	s.mu.Lock()
	path := seg.path
	expected := seg.stored
	s.mu.Unlock()
	data, err := os.ReadFile(path)
	if isTransient(err) {
		return false
	}
	c, lost := assemble(scan(data))
	whole := err == nil && lost == 0 && len(c.records) >= expected
	if !whole {
		if expected > 0 {
			lost = expected - len(c.records)
		}
		aside := filepath.Join(s.dir, damagedName)
		s.log.Error("a spool file is damaged and was set aside; the reports that could be read are kept",
			"file", aside, "from", seg.from.Time(), "kept", len(c.records), "lost", lost,
			"error", errors.Join(err, os.Rename(path, aside)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seg.content = c
	seg.pending = len(c.records)
	if whole {
		seg.stored = len(c.records)
		c.flushed = len(c.records)
	} else {
		seg.path = ""
		seg.stored = 0
		seg.size = 0
	}
	return true
}

// isTransient reports whether an error, such as running out of descriptors, says nothing of the file.
func isTransient(err error) bool {
	var pathError *fs.PathError
	return errors.As(err, &pathError) && pathError.Op == "open" &&
		!errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
}
