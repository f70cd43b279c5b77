package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"ajar/cmd/ajar/serve"
	"ajar/manage"
	"ajar/store"
)

// storageFlags say where the database is. A command that embeds them can take a *store.Store or
// the operator's manage.Caller as a parameter of Run: kong calls the Provide methods for those.
type storageFlags struct {
	Data string `default:"ajar-data" placeholder:"DIR" help:"The data folder (${default})."`
	DB   string `name:"db" placeholder:"URL" help:"A PostgreSQL URL, in place of the SQLite database in the data folder."`

	// opened is the store that AfterRun closes.
	opened *store.Store
}

func (f *storageFlags) storage() serve.Storage { return serve.Storage{Dir: f.Data, DatabaseURL: f.DB} }

// checkExists fails if there is no embedded database yet. Most commands would do nothing
// useful with a new one, and it usually means the wrong folder.
func (f *storageFlags) checkExists() error {
	path := f.storage().SQLitePath()
	if _, err := os.Stat(path); f.DB == "" && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no database at %s; give the --data or --db that `ajar serve` uses", path)
	}
	return nil
}

// open opens the store once, and creates it if need be. migrated is how many steps its schema took.
func (f *storageFlags) open(ctx context.Context) (db *store.Store, migrated int, err error) {
	if f.opened != nil {
		return f.opened, 0, nil
	}
	f.opened, err = f.storage().Open()
	if err != nil {
		return nil, 0, err
	}
	migrated, err = f.opened.Migrate(ctx)
	return f.opened, migrated, err
}

// ProvideStore opens a database that exists already.
func (f *storageFlags) ProvideStore(ctx context.Context) (*store.Store, error) {
	if err := f.checkExists(); err != nil {
		return nil, err
	}
	db, _, err := f.open(ctx)
	return db, err
}

// ProvideCaller acts as the operator, in the operator's organisation. It does not take the store
// from kong, which would put a type's name before the error.
func (f *storageFlags) ProvideCaller(ctx context.Context) (manage.Caller, error) {
	db, err := f.ProvideStore(ctx)
	return asOperator(db), err
}

func asOperator(db *store.Store) manage.Caller {
	return newService(db).As(store.Operator, "operator", store.Owner)
}

func newService(db *store.Store) *manage.Service { return &manage.Service{Store: db, Now: time.Now} }

// AfterRun is called by kong, whether or not the command failed.
func (f *storageFlags) AfterRun() error {
	if f.opened != nil {
		return f.opened.Close()
	}
	return nil
}

// creatingStorageFlags are for the commands that can come before the first `ajar serve`.
type creatingStorageFlags struct {
	storageFlags
}

// ProvideStore creates the database if there is none.
func (f *creatingStorageFlags) ProvideStore(ctx context.Context) (*store.Store, error) {
	if f.checkExists() != nil {
		printInfo("Making a new database at %s.", f.storage().SQLitePath())
	}
	db, _, err := f.open(ctx)
	return db, err
}
