package gatus

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
)

// table says where a service's past is.
type table uint8

const (
	noTable table = iota
	endpointTable
	suiteTable
)

func intervalOf(spec config.Spec) time.Duration {
	interval, err := config.ParseDuration(string(cmp.Or(spec.Period, spec.Interval)))
	if err != nil {
		return usualInterval // it is a variable
	}
	return interval
}

var keySeparator = regexp.MustCompile(`[/_., #+&]`)

// key is what Gatus's database knows a service by.
func (s service) key() string {
	part := func(text string) string {
		return keySeparator.ReplaceAllString(strings.TrimSpace(strings.ToLower(text)), "-")
	}
	return part(s.group) + "_" + part(s.name)
}

func (c *converter) readHistory(ctx context.Context) error {
	storage := c.root.In("storage").Get("type")
	switch {
	case len(c.databases) > 1:
		return errors.New("there are several databases among these files; give the config and only its own")
	case len(c.databases) == 1:
		return c.databases[0].WithDatabase(ctx, func(db *sql.Conn) error { return c.readDatabase(ctx, db) })
	case storage.Text == "sqlite":
		storage.Remark("to bring the history too, give the SQLite database with the config")
	case storage.Text == "postgres":
		storage.Remark("history comes only from a SQLite database")
	}
	return nil
}

func (c *converter) readDatabase(ctx context.Context, db *sql.Conn) error {
	tables, err := importer.Tables(ctx, db)
	if err != nil {
		return err
	}
	if !tables["endpoint_uptimes"] {
		return errors.New("it is not Gatus's database, which has the table endpoint_uptimes")
	}
	records := map[table]map[string]*record{endpointTable: {}, suiteTable: {}}
	for _, s := range c.services {
		if s.table != noTable {
			records[s.table][s.key()] = &record{interval: s.interval}
		}
	}
	err = readEndpoints(ctx, db, records[endpointTable])
	if err == nil && tables["suite_results"] {
		err = readSuites(ctx, db, records[suiteTable])
	}
	for _, s := range c.services {
		spans := records[s.table][s.key()].history()
		if len(spans) > 0 {
			c.Imported.History = append(c.Imported.History, config.ImportedHistory{Fleet: s.fleet, Spans: spans})
		} else if !s.paused {
			c.At("", s.fleet).Remark("the database has no history under this group and name")
		}
	}
	return err
}

func readEndpoints(ctx context.Context, db *sql.Conn, records map[string]*record) error {
	const tallies = `SELECT endpoint_key, hour_unix_timestamp, total_executions, successful_executions
		FROM endpoint_uptimes JOIN endpoints USING (endpoint_id) ORDER BY hour_unix_timestamp`
	err := importer.EachRow(ctx, db, tallies, func(row *sql.Rows) error {
		var key string
		var start int64
		var t tally
		err := row.Scan(&key, &start, &t.total, &t.passed)
		if r := records[key]; r != nil {
			t.start = time.Unix(start, 0)
			r.tallies = append(r.tallies, t)
		}
		return err
	})
	if err != nil {
		return err
	}
	const changes = `SELECT endpoint_key, event_timestamp, event_type = 'HEALTHY', event_type = 'START'
		FROM endpoint_events JOIN endpoints USING (endpoint_id) ORDER BY endpoint_event_id`
	err = importer.EachRow(ctx, db, changes, func(row *sql.Rows) error {
		var key string
		var change result
		var isStart bool
		err := row.Scan(&key, &change.at, &change.passed, &isStart)
		if r := records[key]; r != nil && isStart {
			r.first = change.at
		} else if r != nil {
			r.changes = append(r.changes, change)
		}
		return err
	})
	if err != nil {
		return err
	}
	const lastResults = `SELECT endpoint_key, timestamp FROM endpoint_results JOIN endpoints USING (endpoint_id)
		WHERE endpoint_result_id IN (SELECT max(endpoint_result_id) FROM endpoint_results GROUP BY endpoint_id)`
	return importer.EachRow(ctx, db, lastResults, func(row *sql.Rows) error {
		var key string
		var last time.Time
		err := row.Scan(&key, &last)
		if r := records[key]; r != nil {
			r.last = last
		}
		return err
	})
}

// readSuites has only the last results to go by, since Gatus keeps no uptime for a suite.
func readSuites(ctx context.Context, db *sql.Conn, records map[string]*record) error {
	const results = `SELECT suite_key, timestamp, success FROM suite_results JOIN suites USING (suite_id)
		ORDER BY suite_result_id`
	return importer.EachRow(ctx, db, results, func(row *sql.Rows) error {
		var key string
		var run result
		err := row.Scan(&key, &run.at, &run.passed)
		if r := records[key]; r != nil {
			r.runs = append(r.runs, run)
		}
		return err
	})
}
