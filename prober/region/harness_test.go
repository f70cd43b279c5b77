package region

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
)

// aggregator is a Link that keeps what it is sent. Its time is the test's, plus skew.
type aggregator struct {
	mu         sync.Mutex
	assignment wire.Assignment
	// previous is what changes are sent against, if it is set.
	previous *wire.Assignment
	// callers holds the id that each poll gave.
	callers []string
	skew    time.Duration
	away    error
	// intercept sees each upload first, and may delay or refuse it.
	intercept func(context.Context, *wire.Upload) (wire.Receipt, error)
	// onPoll runs while each poll's answer is on its way back.
	onPoll func()
	// polls holds the version that each poll offered.
	polls   []string
	uploads int
	stored  []storedReport
}

type storedReport struct {
	wire.Report
	installation string
	result       fleet.DoorResult
	at           time.Time
}

// probedAt is the true time at which the fake prober began the round.
func (r storedReport) probedAt() fleet.Instant {
	var at fleet.Instant
	_, _ = fmt.Sscan(r.result.Door.Name, &at)
	return at
}

func (a *aggregator) change(edit func(*aggregator)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	edit(a)
}

func (a *aggregator) setAway(err error) { a.change(func(a *aggregator) { a.away = err }) }

func (a *aggregator) assign(fleets ...fleet.Revision) {
	a.change(func(a *aggregator) {
		a.assignment = wire.Assignment{
			Version:      a.assignment.Version + "+",
			Installation: "one",
			Region:       "test",
			Fleets:       fleets,
		}
	})
}

func (a *aggregator) Assignment(_ context.Context, version string, c wire.Caller) (*wire.Assignment, time.Time, error) {
	a.mu.Lock()
	if a.onPoll != nil {
		defer a.onPoll()
	}
	defer a.mu.Unlock()
	a.polls = append(a.polls, version)
	a.callers = append(a.callers, c.Prober)
	if a.away != nil {
		return nil, time.Time{}, a.away
	}
	if version == a.assignment.Version {
		return nil, time.Now().Add(a.skew), nil
	}
	if a.previous != nil && version == a.previous.Version {
		return a.assignment.Since(a.previous), time.Now().Add(a.skew), nil
	}
	return new(a.assignment), time.Now().Add(a.skew), nil
}

func (a *aggregator) Upload(ctx context.Context, upload *wire.Upload, _ int) (wire.Receipt, error) {
	a.mu.Lock()
	away := a.away
	intercept := a.intercept
	a.uploads++
	a.mu.Unlock()
	if away != nil {
		return wire.Receipt{}, away
	}
	if intercept != nil {
		if receipt, err := intercept(ctx, upload); err != nil || len(receipt.Refused) > 0 {
			return receipt, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range upload.Reports {
		findings, err := wire.DecodeFindings(upload.Findings[r.Findings])
		if err != nil {
			panic(err)
		}
		a.stored = append(a.stored, storedReport{r, upload.Installation, findings.Doors[0], time.Now()})
	}
	return wire.Receipt{}, nil
}

func (a *aggregator) reports() []storedReport {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.stored)
}

// fakeProber finds one closed door, named after the true time, so that a test can see
// both whether a round was blinded and whether it was filed in the right place.
type fakeProber struct {
	takes atomic.Int64
	// sockets limits the rounds under way, if it is set, and detail swells the findings.
	sockets int
	detail  string

	mu      sync.Mutex
	running map[string]bool
	started []time.Time
	kept    []string
	last    prober.Job
	overlap bool
}

func (p *fakeProber) Probe(ctx context.Context, job prober.Job) (*fleet.Findings, []fleet.Timing) {
	began := time.Now()
	p.mu.Lock()
	p.overlap = p.overlap || p.running[job.Key]
	p.running[job.Key] = true
	p.started = append(p.started, began)
	p.last = job
	p.mu.Unlock()
	sleep(ctx, time.Duration(p.takes.Load()))
	p.mu.Lock()
	delete(p.running, job.Key)
	p.mu.Unlock()
	door := fleet.Door{Endpoint: job.Key, Host: "a", Name: fmt.Sprint(fleet.At(began)), Protocol: fleet.HTTPS}
	return &fleet.Findings{Doors: []fleet.DoorResult{{Door: door, State: fleet.Closed, Stage: fleet.StageConnect,
		Detail: p.detail}}}, make([]fleet.Timing, 1)
}

func (p *fakeProber) Skip(job prober.Job, why fleet.Blindness) (*fleet.Findings, []fleet.Timing) {
	door := fleet.Door{Endpoint: job.Key, Host: "a", Name: fmt.Sprint(fleet.At(time.Now())), Protocol: fleet.HTTPS}
	return &fleet.Findings{Doors: []fleet.DoorResult{{Door: door, Blindness: why}}}, make([]fleet.Timing, 1)
}

func (p *fakeProber) FreeSockets(prober.Job) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.sockets, 1_000_000) - socketsPerEndpoint*len(p.running)
}

func (p *fakeProber) Sources() []netip.Addr { return nil }

func (p *fakeProber) Keep(keys []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = keys
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// rig is a region with everything around it.
type rig struct {
	*testing.T
	*aggregator
	prober *fakeProber
	dir    string
	// wallError is how wrong the machine's wall clock is.
	wallError atomic.Int64
	// busy leaves the processors no spare capacity.
	busy bool
	log  logBuffer
	stop func()
}

func newRig(t *testing.T, fleets ...fleet.Revision) *rig {
	r := &rig{T: t, aggregator: &aggregator{}, prober: &fakeProber{running: map[string]bool{}}, dir: t.TempDir()}
	r.prober.takes.Store(int64(100 * time.Millisecond))
	r.assign(fleets...)
	return r
}

func (r *rig) options() Options {
	clock := NewClock(func() time.Time { return time.Now().Add(time.Duration(r.wallError.Load())) })
	spare := func() int {
		if r.busy {
			return 0
		}
		return 1_000_000
	}
	return Options{
		Spare:  spare,
		Link:   r.aggregator,
		Dir:    r.dir,
		Clock:  clock,
		Prober: r.prober,
		Log:    slog.New(slog.NewTextHandler(&r.log, nil)),
	}
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- Run(ctx, r.options()) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.Error(err)
		}
	})
	r.Cleanup(r.stop)
}

func (r *rig) wantLogged(text string, times int) {
	r.Helper()
	if got := strings.Count(r.log.String(), text); got != times {
		r.Errorf("%q was logged %d times, want %d:\n%s", text, got, times, r.log.String())
	}
}

// wantRounds checks that so many distinct rounds arrived, each filed under the time it was probed.
func (r *rig) wantRounds(count int) {
	r.Helper()
	type slot struct {
		fleet.ID
		fleet.Round
	}
	rounds := map[slot]bool{}
	for _, report := range r.reports() {
		rounds[slot{report.Fleet, report.Round}] = true
		if at := report.probedAt(); at < report.Round.Start || at >= report.Round.End {
			r.Errorf("a probe at %v was filed under %v", at.Time(), report.Round.Start.Time())
		}
	}
	if len(rounds) != count {
		r.Errorf("got %d rounds, want %d; the log:\n%s", len(rounds), count, r.log.String())
	}
}

func every(interval time.Duration, id fleet.ID) fleet.Revision {
	return fleet.Revision{
		ID:     id,
		Number: 1,
		Fleet:  &fleet.Fleet{Name: fmt.Sprint("f", id), Interval: interval, Timeout: interval / 3},
	}
}

// sleepInto waits until so far into the fleet's next round.
func sleepInto(r fleet.Revision, offset time.Duration) {
	time.Sleep(time.Until(r.RoundAt(fleet.At(time.Now())).End.Add(offset).Time()))
}

// web is the fleet of most tests.
var web = every(30*time.Second, 1)

// startedRig has probed one round of web, and is a second into it.
func startedRig(t *testing.T) *rig {
	r := newRig(t, web)
	sleepInto(web, 0)
	r.start()
	time.Sleep(time.Second)
	return r
}
