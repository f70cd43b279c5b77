package store

import (
	"flag"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/migrations"
	"ajar/test/pgtest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // most of their time is the wait for a database
	defer pgtest.RemoveShared()
	m.Run()
}

// open opens one new database as often as it is called, as separate processes would.
type open = func() *Store

// cases run on every kind of database.
var cases = map[string]func(*testing.T, open){
	"a newer database is refused untouched":         testNewerDatabase,
	"edits make revisions and delete no history":    testRevisions,
	"an old file does not undo a newer one":         testOldFile,
	"a file's renames act once":                     testRenames,
	"a rename keeps mutes and acknowledgements":     testRenamedOnCall,
	"a removed fleet's news goes where it was seen": testRemovedAudience,
	"imports are stored, and follow a rename":       testImports,
	"an upload waits an hour for its organisation":  testUploads,
	"a timer that comes back has its address":       testReturningTimer,
	"alarms keep the name that they were raised as": testRenamedAlarms,
	"a timer keeps only a token that Ajar made":     testTimerTokens,
	"a timer's signals merge in any order":          testSignals,
	"addresses given up earlier are reserved":       testReservingFromAudit,
	"incidents are measured as they are stored":     testIncidentUsage,
	"a deleted incident takes its notes and mail":   testDeletingAnIncident,
	"regions and their tokens":                      testRegions,
	"a region has several probers":                  testARegionsProbers,
	"organisations have regions of their own":       testOwnRegions,
	"the built-in region stays revoked":             testTheBuiltInRegionStaysRevoked,
	"answers go with their arrivals":                testAnswers,
	"the first report stands":                       testFirstReportStands,
	"retention takes old reports only":              testRetention,
	"each report enters the latency history once":   testLatencyCountsOnce,
	"latency outlives its reports, for 13 months":   testLatencyRetention,
	"aggregators that race count nothing twice":     testLatencyRace,
	"a deleted organisation's latency is erased":    testLatencyDeletion,
	"reports from before the history enter it":      testLatencyBackfill,
	"an old fence changes nothing":                  testFencing,
	"judges share the shards, each with a sequence": testSharing,
	"a claim outlasts the move of its shard":        testClaims,
	"arrivals go to their shards' judges":           testArrivalsByShard,
	"a judgement on old knowledge is refused":       testOvertaken,
	"a judgement keeps the edits made meanwhile":    testEditsDuringAJudgement,
	"a judgement leaves out a deleted tenant":       testDeletionDuringAJudgement,
	"changes come back as they were committed":      testChanges,
	"a deleted organisation's alarms end":           testDeletedOrgEndsAlarms,
	"a deleted organisation's recoveries run out":   testDeletedOrgTimeout,
	"a quiet organisation is erased at once":        testQuietDeletion,
	"a notice costs one row until it is sent":       testAudience,
	"customers hear only bulletins, and each once":  testBulletins,
	"a webhook that keeps failing is dropped":       testFailingHook,
	"the outbox keeps order for each fleet":         testOutboxOrder,
	"a corrected address gets what waited":          testCorrectedAddress,
	"both addresses of a move hear alarms end":      testMovedDestination,
	"a new destination hears what stands":           testNewDestination,
	"edited filters leave no alarm half told":       testEditedFilters,
	"a mended destination hears what it missed":     testMendedDestination,
	"a removed destination hears only endings":      testRemovedDestination,
	"a restored destination hears nothing twice":    testRestoredDestination,
	"an edit during an attempt loses nothing":       testEditDuringAnAttempt,
	"an alarm that may have arrived gets its end":   testUnconfirmedAlarm,
	"an alarm's subject may be of any length":       testLongSubject,
	"alarms with one cause are one message":         testCauses,
	"each address hears its own groups end":         testGroupsAndEdits,
	"a mended destination gets its groups":          testAMendedDestinationGetsItsGroups,
	"reminders and escalation stop once taken":      testEscalation,
	"a mute holds alarms, and not their ends":       testMute,
	"a correction goes to whoever heard":            testCorrectionsFollowTheirAlarms,
	"a cause is acknowledged as one":                testAcknowledgedCause,
	"follow-ups make no storm":                      testStormOfFollowUps,
	"a link is good for one alarm":                  testAlarmLinks,
	"no night leaves an alarm half told":            testRandomNights,
	"old news is not sent again":                    testSendAgain,
	"a dismissal lasts until the next try":          testDismissal,
	"a label outlives its address":                  testFormerLabels,
	"the file is logged when it changes something":  testFileIsLogged,
	"a wait belongs to the receiver":                testWaitsBelongToTheReceiver,
	"only standing alarms outlast a dead receiver":  testDeadReceiver,
	"whoever leaves gets no more mail":              testLeavingEndsMail,
	"letters are hidden, and kept only while due":   testLetters,
	"subscribers get notices only once confirmed":   testSubscribers,
	"a page that moves keeps its subscribers":       testMovedPage,
	"mail to strangers has one bound":               testMailToStrangers,
	"import refuses a database in use":              testImportRefusesData,
	"registrations and their warnings":              testDomains,
	"people, their sessions and their tokens":       testPeople,
	"edits of accounts take turns":                  testAccountEditsTakeTurns,
	"people are exported, and their links expire":   testPeopleAreExportedAndExpire,
	"every table is exported":                       testEveryTableIsExported,
}

// casesWithoutSchema start from a database that has no table. The others get a copy of one that has them all.
var casesWithoutSchema = map[string]func(*testing.T, open){
	"concurrent starts migrate once":            testConcurrentMigration,
	"a damaged export leaves nothing half done": testDamagedImport,
	"a stored export of schema 1 still opens":   testStoredExport,
}

func runCases(t *testing.T, cases map[string]func(*testing.T, open), newDatabase func(*testing.T) open) {
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, newDatabase(t))
		})
	}
}

var opener = pgtest.Opener[*Store]

func sqlitePath(t *testing.T) string { return filepath.Join(t.TempDir(), "a name with %20 and #.db") }

func newSQLite(t *testing.T) open { return opener(t, OpenSQLite, sqlitePath(t)) }

// addSchema leaves the seeding to Migrate, so that each copy of the database is an installation of its own.
func addSchema(t *testing.T, s *Store) {
	check(t, s.write(t.Context(), "making the schema", func(q *queries) { q.migrate(migrations.Steps()) }))
	check(t, s.Close())
}

// These run alone, since a migration that is starved outlasts SQLite's wait for the lock.
func TestSQLiteWithoutSchema(t *testing.T) {
	for name, run := range casesWithoutSchema {
		t.Run(name, func(t *testing.T) { run(t, newSQLite(t)) })
	}
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	template := sqlitePath(t)
	addSchema(t, must(OpenSQLite(template)))
	runCases(t, cases, func(t *testing.T) open {
		path := sqlitePath(t)
		check(t, os.WriteFile(path, must(os.ReadFile(template)), 0o600))
		return opener(t, OpenSQLite, path)
	})
}

// runOnPostgres runs every case on a server, whose databases are reached at the address that via gives.
func runOnPostgres(t *testing.T, server pgtest.Server, via func(database string) string) {
	template := server.NewDatabase(t)
	addSchema(t, must(OpenPostgres(template)))
	runCases(t, casesWithoutSchema, func(t *testing.T) open {
		return opener(t, OpenPostgres, via(server.NewDatabase(t)))
	})
	runCases(t, cases, func(t *testing.T) open {
		return opener(t, OpenPostgres, via(server.CopyDatabase(t, template)))
	})
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.SharedServer(t)
	runOnPostgres(t, server, func(database string) string { return database })
	newPostgres := func(t *testing.T) open { return opener(t, OpenPostgres, server.NewDatabase(t)) }
	t.Run("an export crosses to the other database and back", func(t *testing.T) {
		testCrossExport(t, newSQLite(t), newPostgres(t), newSQLite(t))
	})
	t.Run("a stuck judge holds up no other, nor the outbox", func(t *testing.T) { testLocksApart(t, newPostgres(t)) })
	t.Run("a frozen transaction gives up the lease", func(t *testing.T) { testFrozenHolder(t, newPostgres(t)) })
}

func TestPostgresBehindPgBouncer(t *testing.T) {
	t.Parallel()
	cluster := pgtest.StartCluster(t, pgtest.Throwaway...)
	bouncer := startPgBouncer(t, cluster)
	runOnPostgres(t, pgtest.Server(cluster.URL("postgres")), func(database string) string {
		address := must(url.Parse(database))
		address.Host = bouncer
		return address.String()
	})
}

// startPgBouncer pools by transaction, the strictest mode that allows transactions at all.
func startPgBouncer(t *testing.T, cluster *pgtest.Cluster) string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		pgtest.Missing(t, "pgbouncer is not on PATH")
	}
	port := must(pgtest.FreePort())
	config := filepath.Join(cluster.Dir, "pgbouncer.ini")
	check(t, os.WriteFile(config,
		fmt.Appendf(nil, "[databases]\n* = host=127.0.0.1 port=%d user=ajar\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"+
			"listen_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n",
			cluster.Port, port), 0o644))
	command := pgtest.Command(program, config)
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	address := fmt.Sprintf("127.0.0.1:%d", port)
	for range 200 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return address
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("pgbouncer did not start")
	return ""
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	sameOutcome := cmp.Comparer(func(a, b *timeline.Outcome) bool { return a.Encoded() == b.Encoded() })
	if diff := cmp.Diff(want, got, sameOutcome); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

const noon = fleet.Instant(1_798_891_200_000)

func migrated(t *testing.T, open open) *Store {
	s := open()
	must(s.Migrate(t.Context()))
	return s
}

func configOf(names ...string) *fleet.Config {
	config := &fleet.Config{Site: fleet.Site{Title: "It's ‘quoted’; DROP TABLE ? \x00"}}
	for _, name := range names {
		config.Fleets = append(config.Fleets, &fleet.Fleet{
			Name:     name,
			Title:    name,
			Interval: 30 * time.Second,
			Targets:  []fleet.Target{{URL: "tcp://" + name + ":1"}},
		})
	}
	return config
}

func apply(t *testing.T, s *Store, config *fleet.Config, now fleet.Instant) {
	must(s.ApplyFile(t.Context(), File{Config: config, Digest: config.Digest(), Deliberate: true}, now))
}

// leader is a judge that has joined.
type leader struct {
	t     *testing.T
	s     *Store
	id    JudgeID
	fence Fence
}

// lead puts out any other judges, and so holds every shard.
func lead(t *testing.T, s *Store, name string) leader {
	return join(t, s, name, must(s.Head(t.Context())).Judges...)
}

func join(t *testing.T, s *Store, name string, putOut ...Judge) leader {
	self := NewJudge(name)
	must(s.ChangeJudges(t.Context(), JudgeChange{Join: self, PutOut: putOut}))
	return leader{t: t, s: s, id: self.ID, fence: must(s.Head(t.Context())).Leases[OperatorShard].Fence}
}

// claim claims every queue that has a delivery, and reads one.
func (l leader) claim(id int64) Delivery {
	ctx := l.t.Context()
	for _, class := range []DeliveryClass{AlertClass, MailClass} {
		queues := map[Recipient]bool{}
		all := func(q *queries) []Delivery { return q.deliveries(class.condition()) }
		for _, d := range must(fetch(ctx, l.s, "listing", all)) {
			queues[d.Queue()] = true
		}
		must(l.s.ClaimQueues(ctx, l.id, class, queues))
	}
	return must(l.s.ClaimedDelivery(ctx, l.id, id))
}

// commit stores a judgement as the next change.
func commit(t *testing.T, s *Store, judge leader, j Judgement) error {
	return s.Commit(t.Context(), basisOf(t, s, judge), &j)
}

func basisOf(t *testing.T, s *Store, judge leader) *Basis {
	head := must(s.Head(t.Context()))
	return &Basis{Judge: judge.id, Leases: head.Leases, Position: head.Position}
}
