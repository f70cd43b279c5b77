//go:build unix

package jobs

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestOlderBackupsStayClosedWhileNoneIsDue(t *testing.T) {
	l := newLeader(t)
	l.backUpAfter(t, 0, first)
	// Opening a pipe to write waits until somebody opens it to read.
	const older = "ajar-20270201T000000Z.export"
	pipe := filepath.Join(l.Backups.Dir, older)
	check(t, syscall.Mkfifo(pipe, 0o600))
	var opened atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		file, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		if err == nil {
			opened.Store(true)
			file.Close()
		}
	}()

	l.backUpAfter(t, time.Minute, older, first)
	if opened.Load() {
		t.Error("the older backup was opened")
	}
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	defer reader.Close()
	<-done
}
