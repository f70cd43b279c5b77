package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Missing skips a test that needs something not installed. In CI it fails instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s, and CI may not skip", what)
	}
	t.Skip(what)
}

// StartCluster runs a cluster of the test's own, for tests that crash it.
func StartCluster(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	c, err := NewCluster("", settings...)
	if errors.Is(err, ErrNoBinaries) {
		Missing(t, err.Error())
	}
	if err == nil {
		t.Cleanup(func() { _ = c.Remove() })
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const givenServer = "AJAR_TEST_POSTGRES"

// Server is the URL of a server on which a test may create databases.
type Server string

// NewServer returns the server in AJAR_TEST_POSTGRES, or else starts one.
func NewServer(t testing.TB) Server {
	t.Helper()
	if given := os.Getenv(givenServer); given != "" {
		return Server(given)
	}
	return Server(StartCluster(t, Throwaway...).URL("postgres"))
}

// NewDatabase returns the URL of an empty database, which is dropped when the test ends.
func (s Server) NewDatabase(t testing.TB) string {
	t.Helper()
	return s.CopyDatabase(t, "/template1")
}

// CopyDatabase is NewDatabase with the content of the one at a URL, to which nobody may be connected.
func (s Server) CopyDatabase(t testing.TB, original string) string {
	t.Helper()
	template, err := url.Parse(original)
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(string(s))
	if err != nil {
		t.Fatal(err)
	}
	name := "ajar_test_" + strings.ToLower(rand.Text())
	s.Exec(t, "CREATE DATABASE "+name+" TEMPLATE "+path.Base(template.Path))
	t.Cleanup(func() { s.Exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Exec runs one statement on a connection of its own.
func (s Server) Exec(t testing.TB, statement string) {
	t.Helper()
	ctx := context.Background() // a test's own context has ended by the time that it cleans up
	conn, err := pgx.Connect(ctx, string(s))
	if err == nil {
		_, err = conn.Exec(ctx, statement)
		conn.Close(ctx)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// OnBoth runs a test on a new SQLite database and on a new PostgreSQL one. Each call of open
// opens that same database again, as another process would. The package's TestMain must call RemoveShared.
func OnBoth[DB io.Closer](t *testing.T, sqlite, postgres func(string) (DB, error), test func(*testing.T, func() DB)) {
	t.Run("SQLite", func(t *testing.T) { test(t, Opener(t, sqlite, filepath.Join(t.TempDir(), "ajar.db"))) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Opener(t, postgres, SharedServer(t).NewDatabase(t))) })
}

// Opener returns a function that opens the database at an address until the test ends.
func Opener[DB io.Closer](t testing.TB, open func(string) (DB, error), address string) func() DB {
	return func() DB {
		db, err := open(address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		return db
	}
}
