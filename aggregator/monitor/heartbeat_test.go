package monitor

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheHeartbeatFollowsTheJudging(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var watcher receiver
		var log strings.Builder
		watcher.status.Store(http.StatusNotFound)
		judged := make(chan struct{}, 1)
		stop := background(Heartbeat{URL: "http://watcher.test/secret", Every: 14500 * time.Millisecond, Judged: judged,
			Client: &http.Client{Transport: &watcher}, Log: slog.New(slog.NewTextHandler(&log, nil))}.Run)
		time.Sleep(time.Minute)
		if watcher.count() != 0 {
			t.Error("it beat before any round was judged")
		}
		for range 50 {
			select {
			case judged <- struct{}{}:
			default:
			}
			time.Sleep(time.Second)
		}
		time.Sleep(time.Hour)
		if watcher.count() != 4 {
			t.Errorf("%d beats, want those at 0, 15, 30 and 45 s and none once the rounds stopped", watcher.count())
		}
		stop()
		if strings.Count(log.String(), "404") != 1 || strings.Contains(log.String(), "secret") {
			t.Errorf("the log should name the failure once, and never the URL:\n%s", &log)
		}
	})
}
