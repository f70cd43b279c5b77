package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"ajar/aggregator/jobs"
	"ajar/store"
)

// A database that has been lost must not pass for a new one, which would watch nothing and say nothing.

const (
	// minSQLiteBytes is SQLite's smallest page. It takes a file of 0 or 1 bytes for a new database.
	minSQLiteBytes = 512
	// creationTimeout lets another process that has just made the file write its first page.
	creationTimeout = 2 * time.Second
)

// refuseCutFile must come before SQLite sees the file, since it would delete the log beside it.
func (s Storage) refuseCutFile() error {
	deadline := time.Now().Add(creationTimeout)
	for {
		info, err := os.Stat(s.SQLitePath())
		if err != nil || info.Size() >= minSQLiteBytes {
			return nil //nolint:nilerr // opening it says what is wrong
		}
		if time.Now().After(deadline) {
			problem := fmt.Sprintf("%s has been cut to %d bytes", s.SQLitePath(), info.Size())
			return &lostError{storage: s, problem: problem}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// lostError says how to get a database back.
type lostError struct {
	storage Storage
	problem string
	// backup is the path of the newest, if one is known.
	backup string
}

func (e *lostError) Error() string {
	aside := "move " + e.storage.SQLitePath() + "* aside if it is there"
	target := "--data " + e.storage.Dir
	if e.storage.DatabaseURL != "" {
		aside = "make an empty database"
		target = "--db URL"
	}
	backup := "BACKUP"
	afresh := "To start afresh, leave out the import."
	if e.backup != "" {
		backup = e.backup
		afresh = "To start afresh, leave out the import and give another --backup-dir."
	}
	const format = "%s, so Ajar has not started. To restore it, %s, and run:\n  ajar import %s < %s\n%s"
	return fmt.Sprintf(format, e.problem, aside, target, backup, afresh)
}

func (s *server) lost(backup jobs.Backup, format string, args ...any) error {
	return &lostError{storage: s.Storage, problem: fmt.Sprintf(format, args...), backup: backup.Path}
}

// openDatabase refuses one that is cut or damaged, or is not the one that the backups are of.
func (s *server) openDatabase(ctx context.Context) (*store.Store, error) {
	backup, backedUp := s.Backups.Newest(time.Now())
	_, err := os.Stat(s.Storage.SQLitePath())
	if backedUp && s.Storage.DatabaseURL == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, s.lost(backup, "%s is missing, though it has backups", s.Storage.SQLitePath())
	}
	db, err := s.Storage.Open()
	if lost, isLost := errors.AsType[*lostError](err); isLost {
		lost.backup = backup.Path
	}
	if err != nil {
		return nil, err
	}
	if err := s.matchBackup(ctx, db, backup); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (s *server) matchBackup(ctx context.Context, db *store.Store, backup jobs.Backup) error {
	if backup.Path == "" && s.Storage.DatabaseURL != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, firstReadTimeout)
	defer cancel()
	// PostgreSQL may be away for now. If it comes back empty, the backups are still left alone.
	id, err := db.Installation(ctx)
	switch {
	case store.IsDamage(err):
		return s.lost(backup, "%s is damaged (%v)", s.Storage.SQLitePath(), err)
	case err == nil && backup.Path != "" && id != backup.Installation:
		return s.lost(backup, "the database is not the one that the backups in %s were taken of", s.Backups.Dir)
	}
	return nil
}
