package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"
	"github.com/robfig/cron/v3"

	"ajar/fleet"
	"ajar/store"
)

// Backups says where exports go, when, and how many stay. With no Dir there are none.
type Backups struct {
	Dir      string
	Schedule cron.Schedule
	Keep     int
}

// Backup is one export on disk.
type Backup struct {
	Path  string
	Taken time.Time
	Bytes int64
	// Installation is whose data it holds. Only Newest sets it.
	Installation string
}

const backupName = "ajar-20060102T150405Z.export"

// List returns the backups taken up to now, oldest first. One that a wrong clock dated
// later is passed over, or none would seem due until then.
func (b Backups) List(now time.Time) ([]Backup, error) {
	entries, err := os.ReadDir(b.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var backups []Backup
	for _, entry := range entries {
		taken, err := time.Parse(backupName, entry.Name())
		if err != nil || taken.After(now) {
			continue
		}
		info, err := entry.Info()
		if err == nil {
			path := filepath.Join(b.Dir, entry.Name())
			backups = append(backups, Backup{Path: path, Taken: taken, Bytes: info.Size()})
		}
	}
	return backups, nil
}

// installationOf reads whose data a backup holds. It is empty for a file that is no export.
func installationOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	id, _ := store.ExportedInstallation(file) // what cannot be read restores nothing
	return id
}

// Newest returns the last backup that can be read, of whichever installation.
func (b Backups) Newest(now time.Time) (Backup, bool) {
	if b.Dir == "" {
		return Backup{}, false
	}
	backups, _ := b.List(now) // BackUp raises the alarm about a folder that cannot be read
	for _, backup := range slices.Backward(backups) {
		backup.Installation = installationOf(backup.Path)
		if backup.Installation != "" {
			return backup, true
		}
	}
	return Backup{}, false
}

// BackUp takes a backup if there is none, or the schedule has come round since the last.
// It tells the operator when that fails, and when it works again.
func (j *Jobs) BackUp(ctx context.Context, fence store.Fence) error {
	installation, err := j.Store.Installation(ctx)
	if err != nil {
		return err
	}
	newest, err := j.backUpIfDue(ctx, fence, installation)
	switch {
	case err == nil:
		return j.endBackupAlarm(ctx, fleet.At(newest), "Ajar is taking backups again.")
	case errors.Is(err, store.ErrFenced):
		return err
	}
	return errors.Join(err, j.raiseBackupAlarm(ctx, "Ajar's backup has failed.", "The error was: "+err.Error()+"."))
}

// backUpIfDue returns the time of the newest. Another installation's backups neither count nor go.
func (j *Jobs) backUpIfDue(ctx context.Context, fence store.Fence, installation string) (time.Time, error) {
	now := j.Now().UTC().Truncate(time.Second)
	backups, err := j.Backups.List(now)
	if err != nil {
		return time.Time{}, err
	}
	foreign := func(b Backup) bool { return installationOf(b.Path) != installation }
	// This runs every few seconds, so it opens only the files that are recent enough to count.
	for _, backup := range slices.Backward(backups) {
		if !now.Before(j.Backups.Schedule.Next(backup.Taken)) {
			break
		}
		if !foreign(backup) {
			return backup.Taken, nil
		}
	}
	path := filepath.Join(j.Backups.Dir, now.Format(backupName))
	if err := j.export(ctx, fence, path); err != nil {
		return time.Time{}, fmt.Errorf("writing %s: %w", path, err)
	}
	j.Log.Info("took a backup", "file", path)
	backups = slices.DeleteFunc(backups, foreign)
	for _, old := range backups[:max(0, len(backups)+1-j.Backups.Keep)] {
		if err := os.Remove(old.Path); err != nil {
			j.Log.Warn("an old backup could not be removed", "error", err)
		}
	}
	return now, nil
}

// export gives the file its name only once it is whole, and the lease is still held.
func (j *Jobs) export(ctx context.Context, fence store.Fence, path string) error {
	if err := os.MkdirAll(j.Backups.Dir, 0o700); err != nil {
		return err
	}
	// What a crash left half written has a backup's name with digits after it.
	unfinished, _ := fs.Glob(os.DirFS(j.Backups.Dir), "ajar-*Z.export[0-9]*")
	for _, name := range unfinished {
		os.Remove(filepath.Join(j.Backups.Dir, name))
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		err := j.Store.Export(ctx, writer, func(string, int64) {})
		writer.CloseWithError(errors.Join(err, j.Store.CheckFence(ctx, fence)))
	}()
	return atomic.WriteFile(path, reader)
}
