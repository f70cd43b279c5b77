package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"ajar/migrations"
)

// ErrTooNew means that a later Ajar wrote the data.
var ErrTooNew = errors.New("it was written by a newer Ajar; upgrade this one")

// Migrate brings the schema up to date in one transaction, and returns how many steps that
// took. Processes that start together take turns, and a newer database is left untouched.
func (s *Store) Migrate(ctx context.Context) (taken int, err error) {
	err = s.write(ctx, "migrating the database", func(q *queries) {
		q.run(s.dialect.lockSchema)
		taken = q.migrate(migrations.Steps())
		q.seed()
	})
	from := len(migrations.Steps()) - taken
	if err == nil && 0 < from && from < authorshipStep {
		s.eraseFreeSpace(ctx)
	}
	return taken, err
}

func (q *queries) hasTable(name string) bool {
	var tables int
	q.query(q.dialect.countTables, name).into(&tables)
	return tables > 0
}

func (q *queries) schemaVersion() (version int) {
	if q.hasTable("ajar_schema") {
		q.query(`SELECT version FROM ajar_schema`).into(&version)
	}
	return version
}

func (q *queries) refuseNewer(version int) {
	if known := len(migrations.Steps()); version > known {
		q.fail(fmt.Errorf("the schema is version %d and this program knows %d: %w", version, known, ErrTooNew))
	}
}

const authorshipStep = 5

// finishers do what SQL cannot, right after the step with that number.
var finishers = map[int][]func(*queries){
	authorshipStep: {(*queries).eraseOldSecrets, (*queries).unclaimDestinations},
	8:              {(*queries).recoverAlarms},
	10:             {(*queries).reserveFromAudit},
	12:             {(*queries).measureIncidents},
	30:             {(*queries).joinLatencyRing},
}

func (q *queries) migrate(steps []string) (taken int) {
	version := q.schemaVersion()
	q.refuseNewer(version)
	if version >= len(steps) {
		return 0
	}
	if version == 0 {
		q.run(`CREATE TABLE ajar_schema (version BIGINT NOT NULL)`)
		q.run(`INSERT INTO ajar_schema VALUES (0)`)
	}
	for i, step := range steps[version:] {
		q.run(q.dialect.schema.Replace(step))
		for _, finish := range finishers[version+i+1] {
			q.run(q.dialect.allowIdling)
			finish(q)
		}
	}
	q.run(`UPDATE ajar_schema SET version = ?`, len(steps))
	return len(steps) - version
}

// seed writes the rows that every database has.
func (q *queries) seed() {
	q.seedShards()
	if q.count(`installation`) == 0 {
		q.run(`INSERT INTO installation (id, seq, last_fleet, current_file) VALUES (?, 0, 0, '')`, rand.Text())
		q.addOrg(OperatorSlug, "Status")
	}
}
