package region

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"ajar/fleet/wire"
	"ajar/prober"
)

// The files beside the spool.
const (
	lockFile       = "lock"
	assignmentFile = "assignment.json"
	// idFile has what tells this prober from the others of its region, so that a restart moves no fleet.
	idFile    = "id.json"
	clockFile = "clock.json"
	// roundsFile has the last round of each fleet, by key, as of the last clean stop.
	roundsFile = "rounds.json"
)

// loadID returns the prober's id, and makes one at its first start.
func (o Options) loadID() string {
	id := prober.LoadState[string](o.path(idFile), o.Log)
	if id == "" || !wire.IsProberID(id) {
		id = rand.Text()
		_ = prober.SaveState(o.path(idFile), id) // without it, the next start is only a new prober
	}
	return id
}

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
