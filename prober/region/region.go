// Package region is a region's long-running prober. It fetches its fleets and its time
// from an aggregator, probes each fleet once a round, and spools the reports until an
// aggregator has committed them.
package region

import (
	"context"
	"log/slog"
	"net/netip"
	"path/filepath"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/prober"
	"ajar/prober/region/spool"
)

// Prober probes one round of one fleet at a time. *prober.Prober is one.
type Prober interface {
	// Probe returns by ctx's deadline.
	Probe(ctx context.Context, job prober.Job) (*fleet.Findings, []fleet.Timing)
	// Skip gives the findings of a round that is not run.
	Skip(job prober.Job, why fleet.Blindness) (*fleet.Findings, []fleet.Timing)
	// Room is how many more sockets the job's organisation may open.
	Room(job prober.Job) int
	// Sources lists the addresses that probes are known to come from.
	Sources() []netip.Addr
	// Keep forgets what is remembered of any fleet whose key is not listed.
	Keep(keys []string)
}

// Options are what Run needs. All but Spare are required.
type Options struct {
	Link Link
	// Dir holds the spool and the last assignment. Only one process may use it at a time.
	Dir string
	// Clock is the one whose Now the Prober was given.
	Clock  *Clock
	Prober Prober
	Log    *slog.Logger
	// Spare says how many endpoints the processors can take on now. It defaults to asking the runtime.
	Spare func() int
}

// spoolLimits hold several days of 1,000 doors at the default interval, and still a day
// if each is a fleet of its own whose findings differ in every round.
var spoolLimits = spool.Limits{Disk: 2 << 30, Memory: 32 << 20}

const (
	// firstPollWait is how long a start waits for an aggregator before it trusts the disk.
	firstPollWait = 2 * time.Second
	// lastUploadTime fits in the 5 s that platforms allow between a signal and a kill.
	lastUploadTime = 2 * time.Second
)

// region is what Run's goroutines share.
type region struct {
	Options
	dir     *directory
	spool   *spool.Spool
	contact *contact
	// reported is raised when a report joins the spool.
	reported signal
	losses   losses
}

// Run probes until ctx ends. Rounds still under way are then discarded, and what is
// in the spool gets one brief last upload. It fails only if it cannot start.
func Run(ctx context.Context, o Options) error {
	if o.Spare == nil {
		o.Spare = spareCapacity
	}
	dir, err := openDirectory(o.Dir, o.Log)
	if err != nil {
		return err
	}
	defer dir.close()
	reports, err := spool.Open(filepath.Join(o.Dir, "spool"), spoolLimits, o.Log)
	if err != nil {
		return err
	}
	r := &region{Options: o, dir: dir, spool: reports, contact: newContact(dir.loadAssignment()), reported: newSignal()}
	r.run(ctx)
	return nil
}

func (r *region) run(ctx context.Context) {
	keeper := newKeeper(r)
	uploader := &uploader{region: r}
	scheduler := newScheduler(r)
	r.Clock.restore(keeper.savedSetting)
	var workers sync.WaitGroup
	workers.Go(func() { r.Clock.watch(ctx) })
	workers.Go(func() { (&poller{region: r}).run(ctx) })
	workers.Go(func() { keeper.run(ctx) })
	workers.Go(func() { uploader.runLive(ctx) })
	workers.Go(func() { uploader.runBacklog(ctx) })
	r.contact.tried.wait(ctx, firstPollWait)
	scheduler.run(ctx)
	workers.Wait()

	// The disk comes first, in case the process is killed during the last upload.
	keeper.save(0)
	r.dir.saveRounds(scheduler.lastRounds())
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastUploadTime)
	defer cancel()
	uploader.drain(last)
	keeper.save(0)
	r.losses.say(r.Log, 0)
}

// signal wakes one goroutine. Raising it twice is the same as raising it once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// wait returns when the signal is raised, the time is up or ctx ends.
func (s signal) wait(ctx context.Context, most time.Duration) {
	select {
	case <-s:
	case <-time.After(most):
	case <-ctx.Done():
	}
}

func sleep(ctx context.Context, d time.Duration) { signal(nil).wait(ctx, d) }
