// Package region is a region's long-running prober. It fetches its fleets and its time
// from an aggregator, probes each fleet once a round, and spools the reports until an
// aggregator has committed them.
package region

import (
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
	"ajar/prober/region/spool"
)

// Prober probes one round of one fleet at a time. *prober.Prober is one.
type Prober interface {
	// Probe returns by ctx's deadline.
	Probe(ctx context.Context, job prober.Job) (*fleet.Findings, []fleet.Timing)
	// Skip gives the findings of a round that is not run.
	Skip(job prober.Job, why fleet.Blindness) (*fleet.Findings, []fleet.Timing)
	// FreeSockets is how many more sockets the job's organisation may open.
	FreeSockets(job prober.Job) int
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
	// firstPollTimeout is how long a start waits for an aggregator before it trusts the disk.
	firstPollTimeout = 2 * time.Second
	// lastUploadTimeout fits in the 5 s that platforms allow between a signal and a kill.
	lastUploadTimeout = 2 * time.Second
)

// region is what Run's goroutines share.
type region struct {
	Options
	// id tells this prober from the others of its region.
	id    string
	spool *spool.Spool
	polls *pollState
	// reported is notified when a report joins the spool.
	reported signal
	losses   losses
}

// Run probes until ctx ends. Rounds still under way are then discarded, and what is
// in the spool gets one brief last upload. It fails only if it cannot start.
func Run(ctx context.Context, o Options) error {
	if o.Spare == nil {
		o.Spare = spareCapacity
	}
	lock, err := lockDirectory(o.Dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	reports, err := spool.Open(o.path("spool"), spoolLimits, o.Log)
	if err != nil {
		return err
	}
	saved := prober.LoadState[wire.Assignment](o.path(assignmentFile), o.Log)
	saved.Fleets = slices.DeleteFunc(saved.Fleets, unusable)
	if !fleet.AllFeatures.Cover(saved.Features) {
		// They were picked for a newer prober, and this one might pass over an option.
		saved = wire.Assignment{Installation: saved.Installation}
	}
	r := &region{Options: o, id: o.loadID(), spool: reports, polls: newPollState(&saved), reported: newSignal()}
	r.run(ctx)
	return nil
}

func (r *region) run(ctx context.Context) {
	persister := newPersister(r)
	uploader := &uploader{region: r}
	scheduler := newScheduler(r)
	r.Clock.restore(persister.savedClock)
	var workers sync.WaitGroup
	workers.Go(func() { r.Clock.watch(ctx) })
	workers.Go(func() { (&poller{region: r}).run(ctx) })
	workers.Go(func() { persister.run(ctx) })
	workers.Go(func() { uploader.runLive(ctx) })
	workers.Go(func() { uploader.runBacklog(ctx) })
	r.polls.ended.wait(ctx, firstPollTimeout)
	scheduler.run(ctx)
	workers.Wait()

	// The disk comes first, in case the process is killed during the last upload.
	persister.save(0)
	// Without this file, a restart may probe a round again, and the aggregator keeps the first report.
	_ = prober.SaveState(r.path(roundsFile), scheduler.lastRounds())
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastUploadTimeout)
	defer cancel()
	uploader.drain(last)
	persister.save(0)
	r.losses.log(r.Log, 0)
}

// signal wakes one goroutine. Two notices before it wakes count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// wait returns when the signal is notified, the time is up or ctx ends.
func (s signal) wait(ctx context.Context, timeout time.Duration) {
	select {
	case <-s:
	case <-time.After(timeout):
	case <-ctx.Done():
	}
}

func sleep(ctx context.Context, d time.Duration) { signal(nil).wait(ctx, d) }
