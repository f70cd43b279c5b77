package region

import (
	"container/heap"
	"context"
	"runtime"
	"runtime/metrics"
	"time"

	"golang.org/x/time/rate"

	"ajar/fleet"
)

// A round that is due waits here until there is room for it. Started regardless, rounds would
// time each other out, and their retries would add to the load until nothing was left.

const (
	// endpointsPerCPU is how many may be started at once for each processor that has nothing waiting.
	endpointsPerCPU = 64
	// guaranteedRate is in endpoints a second. So many start however busy the process is,
	// since it may be busy with visitors.
	guaranteedRate = 80
	// socketsPerEndpoint is what one takes when all is well: two families, through two providers.
	socketsPerEndpoint = 4

	// Findings that differ from a fleet's last are spooled, sent and stored whole. These
	// limit a tenant's, in bytes for each door of its quota: at once, and then in a second.
	changeBurst = 32 << 10
	changeRate  = 20
)

// orgQueue is one organisation's waiting rounds. Those that were shed last time go first,
// and otherwise the most urgent.
type orgQueue struct {
	shed, regular planHeap
	// running and granted count endpoints: those under way, and those started in this call of admit.
	running, granted int
	// changes limits a tenant's changed findings. It is nil until there have been some.
	changes *rate.Limiter
}

func (q *orgQueue) first() *planHeap {
	if len(q.shed) > 0 {
		return &q.shed
	}
	return &q.regular
}

func (q *orgQueue) empty() bool { return len(q.shed)+len(q.regular) == 0 }

func (q *orgQueue) chargeChange(size, quota int) {
	if q.changes == nil || q.changes.Burst() != changeBurst*quota {
		q.changes = rate.NewLimiter(rate.Limit(changeRate*quota), changeBurst*quota)
	}
	q.changes.ReserveN(time.Now(), min(size, q.changes.Burst()))
}

// spareCapacity is how many endpoints the processors can take on, going by the goroutines that wait for them.
func spareCapacity() int {
	sample := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(sample)
	return endpointsPerCPU*runtime.GOMAXPROCS(0) - int(sample[0].Value.Uint64())
}

// addWaiting puts a plan whose round has begun in its organisation's queue.
func (s *scheduler) addWaiting(p *plan, round fleet.Round) {
	q := s.queueOf(p.revision)
	p.round = round
	p.due = round.End.Add(-timeNeeded(p.revision.Fleet))
	if p.shed {
		heap.Push(&q.shed, p)
	} else {
		heap.Push(&q.regular, p)
	}
	s.waiting[q] = true
}

func (s *scheduler) queueOf(r fleet.Revision) *orgQueue {
	q := s.orgQueues[r.Org]
	if q == nil {
		q = new(orgQueue)
		s.orgQueues[r.Org] = q
	}
	return q
}

// admit starts as many waiting rounds as there is room for, and sheds those whose time is up.
func (s *scheduler) admit(ctx context.Context) {
	if len(s.waiting) == 0 {
		return
	}
	s.lastStart = time.Now()
	var open []*orgQueue
	for q := range s.waiting {
		q.granted = 0
		open = append(open, q)
	}
	spare := s.Spare()
	for len(open) > 0 && ctx.Err() == nil && (spare > 0 || s.guaranteed.Tokens() > 0) {
		i := leastBusy(open)
		started, ok := s.startFirst(ctx, open[i])
		if spare <= 0 {
			s.guaranteed.ReserveN(time.Now(), min(started, s.guaranteed.Burst()))
		}
		spare -= started
		if !ok || open[i].empty() {
			open[i] = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
	now := fleet.At(s.Clock.Now())
	for q := range s.waiting {
		s.shedOverdue(&q.shed, now)
		s.shedOverdue(&q.regular, now)
		if q.empty() {
			delete(s.waiting, q)
		}
	}
}

// leastBusy picks the organisation with the least under way, so that overload falls on whoever causes it.
func leastBusy(queues []*orgQueue) int {
	best := 0
	for i, q := range queues {
		if q.running < queues[best].running {
			best = i
		}
	}
	return best
}

// startFirst starts or skips the first round in a queue, unless its organisation is short of sockets.
func (s *scheduler) startFirst(ctx context.Context, q *orgQueue) (endpoints int, ok bool) {
	first := q.first()
	p := (*first)[0]
	if !p.revision.FromFile && q.changes != nil && q.changes.Tokens() < 0 {
		s.skip(heap.Pop(first).(*plan), fleet.OverLimit)
		return 0, true
	}
	// After a pause of the whole process, or a step of the clock, the round may be long gone.
	if now := fleet.At(s.Clock.Now()); now > p.due.Add(startSpacing) || now < p.round.Start {
		s.skip(heap.Pop(first).(*plan), fleet.Overloaded)
		return 0, true
	}
	endpoints = p.revision.Fleet.EndpointCount()
	if q.running > 0 && s.Prober.FreeSockets(p.forProber()) < socketsPerEndpoint*(q.granted+endpoints) {
		return 0, false
	}
	heap.Pop(first)
	q.running += endpoints
	q.granted += endpoints
	s.start(ctx, p, q)
	return endpoints, true
}

func (s *scheduler) shedOverdue(waiting *planHeap, now fleet.Instant) {
	for len(*waiting) > 0 && (*waiting)[0].due <= now {
		p := heap.Pop(waiting).(*plan)
		s.losses.blinded.add(1, "this region "+fleet.Overloaded.Reason())
		s.skip(p, fleet.Overloaded)
	}
}

// skip reports a round as untested, so that no verdict waits for it.
func (s *scheduler) skip(p *plan, why fleet.Blindness) {
	j := p.job
	j.began = s.batchBegan
	findings, timings := s.Prober.Skip(j.forProber(), why)
	s.report(j, findings, timings)
	p.shed = true
	p.last = p.round
	s.enqueue(p)
}
