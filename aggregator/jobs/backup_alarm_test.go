package jobs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
)

func newAlertingLeader(t *testing.T) *leader {
	l := newLeader(t)
	check(t, l.Store.Edit(t.Context(), store.Operator, fleet.At(l.now), func(s *store.Setup) error {
		s.Destinations = []fleet.Destination{{Channel: fleet.Email, Address: "ops@example.org"}}
		return nil
	}))
	return l
}

// wantAlerts compares the summaries of all deliveries so far.
func (l *leader) wantAlerts(t *testing.T, want ...string) {
	t.Helper()
	deliveries, err := l.Store.Deliveries(t.Context(), store.Operator, 0, 100)
	check(t, err)
	var got []string
	for _, d := range slices.Backward(deliveries) {
		got = append(got, string(d.Event.Type)+": "+d.Event.Data.Summary)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the alerts are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const (
	failed  = "backup.failed: Ajar's backup has failed."
	overdue = "backup.failed: Ajar's backup is overdue."
	mended  = "backup.succeeded: Ajar is taking backups again."
)

func (l *leader) failToBackUp(t *testing.T) {
	t.Helper()
	check(t, os.WriteFile(l.Backups.Dir, nil, 0o600))
	if l.BackUp(t.Context(), l.fence) == nil {
		t.Fatal("the backup went through")
	}
}

func TestAFailingBackupIsOneAlarmUntilItWorks(t *testing.T) {
	l := newAlertingLeader(t)
	for range 3 {
		l.now = l.now.Add(retryAfter)
		l.failToBackUp(t)
	}
	l.wantAlerts(t, failed)
	check(t, os.Remove(l.Backups.Dir))
	for range 2 {
		check(t, l.BackUp(t.Context(), l.fence))
	}
	l.wantAlerts(t, failed, mended)
}

func TestABackupThatNeverComesIsOverdue(t *testing.T) {
	l := newAlertingLeader(t)
	began := l.now
	l.backUpAfter(t, 0, first)
	l.now = l.now.Add(16 * time.Hour) // 43 minutes after the next was due
	check(t, l.watchBackups(t.Context(), began))
	l.now = l.now.Add(time.Hour)
	check(t, l.watchBackups(t.Context(), l.now.Add(-time.Minute))) // one that has just started
	l.wantAlerts(t)

	check(t, l.watchBackups(t.Context(), began))
	l.wantAlerts(t, overdue)
	check(t, l.BackUp(t.Context(), l.fence))
	check(t, l.watchBackups(t.Context(), began))
	l.wantAlerts(t, overdue, mended)
}

func TestTheAlarmEndsWhenBackupsAreSwitchedOff(t *testing.T) {
	l := newAlertingLeader(t)
	l.failToBackUp(t)
	check(t, l.endOldBackupAlarm()(t.Context(), l.fence))
	l.wantAlerts(t, failed, "backup.succeeded: Ajar no longer takes backups, since it has no --backup-dir.")
}

func TestANewInstallationLeavesTheOldOnesBackups(t *testing.T) {
	old := newLeader(t)
	l := newLeader(t)
	old.backUpAfter(t, 0, first)
	l.Backups.Dir = old.Backups.Dir
	l.Backups.Keep = 1
	l.backUpAfter(t, time.Minute, first, "ajar-20270301T120100Z.export")
	l.backUpAfter(t, fleet.Day, first, "ajar-20270302T120100Z.export")
}

func TestAnEmptiedBackupDoesNotCount(t *testing.T) {
	l := newLeader(t)
	l.backUpAfter(t, 0, first)
	check(t, os.Truncate(filepath.Join(l.Backups.Dir, first), 0))
	l.backUpAfter(t, time.Minute, first, "ajar-20270301T120100Z.export")
}
