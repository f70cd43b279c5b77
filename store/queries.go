package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"ajar/fleet/wire"
)

// queries runs SQL and keeps the first error, after which it does nothing. A transaction
// then reads as a plain list of steps, and is rolled back if any of them failed.
type queries struct {
	ctx context.Context
	on  interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	// prepared is nil unless statements are kept, which is for the length of a transaction.
	prepared map[string]*sql.Stmt
	dialect  dialect
	err      error
	// entry, if set, is logged when the write ends.
	entry *AuditEntry
}

func (q *queries) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

// run executes a statement, and returns how many rows it changed.
func (q *queries) run(query string, args ...any) int64 {
	if q.err != nil || query == "" {
		return 0
	}
	result, err := q.exec(query, args)
	q.fail(err)
	if err != nil {
		return 0
	}
	changed, err := result.RowsAffected()
	q.fail(err)
	return changed
}

func (q *queries) exec(query string, args []any) (sql.Result, error) {
	if len(args) == 0 {
		return q.on.ExecContext(q.ctx, query)
	}
	if q.prepared == nil {
		return q.on.ExecContext(q.ctx, q.dialect.placeholders(query), args...)
	}
	statement, err := q.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(q.ctx, args...)
}

func (q *queries) prepare(query string) (*sql.Stmt, error) {
	if q.prepared[query] == nil {
		statement, err := q.on.PrepareContext(q.ctx, q.dialect.placeholders(query))
		if err != nil {
			return nil, err
		}
		q.prepared[query] = statement
	}
	return q.prepared[query], nil
}

// selection is a query that has yet to run.
type selection struct {
	q     *queries
	query string
	args  []any
	kept  bool
}

func (q *queries) query(query string, args ...any) selection {
	return selection{q: q, query: query, args: args}
}

// keptQuery is query for one that a transaction repeats, and never within its own rows.
func (q *queries) keptQuery(query string, args ...any) selection {
	return selection{q: q, query: query, args: slices.Concat(q.dialect.repeatedOptions, args), kept: q.prepared != nil}
}

func (s selection) rows() (*sql.Rows, error) {
	if !s.kept {
		return s.q.on.QueryContext(s.q.ctx, s.q.dialect.placeholders(s.query), s.args...)
	}
	statement, err := s.q.prepare(s.query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(s.q.ctx, s.args...)
}

// each scans every row into the columns, and calls visit after each.
func (s selection) each(visit func(), columns ...any) {
	s.scan(func(rows *sql.Rows) {
		s.q.fail(rows.Scan(columns...))
		if s.q.err == nil {
			visit()
		}
	})
}

func (s selection) scan(visit func(*sql.Rows)) {
	if s.q.err != nil {
		return
	}
	rows, err := s.rows()
	s.q.fail(err)
	if err != nil {
		return
	}
	defer rows.Close()
	for s.q.err == nil && rows.Next() {
		visit(rows)
	}
	s.q.fail(rows.Err())
}

// into scans the only row, and reports whether there was one.
func (s selection) into(columns ...any) bool {
	found := false
	s.each(func() { found = true }, columns...)
	return found
}

// count counts the rows that "SELECT ... FROM from" would give.
func (q *queries) count(from string, args ...any) (rows int) {
	q.query(`SELECT count(*) FROM `+from, args...).into(&rows)
	return rows
}

// collect scans each row into the columns, which point into row, and returns a copy of row for each.
func collect[T any](s selection, row *T, columns ...any) (rows []T) {
	s.each(func() { rows = append(rows, *row) }, columns...)
	return rows
}

// only returns the one row that was found, or fails with ErrNotFound.
func only[T any](q *queries, rows []T) (row T) {
	if len(rows) == 0 {
		q.fail(ErrNotFound)
		return row
	}
	return rows[0]
}

// insert writes rows in a few large statements: "INSERT INTO table VALUES rows conflict".
// The table comes with its columns, as in "spans (fleet_id, seq)".
func insert[T any](q *queries, table string, rows []T, conflict string, values func(T) []any) {
	for statement, args := range insertions(q, table, rows, conflict, values) {
		q.run(statement, slices.Concat(q.dialect.repeatedOptions, args)...)
	}
}

// insertions yields the statements of insert, each with its arguments.
func insertions[T any](
	q *queries, table string, rows []T, conflict string, values func(T) []any,
) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		var args []any
		for chunk := range slices.Chunk(rows, q.dialect.rowsPerStatement) {
			args = args[:0]
			for _, row := range chunk {
				args = append(args, values(row)...)
			}
			source, sourceArgs := q.dialect.rowSource(table, args, len(chunk))
			if !yield("INSERT INTO "+table+" "+source+" "+conflict, sourceArgs) {
				return
			}
		}
	}
}

// placeholders writes a list of so many parameters, which is at least one.
func placeholders(count int) string { return "(?" + strings.Repeat(",?", count-1) + ")" }

// numbers writes a list for IN. Numbers need no quoting, and no limit on parameters applies.
func numbers[N ~int | ~int64](ids []N) string {
	list := []byte{'('}
	for _, id := range ids {
		list = append(strconv.AppendInt(list, int64(id), 10), ',')
	}
	list[len(list)-1] = ')'
	return string(list)
}

// text makes any string into one that PostgreSQL takes.
func text(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "?") }

// orNewest turns a page's cursor into an upper bound on ids.
func orNewest(before int64) int64 { return cmp.Or(before, math.MaxInt64) }

func (q *queries) toJSON(value any) string {
	encoded, err := json.Marshal(value)
	q.fail(err)
	return string(encoded)
}

func fromJSON[T any](q *queries, encoded string) (value T) {
	q.fail(json.Unmarshal([]byte(encoded), &value))
	return value
}

func fromCBOR[T any](q *queries, body []byte) *T {
	value, err := wire.Unmarshal[T](body)
	q.fail(err)
	if err != nil {
		return new(T)
	}
	return value
}
