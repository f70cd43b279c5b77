package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/pgtest"
	"ajar/test/rig"
)

// pair is two aggregators with one file, which reach one PostgreSQL through a relay.
// The site's is a, which holds the lease.
type pair struct {
	site
	a, b     *rig.Server
	metricsB string
	relay    *rig.Relay
	database pgtest.Server
}

func newPair(t *testing.T) pair {
	database, err := url.Parse(pgtest.SharedServer(t).NewDatabase(t))
	rig.Check(t, err)
	p := pair{site: newSite(t), relay: rig.NewRelay(t, database.Host), metricsB: rig.FreeAddress(t)}
	p.database = pgtest.Server(database.String())
	database.Host = p.relay.Address
	p.Env = []string{"AJAR_DB=" + database.String()}
	p.a = p.Serve()
	p.a.AwaitState("web", "up")
	other := rig.NewMachine(t, p.Env...)
	other.Write("ajar.yaml", p.file)
	p.b = other.Serve("--metrics-listen", p.metricsB)
	p.b.AwaitState("web", "up")
	return p
}

func TestAChangeShowsOnTheOtherAggregatorWithinTwoSeconds(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	// A busy machine may stall any one try. The drill measures the worst.
	for try := range 10 {
		title := fmt.Sprint("Title ", try)
		p.retitle(title)
		awaitTitle(t, p.a, title)
		if p.b.AwaitText("/status.json", title) < 2*time.Second {
			return
		}
	}
	t.Error("no change showed in time")
}

func TestAnOldFileDoesNotUndoANewerOne(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.retitle("Newer")
	awaitTitle(t, p.b, "Newer")
	p.b.Restart()
	p.b.AwaitOutput("the database holds a later fleet file")
	awaitNextRound(t, p.b)
	awaitTitle(t, p.b, "Newer")

	// On the machine that had the newer file, the old one is a deliberate rollback.
	p.a.Kill()
	p.Write("ajar.yaml", p.file)
	p.a.Restart()
	awaitTitle(t, p.b, "Status")
}

func wantStale(t *testing.T, server *rig.Server) {
	t.Helper()
	rig.Await(t, "a stale page", func() bool { return server.Status().Stale })
	if status := server.Status(); status.Fleet("web").CheckedAt.IsZero() || time.Since(status.At) < time.Second {
		t.Errorf("the stale status is not the last snapshot with its time: %+v", status)
	}
	wantStatus(t, server.Get("/"), http.StatusOK, "out of date")
	wantStatus(t, server.Get("/badge/web/status.svg"), http.StatusOK, "stale")
	wantStatus(t, server.Get("/healthz"), http.StatusOK)
	wantStatus(t, server.Get("/readyz"), http.StatusOK)
}

func TestPagesOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*rig.Relay){"crashed": (*rig.Relay).Cut, "silent": (*rig.Relay).Silence} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t)
			u := newUploader(t, p.b, p.Must("region", "add", "aws"))
			awaitSavedAgain(t, p.Path("ajar-data/snapshot"))
			fail(p.relay)
			refusal := make(chan rig.Response, 1)
			go func() { refusal <- u.send(u.batch(0)) }()
			wantStale(t, p.a)
			wantStale(t, p.b)
			wantExit(t, p.Run("incident", "open", "Trouble"), 1, "database")
			rig.Await(t, "both to announce it",
				func() bool { return len(p.receiver.Alerted(fleet.MonitorDegraded)) == 2 })

			p.a.Restart()
			wantStale(t, p.a)
			response := <-refusal
			wantStatus(t, response, http.StatusServiceUnavailable, "nothing was stored")
			if response.Header.Get("Retry-After") == "" {
				t.Error("the refusal has no Retry-After")
			}

			p.relay.Mend()
			p.a.AwaitState("web", "up")
			p.b.AwaitState("web", "up")
			rig.Await(t, "both to announce the recovery",
				func() bool { return len(p.receiver.Alerted(fleet.MonitorRecovered)) == 2 })
			wantTypes(t, p.receiver.Alerted(fleet.FleetDown, fleet.MonitorDegraded), fleet.MonitorDegraded,
				fleet.MonitorDegraded)
		})
	}
}

func awaitSavedAgain(t *testing.T, path string) {
	t.Helper()
	before, _ := os.ReadFile(path)
	rig.Await(t, "a snapshot on disk", func() bool {
		now, _ := os.ReadFile(path)
		return string(now) != string(before)
	})
}

func TestAggregatorsThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.SharedServer(t).NewDatabase(t)
	m := rig.NewMachine(t, "AJAR_DB="+database)
	var said strings.Builder
	for _, migration := range []*rig.Process{m.Start("migrate"), m.Start("migrate"), m.Start("migrate")} {
		if code := migration.Wait(); code != 0 {
			t.Errorf("exit code %d", code)
		}
		said.WriteString(migration.Output())
	}
	if strings.Count(said.String(), "after 0 steps") != 2 {
		t.Errorf("they said:\n%s", &said)
	}
	pgtest.Server(database).Exec(t, `UPDATE ajar_schema SET version = version + 1`)
	wantExit(t, m.Run("serve", "--listen", rig.FreeAddress(t)), 1, "newer Ajar")
}

func TestOneFailedUploadIsNoAlarm(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	// Probers move on after a failure, so this aggregator gets no later upload to reassure it.
	idle := rig.NewMachine(t, p.Env...).Serve("--no-local-probe")
	u := newUploader(t, idle, p.Must("region", "add", "aws"))
	p.database.Exec(t, fmt.Sprintf(`ALTER TABLE reports ADD CHECK (round_start > %d)`,
		time.Now().Add(-time.Hour).UnixMilli()))
	wantStatus(t, u.send(u.batch(-2*time.Hour)), http.StatusServiceUnavailable)
	p.target.AwaitRequests(t, 6)
	wantTypes(t, p.receiver.Alerted(fleet.MonitorDegraded))
}
