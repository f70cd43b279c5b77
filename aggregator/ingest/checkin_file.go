package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"sync"

	"github.com/natefinch/atomic"

	"ajar/fleet"
	"ajar/store"
)

// checkInFile keeps on disk the check-ins that the database has yet to take.
type checkInFile struct {
	path string
	// mu guards waiting and the file.
	mu      sync.Mutex
	waiting store.CheckIns
}

// savedSignals is a timer's entry in the file. The first release wrote only the time of a success.
type savedSignals fleet.Signals

func (s *savedSignals) UnmarshalJSON(encoded []byte) error {
	if bytes.HasPrefix(encoded, []byte("{")) {
		return json.Unmarshal(encoded, (*fleet.Signals)(s))
	}
	return json.Unmarshal(encoded, &s.CheckedIn)
}

func openCheckInFile(path string, log *slog.Logger) *checkInFile {
	var saved map[fleet.ID]savedSignals
	encoded, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(encoded, &saved)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		log.Error("check-ins that waited for the database could not be read", "file", path, "error", err)
	}
	f := &checkInFile{path: path, waiting: store.CheckIns{}}
	for id, signals := range saved {
		f.waiting[id] = fleet.Signals(signals)
	}
	return f
}

func (f *checkInFile) list() store.CheckIns {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.waiting)
}

func (f *checkInFile) add(checkIns store.CheckIns) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, signals := range checkIns {
		f.waiting[id] = f.waiting[id].Merge(signals.After(f.waiting[id]))
	}
	return f.write()
}

// remove drops the check-ins that have been stored, but for a timer that has signalled again since.
func (f *checkInFile) remove(stored store.CheckIns) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.waiting, func(id fleet.ID, signals fleet.Signals) bool { return stored[id] == signals })
	return f.write()
}

func (f *checkInFile) write() error {
	encoded, err := json.Marshal(f.waiting)
	if err != nil {
		return err
	}
	return atomic.WriteFile(f.path, bytes.NewReader(encoded))
}
