// Package migrations holds the database schema, as numbered steps that serve both SQLite
// and PostgreSQL. A step that has been released never changes.
package migrations

import "embed"

//go:embed *.sql
var files embed.FS

// Steps returns the SQL of each step, in PostgreSQL's spelling and in the order of
// their names. A database's version is the number of steps that it has taken.
func Steps() []string {
	// Embedded files can always be read.
	entries, _ := files.ReadDir(".")
	steps := make([]string, len(entries))
	for i, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		steps[i] = string(text)
	}
	return steps
}
