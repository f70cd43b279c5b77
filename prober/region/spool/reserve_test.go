package spool

import (
	"os"
	"path/filepath"
	"testing"
)

// block puts folders where the next files would go, so that only the reserve can be written.
func block(t *testing.T, s *Spool) (unblock func()) {
	var paths []string
	for _, seg := range s.segments {
		if seg.path == "" {
			paths = append(paths, filepath.Join(s.dir, seg.name(0)))
			must(t, os.Mkdir(paths[len(paths)-1], 0o700))
		}
	}
	return func() {
		for _, path := range paths {
			must(t, os.Remove(path))
		}
	}
}

func stopOnAFullDisk(t *testing.T, s *Spool) {
	defer block(t, s)()
	if s.Flush(0) == nil {
		t.Fatal("the disk took the reports")
	}
	must(t, s.SaveToReserve())
}

func TestReportsThatTheDiskRefusesOutliveRestarts(t *testing.T) {
	const each = 100
	dir := t.TempDir()
	for run := range 3 {
		s, _ := open(t, dir, roomy)
		must(t, s.KeepReserve())
		for n := range each {
			s.Add("one", entry(run*each+n, n%7, 100))
		}
		s.Add("two", entry(0, 0, 1))
		stopOnAFullDisk(t, s)
	}

	s, log := open(t, dir, roomy)
	found := drain(t, s)
	for i, n := range found {
		if n != 3*each-1-i {
			t.Fatalf("report %d came in place %d", n, i)
		}
	}
	if len(found) != 3*each || log.Len() > 0 {
		t.Errorf("%d reports came; the log: %s", len(found), log)
	}
	s, _ = open(t, dir, roomy)
	if own, foreign := s.Waiting("one"); own != 0 || foreign != 3 {
		t.Errorf("after another restart, %d and %d reports wait", own, foreign)
	}
}
