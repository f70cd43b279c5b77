package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	moderncsqlite "modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// dialect is everything that differs between the two databases. An empty statement is skipped.
type dialect struct {
	// placeholders rewrites a query's question marks.
	placeholders func(query string) string
	// schema rewrites a migration.
	schema         *strings.Replacer
	consistentRead sql.IsolationLevel
	// SQLite spends more on parsing an insert than on running it, so it runs one small statement
	// many times. PostgreSQL pays for each round trip, and PgBouncer forbids named statements.
	keepsStatements  bool
	rowsPerStatement int
	// repeatedOptions go before the arguments of a statement whose text seldom varies.
	repeatedOptions []any
	// rowSource is the part of an insert that gives so many rows, whose values come one row after another.
	rowSource func(table string, values []any, rows int) (source string, args []any)
	// limitIdling and allowIdling last for one transaction.
	limitIdling, allowIdling string
	// lockSchema makes concurrent migrations take turns.
	lockSchema string
	// forUpdate ends a query that locks its rows. SQLite has one writer, and so needs neither it nor lockShards.
	forUpdate string
	// lockShards takes a lock for each shard in the list that is put in place of %s.
	lockShards string
	// compact rewrites the database without what has been deleted, and flush then empties its log.
	compact, flush string
	// countTables counts the tables with a given name.
	countTables string
	// replicaLag gives the furthest standby's lag, in seconds.
	replicaLag string
}

var sqlite = dialect{
	keepsStatements:  true,
	rowsPerStatement: 25,
	rowSource:        listRows,
	placeholders:     func(query string) string { return query },
	schema: strings.NewReplacer(
		"BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT",
		"BYTEA", "BLOB", ` COLLATE "C"`, "", "/* clustered */", "WITHOUT ROWID"),
	compact:     `VACUUM`,
	flush:       `PRAGMA wal_checkpoint(TRUNCATE)`,
	countTables: `SELECT count(*) FROM sqlite_schema WHERE name = ?`,
	replicaLag:  `SELECT 0`,
}

// Nothing here outlives a transaction, so it all works behind PgBouncer in any mode.
var postgres = dialect{
	// pgx then remembers its types and uses binary both ways, still with no named statement.
	repeatedOptions:  []any{pgx.QueryExecModeCacheDescribe},
	rowsPerStatement: 500,
	rowSource:        unnestColumns,
	placeholders:     numberPlaceholders,
	schema:           strings.NewReplacer(),
	consistentRead:   sql.LevelRepeatableRead,
	// A process frozen in a transaction would otherwise hold its locks, its leases' among them.
	limitIdling: `SET LOCAL idle_in_transaction_session_timeout = '4s'`,
	allowIdling: `SET LOCAL idle_in_transaction_session_timeout = 0`,
	lockSchema:  `SELECT pg_advisory_xact_lock(hashtext('ajar schema'))`,
	forUpdate:   ` FOR UPDATE`,
	lockShards:  `SELECT pg_advisory_xact_lock(hashtext('ajar shard'), id) FROM unnest(ARRAY[%s]) AS id`,
	countTables: `SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?`,
	replicaLag:  `SELECT coalesce(max(extract(epoch FROM replay_lag)), 0)::float8 FROM pg_stat_replication`,
}

func listRows(_ string, values []any, rows int) (source string, args []any) {
	tuple := placeholders(len(values) / rows)
	return "VALUES " + tuple + strings.Repeat(","+tuple, rows-1), values
}

// unnestColumns sends an array for each column. PostgreSQL then plans the same short statement however many rows
// there are.
func unnestColumns(table string, values []any, rows int) (source string, args []any) {
	name, columns, _ := strings.Cut(strings.TrimSuffix(table, ")"), "(")
	width := len(values) / rows
	var arrays []string
	for i, column := range strings.Split(columns, ",") {
		array := make(pgtype.FlatArray[any], rows)
		for row := range array {
			array[row] = values[row*width+i]
		}
		args = append(args, array)
		// The second array is never used, and gives the first its column's type.
		arrays = append(arrays, "coalesce(?, ARRAY[(NULL::"+name+")."+column+"])")
	}
	return "SELECT * FROM unnest(" + strings.Join(arrays, ",") + ")", args
}

func numberPlaceholders(query string) string {
	var numbered strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(part)
	}
	return numbered.String()
}

// Without secure_delete, a secret that was replaced would stay in the file's free pages.
const sqliteWriteOptions = "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
	"&_pragma=foreign_keys(1)&_pragma=journal_size_limit(67108864)&_pragma=cache_size(-16384)" +
	"&_pragma=secure_delete(1)"

// OpenSQLite opens the database file, and creates it if need be. Call Migrate next.
func OpenSQLite(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// The file holds secrets, and SQLite would create it readable by all. It is not
	// opened if it exists: closing it would drop this process's locks on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("creating the database: %w", err)
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(10000)"
	writes, err := sql.Open("sqlite", address+sqliteWriteOptions)
	if err != nil {
		return nil, err
	}
	reads, err := sql.Open("sqlite", address+"&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	writes.SetMaxOpenConns(1)
	awaitWAL(writes)
	reads.SetMaxOpenConns(poolSize)
	reads.SetMaxIdleConns(poolSize)
	return &Store{writes: writes, reads: reads, dialect: sqlite, turns: newTurns(), findings: newFindingsCache()}, nil
}

// awaitWAL makes the first connection. When processes turn a new file to WAL together, SQLite
// refuses all but one without waiting. Any other failure shows again at first use.
func awaitWAL(db *sql.DB) {
	for range 500 {
		failure, failed := errors.AsType[*moderncsqlite.Error](db.Ping())
		if !failed || failure.Code()&0xff != sqlitelib.SQLITE_BUSY {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

const poolSize = 12

// OpenPostgres prepares to use the database at the URL. It does not connect, so that an
// aggregator can start while its database is away. Call Migrate next.
func OpenPostgres(databaseURL string) (*Store, error) {
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		// pgx's own message quotes the URL, and cannot always find the password in a bad one.
		return nil, errors.New("the database URL is not valid; write it like postgres://user:password@host:5432/ajar")
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // no named statements, for PgBouncer
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 2 * time.Second
	}
	if config.ValidateConnect == nil {
		// Given several hosts, follow whichever is the primary.
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	db.SetConnMaxLifetime(5 * time.Minute) // Fly's proxy cuts connections at ten
	return &Store{writes: db, reads: db, dialect: postgres, turns: newTurns(), findings: newFindingsCache()}, nil
}

// Reconnect drops the idle connections. After a failure they may all lead to a
// server that has gone silent, and each would cost a time-out to find that out.
func (s *Store) Reconnect() {
	s.reads.SetMaxIdleConns(0)
	s.reads.SetMaxIdleConns(poolSize)
}

// ReplicaLag is how far the slowest standby is behind. With none, it is zero.
func (s *Store) ReplicaLag(ctx context.Context) (time.Duration, error) {
	var seconds float64
	err := s.readDirect(ctx, "reading the replica lag", func(q *queries) {
		q.query(s.dialect.replicaLag).into(&seconds)
	})
	return time.Duration(seconds * float64(time.Second)), err
}
