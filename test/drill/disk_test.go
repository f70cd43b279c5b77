//go:build drill && linux

package drill_test

import (
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/pgtest"
	"ajar/test/rig"
)

// smallDisk mounts a tmpfs on a new folder.
func smallDisk(t *testing.T) string {
	dir, err := os.MkdirTemp("", "ajar-disk-")
	rig.Check(t, err)
	t.Cleanup(func() { os.Remove(dir) })
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=128m"); err != nil {
		t.Skipf("a small disk needs root: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

func fill(t *testing.T, disk string) (free func()) {
	ballast, err := os.Create(disk + "/ballast")
	rig.Check(t, err)
	defer ballast.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	return func() { rig.Check(t, os.Remove(ballast.Name())) }
}

// runOutOfSpace fills the disk and frees it again. Cause is the database's word for the trouble.
func (in *installation) runOutOfSpace(disk, cause string) {
	t := in.t
	a := in.aggregators[0]
	defer in.expectTrouble()()
	free := fill(t, disk)
	began := time.Now()
	a.AwaitOutput(cause)
	refusing := time.Since(began)
	in.receiver.Await(fleet.MonitorDegraded)
	announced := time.Since(began)
	// A text that does not compress cannot fit in what is left of some page.
	result := in.operator.Pipe(noise(60<<10), "incident", "open", "Trouble", "-")
	if result.Code != 1 || !strings.Contains(result.Stderr, cause) {
		t.Errorf("a write exited %d: %s", result.Code, result.Stderr)
	}
	rig.Await(t, "the page to stop claiming that all is well", func() bool {
		status := a.Status()
		return status.Stale || status.Fleet("steady-0").State == "unknown"
	})
	a.Restart()
	if page := a.Get("/"); page.Status != http.StatusOK || !strings.Contains(page.Body, "steady-0") {
		t.Errorf("after a restart on the full disk, the page is %d: %.300s", page.Status, page.Body)
	}
	free()
	measured(t, "writes failed after %v, monitor.degraded after %v; pages current %v after space was freed", refusing,
		announced, in.awaitCurrent())
	in.receiver.Await(fleet.MonitorRecovered)
}

func TestFullDiskSQLite(t *testing.T) {
	disk := smallDisk(t)
	in := install(t, "AJAR_DATA="+disk, "")
	in.probe(in.serve(1)...)
	in.runOutOfSpace(disk, "disk is full")
	in.audit("sqlite", disk+"/ajar.db")
}

func TestFullDiskPostgreSQL(t *testing.T) {
	disk := smallDisk(t)
	cluster, err := pgtest.NewCluster(disk)
	if errors.Is(err, pgtest.ErrNoBinaries) {
		pgtest.Missing(t, err.Error())
	}
	rig.Check(t, err)
	t.Cleanup(func() { _ = cluster.Remove() })
	rig.Check(t, cluster.Start())
	in := install(t, "AJAR_DB="+cluster.URL("postgres"), "")
	in.probe(in.serve(1)...)
	in.runOutOfSpace(disk, "No space left on device")
	in.audit("pgx", cluster.URL("postgres"))
}

func noise(bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(rand.Text())
	}
	return text.String()
}
