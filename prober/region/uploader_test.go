package region

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

var errRefused = errors.New("connection refused")

func (r *rig) onUpload(intercept func(context.Context, *wire.Upload) (wire.Receipt, error)) {
	r.change(func(a *aggregator) { a.intercept = intercept })
}

func (r *rig) spoolFiles() []string {
	files, _ := filepath.Glob(filepath.Join(r.dir, "spool", "*"))
	return files
}

func TestIdleRegionUploadsAtOnceAndWritesNoReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		got := r.reports()[0]
		took := got.at.Sub(got.Round.Start.Time())
		if took != 100*time.Millisecond || got.result.State != fleet.Closed {
			t.Errorf("a round of 100 ms arrived after %v as %v", took, got.result.State)
		}
		if files := r.spoolFiles(); len(files) > 0 {
			t.Errorf("the spool holds %v", files)
		}
	})
}

func TestReportsOutliveAnOutageAndARestartAndComeNewestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(2 * time.Minute)
		r.stop()
		r.start()
		time.Sleep(2*time.Minute + 10*time.Second)
		r.setAway(nil)
		time.Sleep(2 * time.Second)
		r.wantRounds(9)
		late := r.reports()[1:]
		if len(late) != 8 || !slices.IsSortedFunc(late,
			func(a, b storedReport) int { return int(b.Round.Start - a.Round.Start) }) {
			t.Errorf("the backlog came as %+v", late)
		}
		if files := r.spoolFiles(); len(files) > 0 {
			t.Errorf("the spool still holds %v", files)
		}
		r.wantLogged("no aggregator is answering", 2)
		r.wantLogged("answering again", 1)
	})
}

func TestKilledProberLosesNothingThatWaitedHalfASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.onUpload(func(ctx context.Context, _ *wire.Upload) (wire.Receipt, error) {
			<-ctx.Done()
			return wire.Receipt{}, ctx.Err()
		})
		sleepInto(web, 600*time.Millisecond)
		heir := newRig(t)
		if err := os.CopyFS(heir.dir, os.DirFS(r.dir)); err != nil {
			t.Fatal(err)
		}
		heir.start()
		time.Sleep(time.Second)
		heir.wantRounds(1)
	})
}

func TestStorageStallsForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		var attempts []time.Time
		r.onUpload(func(context.Context, *wire.Upload) (wire.Receipt, error) {
			r.change(func(*aggregator) { attempts = append(attempts, time.Now()) })
			return wire.Receipt{}, &StatusError{Status: http.StatusServiceUnavailable, RetryAfter: time.Hour}
		})
		time.Sleep(90 * time.Second)
		r.onUpload(nil)
		time.Sleep(maxRetryDelay)
		r.stop()
		r.wantRounds(4)
		for i := 1; i < len(attempts); i++ {
			if gap := attempts[i].Sub(attempts[i-1]); gap > maxRetryDelay+pollInterval {
				t.Errorf("attempts were %v apart", gap)
			}
		}
		if len(attempts) > 30 ||
			slices.ContainsFunc(r.reports(), func(s storedReport) bool { return s.result.State == fleet.Untested }) {
			t.Errorf("%d attempts brought %+v", len(attempts), r.reports())
		}
		r.wantLogged("an upload failed", 1)
	})
}

func TestLiveReportsOvertakeAStuckBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(70 * time.Second)
		back := fleet.At(time.Now())
		r.onUpload(func(ctx context.Context, upload *wire.Upload) (wire.Receipt, error) {
			if upload.Reports[0].Round.Start < back {
				<-ctx.Done()
			}
			return wire.Receipt{}, ctx.Err()
		})
		r.setAway(nil)
		sleepInto(web, 101*time.Millisecond)
		r.wantRounds(2)
	})
}

func TestOneBadReportDoesNotWedgeTheSpool(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge} {
		synctest.Test(t, func(t *testing.T) {
			r := startedRig(t)
			bad := r.reports()[0].Round.Next().Next()
			r.setAway(errRefused)
			r.onUpload(func(_ context.Context, upload *wire.Upload) (wire.Receipt, error) {
				if slices.ContainsFunc(upload.Reports, func(r wire.Report) bool { return r.Round == bad }) {
					return wire.Receipt{}, &StatusError{Status: status, Message: "unreadable"}
				}
				return wire.Receipt{}, nil
			})
			time.Sleep(7*30*time.Second + 5*time.Second)
			r.setAway(nil)
			time.Sleep(5 * time.Second)
			r.wantRounds(7)
			r.wantLogged("unreadable", 1)
			if files := r.spoolFiles(); len(files) > 0 {
				t.Errorf("the spool still holds %v", files)
			}
		})
	}
}

func TestRefusedReportsLeaveWithFewLogLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quick := every(time.Second, 1)
		r := newRig(t, quick)
		r.onUpload(func(context.Context, *wire.Upload) (wire.Receipt, error) {
			return wire.Receipt{Refused: []wire.Refusal{{Reason: "no such fleet"}}}, nil
		})
		sleepInto(quick, 0)
		r.start()
		time.Sleep(25 * time.Second)
		r.wantLogged("no such fleet", 3)
		r.stop()
		if r.uploads != 25 {
			t.Errorf("25 refused reports took %d uploads", r.uploads)
		}
	})
}

func TestAnotherInstallationsRefusalIsRetriedSlowlyAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.change(func(a *aggregator) {
			a.away = &StatusError{Status: http.StatusUnauthorized, cause: wire.UnauthorisedError{Installation: "other"}}
			a.polls = nil
		})
		time.Sleep(time.Minute)
		r.change(func(a *aggregator) {
			a.away = nil
			if len(a.polls) > 5 {
				t.Errorf("%d polls in a minute", len(a.polls))
			}
		})
		time.Sleep(tokenRetryDelay)
		r.wantRounds(3)
		r.wantLogged("does not accept this region's token", 1)
	})
}

func TestARevokedProberStopsUntilItIsTakenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.change(func(a *aggregator) { a.away = wire.UnauthorisedError{Installation: a.assignment.Installation} })
		time.Sleep(5 * time.Minute)
		r.wantLogged("has forgotten its fleets", 1)
		r.setAway(nil)
		time.Sleep(tokenRetryDelay)
		r.wantLogged("received the fleets to probe", 2)
		r.change(func(a *aggregator) {
			if len(a.stored) > 2 {
				t.Errorf("it probed %d rounds, some of them while it was revoked", len(a.stored))
			}
		})
	})
}

func TestFleetsThatWerePickedForANewerProberAreNotTakenFromDisk(t *testing.T) {
	for features, want := range map[fleet.Features]bool{fleet.AllFeatures: true, fleet.AllFeatures + " later": false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, every(30*time.Second, 1))
			r.change(func(a *aggregator) { a.assignment.Features = features })
			r.start()
			time.Sleep(10 * time.Second)
			r.stop()
			r.setAway(errRefused)
			r.start()
			time.Sleep(5 * time.Minute)
			r.setAway(nil)
			time.Sleep(10 * time.Second)
			if probed := len(r.reports()) > 5; probed != want {
				t.Errorf("it probed %d rounds in all", len(r.reports()))
			}
		})
	}
}

func TestReportsNeverGoToAnotherInstallation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.setAway(errRefused)
		time.Sleep(time.Minute)
		r.change(func(a *aggregator) {
			a.assignment.Installation = "two"
			a.assignment.Version = "other"
			a.away = nil
		})
		time.Sleep(5 * time.Second)
		got := r.reports()[1:]
		if len(got) != 1 || got[0].installation != "two" || got[0].result.Door.Endpoint != "two/1" {
			t.Errorf("the new installation got %+v", got)
		}
		r.wantLogged("another database", 1)
		r.assign()
		time.Sleep(5 * time.Second)
		if got := r.reports()[2:]; len(got) != 2 || got[0].installation != "one" {
			t.Errorf("the old installation got %+v on its return", got)
		}
	})
}

func TestRestartOffersItsVersionAndThenFetchesAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.stop()
		r.change(func(a *aggregator) {
			a.away = errRefused
			a.polls = nil
		})
		r.start()
		time.Sleep(minRetryDelay / 2)
		r.setAway(nil)
		time.Sleep(3 * pollInterval)
		r.stop()
		if !slices.Equal(r.polls, []string{"+", "+", "", "+"}) {
			t.Errorf("the versions offered were %q", r.polls)
		}
	})
}

func TestShutdownUploadsWhatIsWaitingButDoesNotHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		r.onUpload(func(ctx context.Context, _ *wire.Upload) (wire.Receipt, error) {
			<-ctx.Done()
			return wire.Receipt{}, ctx.Err()
		})
		sleepInto(web, time.Second)
		began := time.Now()
		r.stop()
		if time.Since(began) > lastUploadTimeout {
			t.Errorf("stopping took %v", time.Since(began))
		}
		r.start()
		time.Sleep(time.Second)
		r.onUpload(nil)
		r.stop()
		r.wantRounds(2)
	})
}

func TestUnwritableSpoolStillUploadsAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startedRig(t)
		dir := filepath.Join(r.dir, "spool")
		if err := os.Remove(dir); err != nil {
			t.Fatal(err)
		}
		r.setAway(errRefused)
		time.Sleep(time.Minute)
		r.setAway(nil)
		time.Sleep(5 * time.Second)
		r.wantRounds(3)
		r.setAway(errRefused)
		time.Sleep(30 * time.Second)
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		time.Sleep(diskRecoveryTime + time.Second)
		if len(r.spoolFiles()) != 1 {
			t.Errorf("the spool holds %v", r.spoolFiles())
		}
		r.wantLogged("cannot write to disk", 1)
		r.wantLogged("no longer failing", 1)
	})
}

func TestDirectoryIsPrivateAndHasOneUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, web)
		r.dir = filepath.Join(r.dir, "new")
		r.start()
		time.Sleep(time.Second)
		if err := Run(t.Context(), r.options()); err == nil || !strings.Contains(err.Error(), "another Ajar process") {
			t.Errorf("a second run gave %v", err)
		}
		r.setAway(errRefused)
		time.Sleep(time.Minute)
		r.stop()
		files, _ := filepath.Glob(filepath.Join(r.dir, "*"))
		for _, path := range slices.Concat(files, r.spoolFiles(), []string{r.dir}) {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
				t.Errorf("%s is not private: %v, %v", path, info.Mode(), err)
			}
		}
	})
}

func TestDamagedFilesDoNotStopAStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, web)
		for _, name := range []string{assignmentFile, clockFile, roundsFile} {
			if err := os.WriteFile(filepath.Join(r.dir, name), []byte(`{"fleets":[{"id`), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		sleepInto(web, 0)
		r.start()
		time.Sleep(time.Second)
		r.wantRounds(1)
		r.wantLogged("cannot read a saved file", 3)
	})
}
