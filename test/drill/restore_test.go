//go:build drill && linux

package drill_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ajar/test/pgtest"
	"ajar/test/rig"
)

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func TestExportAndImport(t *testing.T) {
	server := pgtest.Server(pgtest.StartCluster(t).URL("postgres"))
	source := server.NewDatabase(t)
	in := install(t, "AJAR_DB="+source, "")
	in.probe(in.serve(1)...)
	in.operator.Must("incident", "open", "Café ☕", "With an *update*.")
	const older = 500_000
	pgtest.Server(source).Exec(t,
		fmt.Sprintf(`INSERT INTO reports (round_start, fleet_id, round_end, region_id, revision, digest, timings)
		SELECT round_start - n * 60000, fleet_id, round_end - n * 60000, region_id, revision, digest, timings
		FROM (SELECT * FROM reports LIMIT %d) AS sample, generate_series(1, %d) AS n`, steadyFleets/2,
			older/(steadyFleets/2)))

	var export string
	took := timed(func() { export = in.operator.Export() })
	measured(t, "%d reports: export from PostgreSQL while serving %v, %.1f MB", older, took, float64(len(export))/1e6)
	for name, m := range map[string]*rig.Machine{
		"SQLite":     rig.NewMachine(t),
		"PostgreSQL": rig.NewMachine(t, "AJAR_DB="+server.NewDatabase(t)),
	} {
		var again string
		measured(t, "%s: import %v, export %v", name, timed(func() { m.Import(export) }),
			timed(func() { again = m.Export() }))
		if again != export {
			t.Errorf("%s exported other bytes than it imported", name)
		}
		m.Serve("--no-local-probe").AwaitText("/", "Café ☕")
	}
}

func TestMoveToPostgreSQL(t *testing.T) {
	cluster := pgtest.StartCluster(t)
	in := install(t, "AJAR_DATA="+t.TempDir(), "")
	in.probe(in.serve(1)...)
	export := in.operator.Export()
	other := rig.NewMachine(t, "AJAR_DB="+cluster.URL("postgres"))
	other.Import(export)
	if other.Export() != export {
		t.Error("PostgreSQL exported other bytes than SQLite did while serving")
	}

	// For a move that loses nothing, stop first. The probers spool meanwhile, and keep their tokens.
	old := &in.aggregators[0]
	old.Kill()
	target := pgtest.Server(cluster.URL("postgres")).NewDatabase(t)
	moved := rig.NewMachine(t, "AJAR_DB="+target)
	moved.Import(in.operator.Export())
	old.Server = moved.Listen(strings.TrimPrefix(old.URL, "http://"), "serve", "--no-local-probe", "--metrics-listen",
		old.metrics)
	in.audit("pgx", target)
}

func TestPointInTime(t *testing.T) {
	archive, err := os.MkdirTemp("", "ajar-wal-")
	rig.Check(t, err)
	t.Cleanup(func() { os.RemoveAll(archive) })
	rig.Check(t, pgtest.HandOver(archive))
	cluster := pgtest.StartCluster(t, "archive_mode = on",
		fmt.Sprintf("archive_command = 'test ! -f %s/%%f && cp %%p %[1]s/%%f'", archive))
	in := install(t, "AJAR_DB="+cluster.URL("postgres"), "")
	in.probe(in.serve(1)...)
	base, err := cluster.NewStandby()
	rig.Check(t, err)
	t.Cleanup(func() { _ = base.Remove() })

	in.operator.Must("incident", "open", "Before the moment")
	in.awaitCurrent()
	moment := time.Now().UTC().Format("2006-01-02 15:04:05.000000+00")
	in.operator.Must("incident", "open", "After the moment")
	a := in.aggregators[0]
	a.AwaitText("/", "After the moment")

	began := time.Now()
	a.Kill()
	// this archives the last of the log
	rig.Check(t, cluster.Run("pg_ctl", "stop", "-w", "-m", "fast", "-D", cluster.Dir))
	rig.Check(t, os.Rename(filepath.Join(base.Dir, "standby.signal"), filepath.Join(base.Dir, "recovery.signal")))
	rig.Check(t, os.WriteFile(filepath.Join(base.Dir, "postgresql.auto.conf"), fmt.Appendf(nil,
		"port = %d\nrestore_command = 'cp %s/%%f %%p'\nrecovery_target_time = '%s'\nrecovery_target_action = 'promote'\n", cluster.Port, archive, moment), 0o600))
	rig.Check(t, base.Start())
	a.Restart()
	in.awaitCurrent()
	measured(t, "from stopping to current pages: %v", time.Since(began))
	page := a.Get("/").Body
	if !strings.Contains(page, "Before the moment") || strings.Contains(page, "After the moment") {
		t.Error("the page is not as it was at that moment")
	}
}
