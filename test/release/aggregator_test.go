package release

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/config"
	"ajar/store"
)

func TestTheSavedSnapshotServesWithNoDatabase(t *testing.T) {
	db := must(store.OpenSQLite(filepath.Join(t.TempDir(), "ajar.db")))
	db.Close()
	s := newSite(t, db, keys.StoppedAt.Add(time.Minute), filepath.Join(t.TempDir(), "check-ins"))
	check(t, s.aggregator.Restore(fixture("snapshot")))

	s.want("/", nil, http.StatusOK, "Example status", "Website", "out of date")
	s.want("/status.json", nil, http.StatusOK, `"stale":true`, `"state":"degraded"`, `"down_seconds":6`)
	s.want("/incidents/4273jwxw3fmz", nil, http.StatusOK, "<strong>disk</strong>")
	s.want("/s/the-shop/", nil, http.StatusOK, "Checkout", "Slow payments")
	s.want("/s/shop-staff/", nil, http.StatusNotFound)
	s.want("/ping/"+keys.WatchdogToken, nil, http.StatusOK)
	if got := len(s.aggregator.Destinations(store.Operator)); got != 4 {
		t.Errorf("the operator has %d destinations, want 4", got)
	}
}

func TestASnapshotOfTheUpgradedDataKeepsCustomDomains(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		restarted := newSite(t, db, keys.StoppedAt, "")
		check(t, restarted.aggregator.Restore(must(io.ReadAll(serve(t, db).aggregator.Save()))))
		restarted.want("https://status.shop.test/", nil, http.StatusOK, "For customers")
	})
}

func TestCheckInsThatWaitedForTheDatabaseAreMerged(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := newSite(t, db, keys.StoppedAt.Add(time.Minute), copyOf(t, "check-ins")).run()
		await(t, "the check-in", func() bool {
			status := s.want("/api/v1/fleets/backup/status", bearer(keys.OperatorToken), http.StatusOK)
			return strings.Contains(status, `"checked_in_at":"2027-01-02T13:18:14.388Z"`)
		})
	})
}

func TestTheFleetFileStillAppliesAndKeepsItsHistory(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		cfg := must(config.Gather("testdata/ajar.yaml", nil, config.Operator()))
		applied := make(chan string, 1)
		s.aggregator.UseFile(aggregator.File{Config: cfg.Config, Deliberate: true,
			Done: func(digest string) { applied <- digest }})
		await(t, "the file to be applied", func() bool { return len(applied) > 0 })
		wantHistory(s)
		s.want("/ping/"+keys.WatchdogToken, nil, http.StatusOK)
	})
}
