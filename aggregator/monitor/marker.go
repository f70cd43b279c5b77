package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ajar/fleet"
)

// spell is one stretch of trouble. Until its end has been delivered, an empty file stands
// for it. The file's name says everything, since a full disk has no room for contents.
type spell struct {
	since fleet.Instant
	over  bool
}

const overSuffix = "-over"

func (m *Monitor) path(s spell) string {
	path := fmt.Sprintf("%s-%d", m.Marker, s.since)
	if s.over {
		path += overSuffix
	}
	return path
}

// marked lists the spells that have a file, oldest first.
func (m *Monitor) marked() (spells []spell) {
	entries, _ := os.ReadDir(filepath.Dir(m.Marker)) // with no folder, there are none
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), filepath.Base(m.Marker)+"-")
		digits, over := strings.CutSuffix(rest, overSuffix)
		if since, err := strconv.ParseInt(digits, 10, 64); ours && err == nil {
			spells = append(spells, spell{fleet.Instant(since), over})
		}
	}
	return spells
}
