package store

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/migrations"
)

func quiet(string, int64) {}

func export(t *testing.T, s *Store) []byte {
	var dump bytes.Buffer
	check(t, s.Export(t.Context(), &dump, quiet))
	return dump.Bytes()
}

const storedReports = 101

// filled returns a database with something of every kind in it.
func filled(t *testing.T, open open) *Store {
	s := migrated(t, open)
	apply(t, s, configOf("web", "mail"), noon)
	must(s.AddRegion(t.Context(), 0, "aws", noon))
	check(t, commit(t, s, lead(t, s, "a"), sampleJudgement()))
	check(t, s.Subscribe(t.Context(), Operator, Subscriber{Page: OperatorSlug, Email: "visitor@example.com"}, noon,
		func(string) fleet.Event { return fleet.Event{ID: "ask"} }))
	for i := range fleet.Instant(storedReports) {
		addReport(t, s, noon+i*30_000, 1, "findings", i%2 == 0)
	}
	return s
}

func testCrossExport(t *testing.T, databases ...open) {
	dump := export(t, filled(t, databases[0]))
	for i, open := range databases[1:] {
		s := open()
		if i%2 == 0 {
			must(s.Migrate(t.Context())) // a database that is migrated but unused counts as empty
		}
		check(t, s.Import(t.Context(), bytes.NewReader(dump), quiet))
		again := export(t, s)
		equal(t, "the export after an import", again, dump)
		// The queues must go on from where they were.
		check(t, commit(t, s, lead(t, s, "b"), Judgement{Alerts: []Alert{alertFor("up", 1, "hook")}}))
		equal(t, "the newest delivery", must(s.Deliveries(t.Context(), Operator, 0, 1))[0].Event.ID, "up")
		dump = export(t, s)
	}
}

func testDamagedImport(t *testing.T, open open) {
	dump := export(t, filled(t, newSQLite(t)))
	s := migrated(t, open)
	before := export(t, s)
	flipped := slices.Clone(dump)
	flipped[len(flipped)-6] ^= 1
	for what, input := range map[string][]byte{
		"nothing": nil, "text": []byte("title: Status\n"), "half": dump[:len(dump)/2],
		"all but a byte": dump[:len(dump)-1], "a wrong checksum": flipped, "two exports": slices.Concat(dump, dump),
	} {
		err := s.Import(t.Context(), bytes.NewReader(input), quiet)
		if err == nil || !strings.Contains(err.Error(), "export") {
			t.Errorf("importing %s gave %v", what, err)
		}
		equal(t, "the database after importing "+what, export(t, s), before)
	}
}

func testImportRefusesData(t *testing.T, open open) {
	s := migrated(t, open)
	must(s.AddRegion(t.Context(), 0, "aws", noon))
	dump := export(t, s)
	if err := s.Import(t.Context(), bytes.NewReader(dump), quiet); !errors.Is(err, ErrNotEmpty) {
		t.Fatalf("got %v", err)
	}
	equal(t, "the database", export(t, s), dump)
}

func testEveryTableIsExported(t *testing.T, open open) {
	s := migrated(t, open)
	schema := strings.Join(migrations.Steps(), "\n")
	for _, match := range regexp.MustCompile(`CREATE TABLE (\w+)`).FindAllStringSubmatch(schema, -1) {
		table := match[1]
		listed := slices.ContainsFunc(dumped, func(d dumpedTable) bool { return d.name == table })
		if listed {
			must(s.reads.Exec(`SELECT * FROM ` + table))
		} else if !slices.Contains(undumped, table) {
			t.Errorf("table %s is not exported", table)
		}
	}
}

var rewrite = flag.Bool("rewrite", false, "write testdata/schema-1.export afresh; never once schema 1 is released")

func testStoredExport(t *testing.T, open open) {
	const path = "testdata/schema-1.export"
	if *rewrite {
		check(t, os.WriteFile(path, export(t, filled(t, newSQLite(t))), 0o644))
	}
	s := open()
	check(t, s.Import(t.Context(), bytes.NewReader(must(os.ReadFile(path))), quiet))
	got := must(s.ChangesSince(t.Context(), Position{}))
	want := sampleJudgement().Changes
	equal(t, "fleets", []*fleet.Fleet{got.Fleets[0].Fleet, got.Fleets[1].Fleet}, configOf("web", "mail").Fleets)
	equal(t, "spans", got.Spans, want.Spans)
	equal(t, "incidents", got.Incidents, want.Incidents)
	equal(t, "latencies", got.Latencies, want.Latencies)
	equal(t, "reports", len(must(s.Arrivals(t.Context(), AllShards, ArrivalKey{}, 1000))), storedReports)
}
