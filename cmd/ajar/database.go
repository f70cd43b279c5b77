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
	Create bool `help:"Make the SQLite database if there is none, to add regions or tokens before the first start."`
	storageFlags
}

func (c *migrateCommand) Run(ctx context.Context) error {
	if err := c.checkExists(); err != nil && !c.Create {
		return err
	}
	db, err := c.open()
	if err != nil {
		return err
	}
	steps, err := db.Migrate(ctx)
	if err == nil {
		printInfo("The schema is up to date, after %s.", fleet.Count(steps, "step"))
	}
	return err
}

type releaseFileCommand struct {
	storageFlags
}

func (c *releaseFileCommand) Run(ctx context.Context, db *store.Store) error {
	released, err := db.ReleaseFile(ctx, fleet.At(time.Now()))
	if err == nil {
		printInfo("Released %s. Editing or reloading the file would take them back. "+
			"A private address now needs --allow-net.", fleet.Count(released, "fleet"))
	}
	return err
}

type exportCommand struct {
	storageFlags
}

func (c *exportCommand) Run(ctx context.Context) error {
	if isTerminal(os.Stdout) {
		return errors.New("an export is binary; send it to a file, as in `ajar export > ajar.export`")
	}
	if err := c.checkExists(); err != nil {
		return err
	}
	hideFromOthers(os.Stdout)
	db, err := c.storage().Open() // not migrated: an export changes nothing
	if err != nil {
		return err
	}
	defer db.Close()
	return withProgress("Exported", func(progress store.Progress) error { return db.Export(ctx, os.Stdout, progress) })
}

// hideFromOthers is for a file that a shell has made, which others can usually read.
func hideFromOthers(file *os.File) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if err := file.Chmod(info.Mode().Perm() &^ 0o077); err != nil {
			printInfo("ajar: warning: the export holds secrets, and others may be able to read it: %v", err)
		}
	}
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
	lastPrinted := time.Now()
	err := work(func(table string, rows int64) {
		total = rows
		if time.Since(lastPrinted) > 2*time.Second {
			printInfo("%d rows so far, now %s.", rows, table)
			lastPrinted = time.Now()
		}
	})
	if err == nil {
		printInfo("%s %d rows.", done, total)
	}
	return err
}
