package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"ajar/test/pgtest"
)

// databaseCommands returns a command line for each command that only works on a database.
func databaseCommands() (lines [][]string) {
	for _, command := range newParser(&commands{}).Model.Leaves(true) {
		line := strings.Fields(command.FullPath())[1:]
		usesDatabase := slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return f.Name == "db" })
		if !usesDatabase || line[0] == "serve" || line[0] == "import" {
			continue
		}
		for _, argument := range command.Positional {
			if argument.Required {
				line = append(line, "1")
			}
		}
		for _, flag := range command.Flags {
			if flag.Required {
				line = append(line, "--"+flag.Name+"=1h")
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestNoCommandMakesADatabaseInTheWrongFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range databaseCommands() {
		err := run(t.Context(), line)
		files, _ := os.ReadDir(".")
		if err == nil || len(files) > 0 {
			t.Fatalf("%v left %v: %v", line, files, err)
		}
		if slices.Contains(line, "add") && !strings.HasPrefix(err.Error(), "there is no database") {
			t.Errorf("%v says %v", line, err)
		}
	}
	mustRun(t, "migrate --create")
	mustRun(t, "region add aws")
}

func TestNoCommandFillsTheWrongPostgreSQLDatabase(t *testing.T) {
	t.Setenv("AJAR_DB", pgtest.NewServer(t).NewDatabase(t))
	for range 2 {
		if err := run(t.Context(), []string{"region", "add", "aws"}); err == nil ||
			!strings.Contains(err.Error(), "holds nothing of Ajar's") {
			t.Fatalf("got %v", err)
		}
	}
	mustRun(t, "migrate")
	mustRun(t, "region add aws")
}

func TestOnlyItsOwnerCanReadAnExport(t *testing.T) {
	t.Chdir(t.TempDir())
	mustRun(t, "migrate --create")
	file, err := os.Create("ajar.export")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Chmod(0o644); err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	mustRun(t, "export")
	if info, err := file.Stat(); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("the export is %+v: %v", info, err)
	}
}

func mustRun(t *testing.T, line string) {
	t.Helper()
	if err := run(t.Context(), strings.Fields(line)); err != nil {
		t.Fatalf("ajar %s: %v", line, err)
	}
}
