package main

import (
	"os"
	"strings"
	"testing"
)

func TestOnlySomeCommandsMakeADatabase(t *testing.T) {
	for line, creates := range map[string]bool{
		"region add aws":  true,
		"org add Shop":    true,
		"token add main":  true,
		"migrate":         true,
		"region list":     false,
		"incident list":   false,
		"token list main": false,
	} {
		dir := t.TempDir()
		err := run(t.Context(), append(strings.Fields(line), "--data", dir))
		files, _ := os.ReadDir(dir)
		// SQLite keeps a journal beside the database until it is closed.
		if creates && (err != nil || len(files) != 1) {
			t.Errorf("%s left %v: %v", line, files, err)
		}
		if !creates && (err == nil || !strings.HasPrefix(err.Error(), "there is no database") || len(files) > 0) {
			t.Errorf("%s left %v: %v", line, files, err)
		}
	}
}
