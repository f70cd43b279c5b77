package serve

import (
	"context"
	"os"
	"time"

	"github.com/natefinch/atomic"

	"ajar/fleet/snapshot"
)

const (
	snapshotFile = "snapshot"
	// The pause after a save is savePauseFactor times as long as the save took, so that a large one costs 2% of a core.
	savePauseFactor = 50
	minSavePause    = time.Second
)

// restoreSnapshot lets pages outlive a restart while PostgreSQL is away.
func (s *server) restoreSnapshot() {
	if saved, _ := os.ReadFile(s.Storage.path(snapshotFile)); len(saved) > 0 {
		if err := s.aggregator.Restore(saved); err != nil {
			s.Log.Warn("pages will be empty until the database is read", "error", err)
		}
	}
}

// keepSnapshot saves the pages as they change, and once more when ctx ends.
func (s *server) keepSnapshot(ctx context.Context) {
	var last *snapshot.Page
	var failing bool
	for {
		began := time.Now()
		if page := s.aggregator.Publisher.Page(""); page != last {
			err := s.saveSnapshot()
			if err != nil && !failing {
				s.Log.Warn("the last snapshot could not be saved", "error", err)
			}
			failing = err != nil
			if !failing {
				last = page
			}
		}
		if ctx.Err() != nil {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(minSavePause, savePauseFactor*time.Since(began))):
		}
	}
}

func (s *server) saveSnapshot() error {
	saved := s.aggregator.Save()
	if saved == nil {
		return nil
	}
	defer saved.Close()
	return atomic.WriteFile(s.Storage.path(snapshotFile), saved)
}
