package store

import (
	"bytes"
	"context"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/fleet/wire"
)

// eraseOldSecrets finishes the migration that added specs. Until then, revisions that were no
// longer in use kept their secrets, and doors had their targets' queries.
func (q *queries) eraseOldSecrets() {
	q.eraseOldRevisions()
	rewriteRows(q, "findings", "day", "digest", (*fleet.Findings).HideQueries)
	rewriteRows(q, "verdicts", "fleet_id", "seq", func(v *fleet.Verdict) { hideQueries(v.Doors) })
	rewriteRows(q, "evidence", "fleet_id", "round_start", func(e *Evidence) { hideQueries(e.Doors) })
	rewriteRows(q, "standings", "fleet_id", "seq", func(s *Standing) {
		for key, alarm := range s.Watch.Alarms {
			alarm.Door = alarm.Door.WithoutQuery()
			s.Watch.Alarms[key] = alarm
		}
		for _, certificate := range s.Watch.Certificates {
			for i, server := range certificate.Servers {
				certificate.Servers[i].Endpoint = fleet.HideQuery(server.Endpoint)
			}
		}
	})
}

// compactTimeout bounds how long eraseFreeSpace holds up a start.
const compactTimeout = 30 * time.Second

// eraseFreeSpace clears the secrets that an older Ajar deleted, and left in the file. That takes
// time and room. A database that lacks either must still open, so a failure is passed over.
func (s *Store) eraseFreeSpace(ctx context.Context) {
	if s.dialect.compact == "" {
		return
	}
	limited, cancel := context.WithTimeout(ctx, compactTimeout)
	defer cancel()
	_, _ = s.writes.ExecContext(limited, s.dialect.compact)
	_, _ = s.writes.ExecContext(ctx, s.dialect.flush)
}

func hideQueries(doors []fleet.DoorVerdict) {
	for i := range doors {
		doors[i].Door = doors[i].Door.WithoutQuery()
	}
}

func (q *queries) eraseOldRevisions() {
	type row struct {
		fleet, revision int64
		body            string
	}
	var r row
	var erased []row
	q.query(`SELECT r.fleet_id, r.revision, r.body FROM revisions r JOIN fleets f ON f.id = r.fleet_id
		WHERE r.revision <> f.revision OR f.place = 0`).each(func() {
		hidden := q.toJSON(config.WithoutSecrets(new(fromJSON[fleet.Fleet](q, r.body))))
		if hidden != r.body {
			erased = append(erased, row{r.fleet, r.revision, hidden})
		}
	}, &r.fleet, &r.revision, &r.body)
	for _, r := range erased {
		q.run(`UPDATE revisions SET body = ? WHERE fleet_id = ? AND revision = ?`, r.body, r.fleet, r.revision)
	}
}

// rewriteRows changes those CBOR bodies of a table that may hold a query. Two columns pick out each row.
func rewriteRows[T any](q *queries, table, first, second string, change func(*T)) {
	type row struct {
		first, second any
		body          []byte
	}
	var r row
	var changed []row
	q.query(`SELECT `+first+`, `+second+`, body FROM `+table).each(func() {
		if !bytes.ContainsRune(r.body, '?') {
			return
		}
		value := fromCBOR[T](q, r.body)
		change(value)
		if body := wire.Marshal(value); !bytes.Equal(body, r.body) {
			changed = append(changed, row{r.first, r.second, body})
		}
	}, &r.first, &r.second, &r.body)
	for _, r := range changed {
		q.run(`UPDATE `+table+` SET body = ? WHERE `+first+` = ? AND `+second+` = ?`, r.body, r.first, r.second)
	}
}
