package main

import (
	"os"
	"strings"
	"testing"

	"ajar/config"
)

func TestInitWritesNoFileThatIsTooLargeToLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	c := initCommand{File: "ajar.yaml"}
	err := c.write(make([]byte, config.MaxBytes+1), 1, 0o600)
	if files, _ := os.ReadDir("."); err == nil || !strings.Contains(err.Error(), "over 4 MiB") || len(files) > 0 {
		t.Errorf("it left %v: %v", files, err)
	}
}
