package kuma

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"ajar/config/importer"
)

// database knows its tables, since each version of Kuma has added some.
type database struct {
	conn   *sql.Conn
	tables map[string]bool
}

func openDatabase(ctx context.Context, conn *sql.Conn) (database, error) {
	tables, err := importer.Tables(ctx, conn)
	if err == nil && (!tables["monitor"] || !tables["heartbeat"]) {
		err = errors.New("it is not Uptime Kuma's database, which has the tables monitor and heartbeat")
	}
	return database{conn: conn, tables: tables}, err
}

// rows returns none for a table that is not there.
func (db database) rows(ctx context.Context, table string) (all []row, err error) {
	const maxRows = 100_000
	if !db.tables[table] {
		return nil, nil
	}
	size := 0
	err = importer.EachRow(ctx, db.conn, `SELECT * FROM "`+table+`" ORDER BY rowid`, func(rows *sql.Rows) error {
		r, err := scanRow(rows)
		all = append(all, r)
		for key, value := range r {
			size += len(key) + len(value)
		}
		if len(all) > maxRows || size > importer.MaxTextBytes {
			return fmt.Errorf("the table %s is too large to convert", table)
		}
		return err
	})
	return all, err
}

func scanRow(rows *sql.Rows) (row, error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]sql.NullString, len(columns))
	pointers := make([]any, len(columns))
	for i := range values {
		pointers[i] = &values[i]
	}
	err = rows.Scan(pointers...)
	r := row{}
	for i, column := range columns {
		r[column] = values[i].String
	}
	return r, err
}

func readTable[T any](ctx context.Context, db database, table string, into *[]*T, create func() *T) error {
	rows, err := db.rows(ctx, table)
	if err != nil {
		return err
	}
	*into, err = decodeAll("the table "+table, rows, create)
	return err
}

func (db database) readInstance(ctx context.Context) (instance, error) {
	var in instance
	var tagged []*link
	err := cmp.Or(
		readTable(ctx, db, "monitor", &in.monitors, newMonitor),
		readTable(ctx, db, "notification", &in.notifications, blank),
		readTable(ctx, db, "monitor_notification", &in.listeners, blank),
		readTable(ctx, db, "monitor_tag", &tagged, blank),
		readTable(ctx, db, "proxy", &in.proxies, blank),
		readTable(ctx, db, "docker_host", &in.dockerHosts, blank),
		readTable(ctx, db, "maintenance", &in.maintenances, blank),
		readTable(ctx, db, "monitor_maintenance", &in.maintained, blank),
		readTable(ctx, db, "status_page", &in.pages, blank),
		readTable(ctx, db, "status_page_cname", &in.domains, blank),
		readTable(ctx, db, "group", &in.sections, blank),
		readTable(ctx, db, "monitor_group", &in.shown, blank),
		readTable(ctx, db, "incident", &in.incidents, blank),
		db.readSettings(ctx, &in.settings))
	in.hasTags = len(tagged) > 0
	if !db.tables["status_page"] && len(in.sections) > 0 {
		s := in.settings
		in.pages = []*statusPage{{
			Slug: "default", Title: s.Title, Description: s.Description, Icon: s.Icon, Theme: s.StatusPageTheme,
			Published: s.StatusPagePublished,
		}}
	}
	return in, err
}

func (db database) readSettings(ctx context.Context, into *settings) error {
	rows, err := db.rows(ctx, "setting")
	values := row{}
	for _, r := range rows {
		values[r["key"]] = textOf(json.RawMessage(r["value"]))
	}
	into.StatusPagePublished = true
	return cmp.Or(err, decode(values, into))
}
