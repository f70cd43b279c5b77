package spool

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// reopenDamaged opens a spool of one file with one bit flipped, and checks that the log owns up to a loss.
func reopenDamaged(t *testing.T, name string, data []byte, at int) (*Spool, *bytes.Buffer) {
	dir := t.TempDir()
	data = bytes.Clone(data)
	data[at] ^= 1 << (at % 8)
	must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	s, log := open(t, dir, roomy)
	if !strings.Contains(log.String(), "lost=") || strings.Contains(log.String(), "lost=0") {
		t.Fatalf("with byte %d flipped, the log says: %s", at, log)
	}
	return s, log
}

func TestAFlippedBitCostsOneFrameAndIsCounted(t *testing.T) {
	const count = 10 * maxFrameRecords
	dir := t.TempDir()
	s, _ := open(t, dir, roomy)
	for n := range count {
		s.Add("one", entry(n, n%5, 100))
	}
	must(t, s.Flush(0))
	paths, _ := files(dir)
	data, err := os.ReadFile(paths[0])
	must(t, err)

	// The first bytes are a length and a checksum. The stride then falls in every frame but the last.
	for at := 0; at < len(data)*8/10; at += 1 + at/frameHeader*41%500 {
		s, log := reopenDamaged(t, filepath.Base(paths[0]), data, at)
		kept := len(drain(t, s))
		if kept != count-maxFrameRecords || !strings.Contains(log.String(), fmt.Sprintf("lost=%d ", count-kept)) {
			t.Fatalf("with byte %d flipped, %d reports are kept; the log: %s", at, kept, log)
		}
	}
	reopenDamaged(t, filepath.Base(paths[0]), data, len(data)-1)
}

func TestAFileOfTheFirstReleaseIsReadPastItsDamage(t *testing.T) {
	findings := func(kind int) [][]byte { return [][]byte{entry(0, kind, 10).Findings} }
	report := func(n, kind int) []record {
		r := record{Report: entry(n, kind, 10).Report, ClockGeneration: uint64(n)}
		r.Report.Findings = kind
		return []record{r}
	}
	first := encodeFrames([]frame{{Appended: findings(0), Records: report(0, 0)}})
	rest := encodeFrames([]frame{
		{Appended: findings(1), Records: report(1, 1)},
		{Appended: findings(2), Records: report(2, 2)},
		{Records: report(3, 1)}, // it must not be given the findings of report 2
		{Records: report(4, 0)},
	})
	s, log := reopenDamaged(t, segmentName{owner: ownerOf("one")}.name(0), append(first, rest...),
		len(first)+frameHeader+3)
	if found := drain(t, s); fmt.Sprint(found) != "[4 0]" || !strings.Contains(log.String(), "lost=3") {
		t.Errorf("kept %v; the log: %s", found, log)
	}
}
