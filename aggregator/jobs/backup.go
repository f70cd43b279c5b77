package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
	"github.com/robfig/cron/v3"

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
		if info, gone := entry.Info(); err == nil && gone == nil && !taken.After(now) {
			backups = append(backups, Backup{Path: filepath.Join(b.Dir, entry.Name()), Taken: taken, Bytes: info.Size()})
		}
	}
	return backups, nil
}

// BackUp takes a backup if there is none, or the schedule has come round since the last.
func (j *Jobs) BackUp(ctx context.Context, fence store.Fence) error {
	now := j.Now().UTC()
	backups, err := j.Backups.List(now)
	if err != nil || len(backups) > 0 && now.Before(j.Backups.Schedule.Next(backups[len(backups)-1].Taken)) {
		return err
	}
	path := filepath.Join(j.Backups.Dir, now.Format(backupName))
	if err := j.export(ctx, fence, path); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	j.Log.Info("took a backup", "file", path)
	for _, old := range backups[:max(0, len(backups)+1-j.Backups.Keep)] {
		if err := os.Remove(old.Path); err != nil {
			return err
		}
	}
	return nil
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
		writer.CloseWithError(errors.Join(j.Store.Export(ctx, writer, func(string, int64) {}), j.Store.CheckFence(ctx, fence)))
	}()
	return atomic.WriteFile(path, reader)
}
