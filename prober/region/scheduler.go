package region

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
)

const (
	// catchUpSpacing, for each endpoint, spreads the rounds that are joined late, as at a start.
	// No chain or delegation is known then, so a rush would overload the prober.
	catchUpSpacing = 6 * time.Millisecond
	// startSpacing lets a busy region start several rounds each time that it wakes, since
	// waking costs more than all the rest of a report's handling.
	startSpacing = 25 * time.Millisecond
)

// scheduler owns all timing. Only its own goroutine touches its fields and its plans.
type scheduler struct {
	*region
	// plans are in the order of the assignment.
	plans []*plan
	byKey map[string]*plan
	queue planHeap
	// waiting holds those of orgQueues that have a round in them.
	orgQueues  map[fleet.OrgID]*orgQueue
	waiting    map[*orgQueue]bool
	guaranteed *rate.Limiter
	running    int
	lastStart  time.Time
	// batchBegan is the clock's state when startDue last began to start rounds.
	batchBegan clockMark
	finished   chan roundResult
}

// roundResult is what a round's goroutine hands back to the scheduler.
type roundResult struct {
	plan     *plan
	job      job
	orgQueue *orgQueue
	// endpoints is what the round added to its queue's running.
	endpoints int
	spooled
}

func newScheduler(r *region) *scheduler {
	s := &scheduler{
		region:     r,
		byKey:      map[string]*plan{},
		orgQueues:  map[fleet.OrgID]*orgQueue{},
		waiting:    map[*orgQueue]bool{},
		guaranteed: rate.NewLimiter(guaranteedRate, guaranteedRate),
		finished:   make(chan roundResult),
	}
	for key, round := range prober.LoadState[map[string]fleet.Round](r.path(roundsFile), r.Log) {
		s.byKey[key] = &plan{last: round}
	}
	return s
}

func (s *scheduler) run(ctx context.Context) {
	// With nothing saved and no aggregator yet, there is no reason to forget anything.
	if a := s.polls.current(); a.Installation != "" {
		s.polls.assigned.notify()
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-timer.C:
		case <-s.polls.assigned:
			s.adopt(s.polls.current())
		case <-s.Clock.stepped:
			s.requeue()
		case e := <-s.finished:
			s.finish(e)
		}
		timer.Reset(s.startDue(ctx))
	}
	for s.running > 0 {
		s.finish(<-s.finished)
	}
}

// adopt follows an assignment. An edited fleet's round under way is left to finish.
func (s *scheduler) adopt(a *wire.Assignment) {
	old := s.byKey
	keys := make([]string, 0, len(a.Fleets))
	s.plans = nil
	s.byKey = make(map[string]*plan, len(a.Fleets))
	for _, revision := range a.Fleets {
		key := fmt.Sprintf("%s/%d", a.Installation, revision.ID)
		if s.byKey[key] != nil {
			continue
		}
		p := old[key]
		if p == nil {
			p = new(plan)
		}
		p.key = key
		p.installation = a.Installation
		p.revision = revision
		p.private = a.Private
		s.plans = append(s.plans, p)
		s.byKey[key] = p
		keys = append(keys, key)
	}
	for key, p := range old {
		if s.byKey[key] == nil && p.cancel != nil {
			p.cancel()
		}
	}
	s.Prober.Keep(keys)
	s.requeue()
}

// requeue works out anew when each plan is due, after the fleets or the clock have changed.
func (s *scheduler) requeue() {
	now := fleet.At(s.Clock.Now())
	var late []*plan
	s.queue = s.queue[:0]
	for q := range s.waiting {
		q.shed = nil
		q.regular = nil
	}
	clear(s.waiting)
	for _, p := range s.plans {
		if p.cancel != nil {
			continue
		}
		round := p.next(now)
		// One that was just about to start must not go behind another organisation's new fleets,
		// and one that was waiting in an orgQueue has had its share of spreading.
		onTime := p.due == round.Start
		p.due = round.Start
		if p.due < now && !onTime && round != p.round {
			late = append(late, p)
		}
		s.queue = append(s.queue, p)
	}
	spread(late, now)
	heap.Init(&s.queue)
}

// spread gives turns to the plans whose round has begun. Those whose next round is furthest off
// go first, and one whose turn would come too late for this round waits for the next.
// Each organisation has turns of its own, or one's edits would cost another its rounds.
func spread(late []*plan, now fleet.Instant) {
	turns := map[fleet.OrgID]fleet.Instant{}
	end := func(p *plan) fleet.Instant { return p.due.Add(p.revision.Fleet.Interval) }
	slices.SortStableFunc(late, func(a, b *plan) int { return cmp.Compare(end(b), end(a)) })
	for _, p := range late {
		f := p.revision.Fleet
		turn := max(turns[p.revision.Org], now)
		// The margin keeps a short wait for admission from costing the round.
		if end(p).Sub(turn) < timeNeeded(f)+f.Interval/30 {
			p.due = end(p)
			continue
		}
		p.due = turn
		turns[p.revision.Org] = turn.Add(catchUpSpacing * time.Duration(p.revision.Fleet.EndpointCount()))
	}
}

func (s *scheduler) finish(r roundResult) {
	p := r.plan
	s.running--
	r.orgQueue.running -= r.endpoints
	p.cancel()
	p.cancel = nil
	if r.size > 0 {
		if r.digest != p.digest && !r.job.revision.FromFile {
			r.orgQueue.chargeChange(r.size, r.job.forProber().DoorQuota)
		}
		p.last = r.job.round
		p.digest = r.digest
	}
	if s.byKey[p.key] == p {
		s.enqueue(p)
	}
}

func (s *scheduler) enqueue(p *plan) {
	p.due = p.next(fleet.At(s.Clock.Now())).Start
	heap.Push(&s.queue, p)
}

// startDue starts the rounds that are due and have room, and returns the time until it should look again.
func (s *scheduler) startDue(ctx context.Context) time.Duration {
	if rest := startSpacing - time.Since(s.lastStart); rest > 0 {
		return rest
	}
	// The mark comes first, so that a step between the two counts against the round.
	s.batchBegan = s.Clock.mark()
	now := fleet.At(s.Clock.Now())
	for len(s.queue) > 0 && s.queue[0].due <= now {
		p := s.queue[0]
		round := p.next(now)
		windows := p.revision.Fleet.Windows(round.Start, round.End)
		p.due = whenToProbe(p.revision.Fleet, windows, round, max(now, round.Start))
		if p.due > now {
			heap.Fix(&s.queue, 0)
			continue
		}
		p.delay = delayOf(windows, round, now)
		heap.Pop(&s.queue)
		s.addWaiting(p, round)
	}
	s.admit(ctx)
	switch {
	case len(s.waiting) > 0:
		return startSpacing
	case len(s.queue) > 0:
		return s.queue[0].due.Time().Sub(s.Clock.Now())
	}
	return time.Hour
}

func (s *scheduler) start(ctx context.Context, p *plan, q *orgQueue) {
	r := roundResult{plan: p, job: p.job, orgQueue: q, endpoints: p.revision.Fleet.EndpointCount()}
	r.job.began = s.batchBegan
	timeLeft := deadline(p.round).Time().Sub(s.Clock.Now())
	ctx, p.cancel = context.WithCancel(ctx)
	p.shed = false
	s.running++
	go func() {
		r.spooled = s.probe(ctx, r.job, timeLeft)
		s.finished <- r
	}()
}

func (s *scheduler) lastRounds() map[string]fleet.Round {
	rounds := make(map[string]fleet.Round, len(s.byKey))
	for key, p := range s.byKey {
		rounds[key] = p.last
	}
	return rounds
}
