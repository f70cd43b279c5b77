package region

import (
	"context"
	"errors"
	"time"

	"ajar/fleet/wire"
)

// saveInterval is the time between writes. It is also the time that a report has to reach
// an aggregator before it is worth writing, so a crash loses at most twice this.
const saveInterval = 200 * time.Millisecond

// keeper does all the writing, so that nothing else waits for a slow or full disk.
type keeper struct {
	*region
	savedAssignment *wire.Assignment
	savedSetting    setting
	trouble         trouble
	// stopping means that a failed save will have no later chance.
	stopping bool
}

// quietDisk is how long writes must go without failing before the disk counts as mended.
// While uploads work there is little to write, so one success says nothing.
const quietDisk = 30 * time.Second

func newKeeper(r *region) *keeper {
	return &keeper{region: r, savedAssignment: r.contact.current(), savedSetting: r.dir.loadSetting()}
}

func (k *keeper) run(ctx context.Context) {
	k.keepReserve()
	for delay := saveInterval; ctx.Err() == nil; {
		sleep(ctx, delay)
		k.losses.say(k.Log, lossInterval)
		waited := saveInterval
		if _, inContact := k.contact.installation(); !inContact {
			waited = 0
		}
		delay = saveInterval
		if !k.save(waited) {
			delay = usualRetry
		}
	}
	k.stopping = true
}

// save writes what has changed and the reports that have waited so long, and says whether it could.
func (k *keeper) save(waited time.Duration) bool {
	// The clock goes first: the reports cannot be checked without their era.
	err := errors.Join(k.saveSetting(), k.saveAssignment(), k.spool.Flush(waited))
	if err != nil {
		if k.trouble.begin(err) {
			k.Log.Error("cannot write to disk; reports are held in memory and still uploaded, but a crash would lose them", "dir", k.Dir, "error", err)
		}
	} else if k.trouble.end(quietDisk) {
		k.Log.Info("writes to disk are no longer failing", "dir", k.Dir)
		k.keepReserve()
	}
	if err != nil && k.stopping {
		if err := k.spool.Rescue(); err != nil {
			k.Log.Error("the reports in memory could not all be saved", "dir", k.Dir, "error", err)
		}
	}
	return err == nil
}

func (k *keeper) keepReserve() {
	if err := k.spool.KeepReserve(); err != nil {
		k.Log.Warn("cannot keep room in reserve; a restart on a full disk would lose the reports that wait", "dir", k.Dir, "error", err)
	}
}

func (k *keeper) saveSetting() error {
	current := k.Clock.setting()
	if current.closeTo(k.savedSetting) {
		return nil
	}
	err := save(k.dir, clockFile, current)
	if err == nil {
		k.savedSetting = current
	}
	return err
}

func (k *keeper) saveAssignment() error {
	current := k.contact.current()
	if current == k.savedAssignment {
		return nil
	}
	err := save(k.dir, assignmentFile, current)
	if err == nil {
		k.savedAssignment = current
	}
	return err
}
