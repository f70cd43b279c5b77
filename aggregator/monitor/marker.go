package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ajar/fleet"
)

// episode is one stretch of trouble. Until its end has been delivered, an empty file stands
// for it. The file's name says everything, since a full disk has no room for contents.
type episode struct {
	since fleet.Instant
	over  bool
}

const overSuffix = "-over"

func (m *Monitor) path(e episode) string {
	path := fmt.Sprintf("%s-%d", m.Marker, e.since)
	if e.over {
		path += overSuffix
	}
	return path
}

// savedEpisodes lists the episodes that have a file, oldest first.
func (m *Monitor) savedEpisodes() (episodes []episode) {
	entries, _ := os.ReadDir(filepath.Dir(m.Marker)) // with no folder, there are none
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), filepath.Base(m.Marker)+"-")
		digits, over := strings.CutSuffix(rest, overSuffix)
		if since, err := strconv.ParseInt(digits, 10, 64); ours && err == nil {
			episodes = append(episodes, episode{since: fleet.Instant(since), over: over})
		}
	}
	return episodes
}
