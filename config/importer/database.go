package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const sqliteHeader = "SQLite format 3\x00"

// IsDatabase reports whether the file is SQLite's.
func (f File) IsDatabase() bool {
	head, _ := f.head(int64(len(sqliteHeader))) // reading it as text gives the error
	return string(head) == sqliteHeader
}

// WithDatabase lets read query a SQLite file, which may be a stranger's or still in use. Nothing is written
// to it, and its views, which could run without end, are refused.
func (f File) WithDatabase(ctx context.Context, read func(*sql.Conn) error) error {
	if err := f.withDatabase(ctx, read); err != nil {
		return fmt.Errorf("reading %s: %w", f.Name, err)
	}
	return nil
}

func (f File) withDatabase(ctx context.Context, read func(*sql.Conn) error) error {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return err
	}
	const options = "mode=ro&_pragma=trusted_schema(0)&_pragma=cell_size_check(1)&_pragma=busy_timeout(5000)"
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// This also bounds what a generated column can make.
	const longestValue = 4 << 20
	if _, err := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_LENGTH, longestValue); err != nil {
		return err
	}
	var computed int
	const count = `SELECT count(*) FROM sqlite_schema WHERE type = 'view' OR type = 'table' AND rootpage = 0`
	if err := conn.QueryRowContext(ctx, count).Scan(&computed); err != nil {
		return err
	}
	if computed > 0 {
		return errors.New("it has views or virtual tables, which no monitor makes; drop them from a copy")
	}
	return read(conn)
}

// EachRow runs a query, and stops at read's first error.
func EachRow(ctx context.Context, db *sql.Conn, query string, read func(*sql.Rows) error) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := read(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Tables reports which tables a database has.
func Tables(ctx context.Context, db *sql.Conn) (map[string]bool, error) {
	tables := map[string]bool{}
	err := EachRow(ctx, db, `SELECT name FROM sqlite_schema WHERE type = 'table'`, func(row *sql.Rows) error {
		var name string
		err := row.Scan(&name)
		tables[name] = true
		return err
	})
	return tables, err
}
