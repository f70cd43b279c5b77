package main

import (
	"context"
	"errors"
	"os"
	"time"

	"ajar/fleet"
	"ajar/store"
)

type migrateCommand struct {
	storageFlags
}

func (c *migrateCommand) Run(ctx context.Context) error {
	return c.withUnmigrated(func(db *store.Store) error {
		taken, err := db.Migrate(ctx)
		if err == nil {
			tell("The schema is up to date, after %s.", fleet.Count(taken, "step"))
		}
		return err
	})
}

type releaseFileCommand struct {
	storageFlags
}

func (c *releaseFileCommand) Run(ctx context.Context) error {
	return c.withStore(ctx, func(db *store.Store) error {
		released, err := db.ReleaseFile(ctx, fleet.At(time.Now()))
		if err == nil {
			tell("Released %s. Editing or reloading the file would take them back. A private address now needs --allow-net.", fleet.Count(released, "fleet"))
		}
		return err
	})
}

type exportCommand struct {
	storageFlags
}

func (c *exportCommand) Run(ctx context.Context) error {
	if isTerminal(os.Stdout) {
		return errors.New("an export is binary; send it to a file, as in `ajar export > ajar.export`")
	}
	if err := c.absent(); err != nil {
		return err
	}
	return c.withUnmigrated(func(db *store.Store) error {
		return withProgress("Exported", func(progress store.Progress) error { return db.Export(ctx, os.Stdout, progress) })
	})
}

type importCommand struct {
	storageFlags
}

func (c *importCommand) Run(ctx context.Context) error {
	if isTerminal(os.Stdin) {
		return errors.New("give an export on standard input, as in `ajar import < ajar.export`")
	}
	db, err := c.storage().OpenToRestore()
	if err != nil {
		return err
	}
	defer db.Close()
	return withProgress("Imported", func(progress store.Progress) error { return db.Import(ctx, os.Stdin, progress) })
}

// withProgress prints a line every two seconds, which suits a log as well as a terminal.
func withProgress(done string, work func(store.Progress) error) error {
	var total int64
	said := time.Now()
	err := work(func(table string, rows int64) {
		total = rows
		if time.Since(said) > 2*time.Second {
			tell("%d rows so far, now %s.", rows, table)
			said = time.Now()
		}
	})
	if err == nil {
		tell("%s %d rows.", done, total)
	}
	return err
}
