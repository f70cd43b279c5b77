package serve

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"ajar/store"
)

// Storage says where an installation's data is.
type Storage struct {
	// Dir holds the SQLite database, unless there is a DatabaseURL, and this process's own files.
	Dir         string
	DatabaseURL string
}

func (s Storage) path(name string) string { return filepath.Join(s.Dir, name) }

// SQLitePath is the embedded database's file.
func (s Storage) SQLitePath() string { return s.path("ajar.db") }

// Open opens the database, and creates an embedded one if need be. It does not migrate it.
func (s Storage) Open() (*store.Store, error) {
	if s.DatabaseURL == "" {
		if err := s.refuseCutFile(); err != nil {
			return nil, err
		}
	}
	return s.OpenToRestore()
}

// OpenToRestore is like Open, but takes an empty file for a new database.
func (s Storage) OpenToRestore() (*store.Store, error) {
	if s.DatabaseURL != "" {
		return store.OpenPostgres(s.DatabaseURL)
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	return store.OpenSQLite(s.SQLitePath())
}

// lock keeps a second aggregator out of the folder: it would go by the same name.
func (s Storage) lock() (*flock.Flock, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	lock := flock.New(s.path("serve.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another `ajar serve` is using it; give each its own --data")
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", s.Dir, err)
	}
	return lock, nil
}

// read returns one of the process's own small files, or nothing if it cannot be read. None is essential.
func (s Storage) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

func (s Storage) write(name, text string) error {
	return atomic.WriteFile(s.path(name), strings.NewReader(text))
}

// Address is where `ajar serve` was last reached with this folder, or empty.
func (s Storage) Address() string { return s.read(addressFile) }

const addressFile = "address"

// name is the aggregator's name, which stays with its data folder.
func (s Storage) name() (string, error) {
	if name := s.read("name"); name != "" {
		return name, nil
	}
	host, _ := os.Hostname()
	name := host + "-" + strings.ToLower(rand.Text()[:6])
	return name, s.write("name", name)
}
