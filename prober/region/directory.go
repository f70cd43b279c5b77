package region

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The files beside the spool.
const (
	lockFile       = "lock"
	assignmentFile = "assignment.json"
	clockFile      = "clock.json"
	// roundsFile has the last round of each fleet, by key, as of the last clean stop.
	roundsFile = "rounds.json"
)

// lockDirectory makes and takes a region's directory. Only its owner may read it, since fleets hold secrets.
func lockDirectory(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("making the prober's directory: %w", err)
	}
	lock := flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another Ajar process is using %s; stop it, or give this one its own --data", path)
	}
	return lock, nil
}

func (o Options) path(name string) string { return filepath.Join(o.Dir, name) }
