package region

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"ajar/fleet/wire"
)

// The files beside the spool.
const (
	lockFile       = "lock"
	assignmentFile = "assignment.json"
	clockFile      = "clock.json"
	// roundsFile has the last round of each fleet, by key, as of the last clean stop.
	roundsFile = "rounds.json"
)

// directory is a region's state on disk. Only its owner may read it, since fleets hold secrets.
type directory struct {
	path string
	lock *flock.Flock
	log  *slog.Logger
}

func openDirectory(path string, log *slog.Logger) (*directory, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("making the prober's directory: %w", err)
	}
	lock := flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("locking %s: %w", path, err)
	case !locked:
		return nil, fmt.Errorf("another Ajar process is using %s; stop it, or give this one its own --data", path)
	}
	return &directory{path: path, lock: lock, log: log}, nil
}

// loadAssignment returns an empty assignment if none is saved.
func (d *directory) loadAssignment() *wire.Assignment {
	a := load[wire.Assignment](d, assignmentFile)
	a.Fleets = slices.DeleteFunc(a.Fleets, unusable)
	return &a
}

// load returns the zero value for a file that is missing or damaged: an aggregator can replace it.
func load[T any](d *directory, name string) T {
	var value, none T
	path := filepath.Join(d.path, name)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err == nil {
		return value
	}
	if !errors.Is(err, fs.ErrNotExist) {
		d.log.Warn("cannot read a saved file; starting without it", "file", path, "error", err)
	}
	return none
}

func save[T any](d *directory, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	// It writes through a temporary file, which only its owner can read.
	return atomic.WriteFile(filepath.Join(d.path, name), bytes.NewReader(data))
}
