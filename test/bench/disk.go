package main

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"ajar/fleet"
)

// disk weighs all that a day of 40-door fleets adds to the database: reports with their timings,
// findings, timeline, evidence, alerts and every index. The write-ahead log is reused, and left out.
func disk(r *run) {
	for _, kind := range databases {
		r.try(string(kind), func(r *run) {
			s := r.newSite(kind).load(fortyDoors.file(10, 30*time.Second)).addRegions(len(regionNames)).serve()
			regions := s.newReporters(fortyDoors)
			before := s.size()
			regions.reportPast(r.length(fleet.Day, 6*time.Hour))
			results := int(regions.stored.Load()) * fortyDoors.doors
			each := float64(s.size()-before) / float64(results)
			r.result(fmt.Sprintf("%s, %d door results", kind, results), fmt.Sprintf("%.1f bytes each", each), "20",
				each <= 20)
		})
	}
}

// size counts the database's pages in use. A plain VACUUM stands in for autovacuum, which
// would have run many times in the day that is squeezed into seconds here.
func (s *site) size() (bytes int64) {
	driver := "sqlite"
	source := s.storage.SQLitePath()
	query := `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	if s.cluster != nil {
		driver = "pgx"
		source = s.storage.DatabaseURL
		query = `SELECT pg_database_size(current_database())`
		s.check(s.cluster.Run("vacuumdb", "-d", source))
	}
	db, err := sql.Open(driver, source)
	s.check(err)
	defer db.Close()
	s.check(db.QueryRowContext(context.Background(), query).Scan(&bytes))
	return bytes
}
