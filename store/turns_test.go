package store

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ajar/test/pgtest"
)

func TestACrowdOfEditsHoldsUpNobodyElse(t *testing.T) {
	pgtest.OnBoth(t, OpenSQLite, OpenPostgres, testCrowdOfEdits)
}

func testCrowdOfEdits(t *testing.T, open open) {
	const crowd = 100
	s := migrated(t, open)
	ctx := t.Context()
	busy := must(s.AddOrg(ctx, "busy", "Busy"))
	var done atomic.Int64
	var edits sync.WaitGroup
	defer edits.Wait()
	editing, stop := context.WithCancel(ctx)
	defer stop()
	for range crowd {
		edits.Go(func() {
			_ = s.Edit(editing, busy, noon, func(*Setup) error { // those that are left are called off
				time.Sleep(50 * time.Millisecond)
				done.Add(1)
				return nil
			})
		})
	}
	for done.Load() < 2 {
		time.Sleep(time.Millisecond)
	}
	for i := range 3 {
		check(t, s.Edit(ctx, Operator, noon, func(*Setup) error { return nil }))
		addReport(t, s, noon, int64(i), "findings", false)
	}
	if ahead := done.Load(); ahead > crowd/3 {
		t.Errorf("three edits and three uploads waited for %d of another organisation's %d edits", ahead, crowd)
	}
}
