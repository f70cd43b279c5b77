package region

import (
	"context"
	"errors"
	"time"

	"ajar/fleet/wire"
	"ajar/prober"
)

// saveInterval is the time between writes. It is also the time that a report has to reach
// an aggregator before it is worth writing, so a crash loses at most twice this.
const saveInterval = 200 * time.Millisecond

// persister does all the writing, so that nothing else waits for a slow or full disk.
type persister struct {
	*region
	savedAssignment *wire.Assignment
	savedClock      clockState
	failures        failureStreak
	// stopping means that a failed save will have no later chance.
	stopping bool
}

// diskRecoveryTime is how long writes must go without failing before the disk counts as mended.
// While uploads work there is little to write, so one success says nothing.
const diskRecoveryTime = 30 * time.Second

func newPersister(r *region) *persister {
	clock := prober.LoadState[clockState](r.path(clockFile), r.Log)
	return &persister{region: r, savedAssignment: r.polls.current(), savedClock: clock}
}

func (p *persister) run(ctx context.Context) {
	p.keepReserve()
	for delay := saveInterval; ctx.Err() == nil; {
		sleep(ctx, delay)
		p.losses.log(p.Log, lossLogInterval)
		waited := saveInterval
		if _, inContact := p.polls.installation(); !inContact {
			waited = 0
		}
		delay = saveInterval
		if !p.save(waited) {
			delay = minRetryDelay
		}
	}
	p.stopping = true
}

// save writes what has changed and the reports that have waited so long, and says whether it could.
func (p *persister) save(waited time.Duration) bool {
	// The clock goes first: the reports cannot be checked without their generation.
	err := errors.Join(p.saveClock(), p.saveAssignment(), p.spool.Flush(waited))
	if err != nil {
		if p.failures.add(err) {
			p.Log.Error("cannot write to disk; reports are held in memory and still uploaded, "+
				"but a crash would lose them",
				"dir", p.Dir, "error", err)
		}
	} else if p.failures.end(diskRecoveryTime) {
		p.Log.Info("writes to disk are no longer failing", "dir", p.Dir)
		p.keepReserve()
	}
	if err != nil && p.stopping {
		if err := p.spool.SaveToReserve(); err != nil {
			p.Log.Error("the reports in memory could not all be saved", "dir", p.Dir, "error", err)
		}
	}
	return err == nil
}

func (p *persister) keepReserve() {
	if err := p.spool.KeepReserve(); err != nil {
		p.Log.Warn("cannot keep room in reserve; a restart on a full disk would lose the reports that wait",
			"dir", p.Dir, "error", err)
	}
}

func (p *persister) saveClock() error {
	current := p.Clock.state()
	if current.closeTo(p.savedClock) {
		return nil
	}
	err := prober.SaveState(p.path(clockFile), current)
	if err == nil {
		p.savedClock = current
	}
	return err
}

func (p *persister) saveAssignment() error {
	current := p.polls.current()
	if current == p.savedAssignment {
		return nil
	}
	err := prober.SaveState(p.path(assignmentFile), current)
	if err == nil {
		p.savedAssignment = current
	}
	return err
}
