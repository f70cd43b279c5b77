// Package migrations holds the database schema, as numbered steps that serve both SQLite
// and PostgreSQL. A step that has been released never changes.
package migrations

import _ "embed" // the steps are part of the binary

//go:embed 001_initial.sql
var initial string

//go:embed 002_accounts.sql
var accounts string

//go:embed 003_domains.sql
var domains string

//go:embed 004_signals.sql
var signals string

//go:embed 005_authorship.sql
var authorship string

//go:embed 006_registrars.sql
var registrars string

//go:embed 007_backups.sql
var backups string

//go:embed 008_outbox.sql
var outbox string

// Steps returns the SQL of each step, in PostgreSQL's spelling. A database's
// version is the number of steps that it has taken.
func Steps() []string {
	return []string{initial, accounts, domains, signals, authorship, registrars, backups, outbox}
}
