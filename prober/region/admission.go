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
	// assuredRate is in endpoints a second. So many start however busy the process is, since it may be busy with visitors.
	assuredRate = 80
	// socketsPerEndpoint is what one takes when all is well: two families, through two providers.
	socketsPerEndpoint = 4

	// Findings that differ from a fleet's last are spooled, sent and stored whole. These
	// limit a tenant's, in bytes for each door of its quota: at once, and then in a second.
	newsBurst = 32 << 10
	newsRate  = 20
)

// line is one organisation's rounds. Those that were shed last time go first, and otherwise the most urgent.
type line struct {
	owed, fresh queue
	// running and granted count endpoints: those under way, and those started in this turn.
	running, granted int
	// news is nil until a tenant has had some.
	news *rate.Limiter
}

func (l *line) first() *queue {
	if len(l.owed) > 0 {
		return &l.owed
	}
	return &l.fresh
}

func (l *line) empty() bool { return len(l.owed)+len(l.fresh) == 0 }

func (l *line) spendNews(size, quota int) {
	if l.news == nil || l.news.Burst() != newsBurst*quota {
		l.news = rate.NewLimiter(rate.Limit(newsRate*quota), newsBurst*quota)
	}
	l.news.ReserveN(time.Now(), min(size, l.news.Burst()))
}

// spareCapacity is how many endpoints the processors can take on, going by the goroutines that wait for them.
func spareCapacity() int {
	sample := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(sample)
	return endpointsPerCPU*runtime.GOMAXPROCS(0) - int(sample[0].Value.Uint64())
}

// wait puts a plan whose round has begun in its organisation's line.
func (s *scheduler) wait(p *plan, round fleet.Round) {
	l := s.lineOf(p.revision)
	p.round = round
	p.due = round.End.Add(-roomNeeded(p.revision.Fleet))
	if p.shed {
		heap.Push(&l.owed, p)
	} else {
		heap.Push(&l.fresh, p)
	}
	s.waiting[l] = true
}

func (s *scheduler) lineOf(r fleet.Revision) *line {
	l := s.lines[r.Org]
	if l == nil {
		l = new(line)
		s.lines[r.Org] = l
	}
	return l
}

// admit starts as many waiting rounds as there is room for, and sheds those whose time is up.
func (s *scheduler) admit(ctx context.Context) {
	if len(s.waiting) == 0 {
		return
	}
	s.lastStart = time.Now()
	var open []*line
	for l := range s.waiting {
		l.granted = 0
		open = append(open, l)
	}
	spare := s.Spare()
	for len(open) > 0 && ctx.Err() == nil && (spare > 0 || s.assured.Tokens() > 0) {
		i := lightest(open)
		started, ok := s.startFirst(ctx, open[i])
		if spare <= 0 {
			s.assured.ReserveN(time.Now(), min(started, s.assured.Burst()))
		}
		spare -= started
		if !ok || open[i].empty() {
			open[i] = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
	now := fleet.At(s.Clock.Now())
	for l := range s.waiting {
		s.shedOverdue(&l.owed, now)
		s.shedOverdue(&l.fresh, now)
		if l.empty() {
			delete(s.waiting, l)
		}
	}
}

// lightest picks the organisation with the least under way, so that overload falls on whoever causes it.
func lightest(lines []*line) int {
	best := 0
	for i, l := range lines {
		if l.running < lines[best].running {
			best = i
		}
	}
	return best
}

// startFirst deals with the first round in a line, unless its organisation is short of sockets.
func (s *scheduler) startFirst(ctx context.Context, l *line) (endpoints int, ok bool) {
	first := l.first()
	p := (*first)[0]
	if !p.revision.FromFile && l.news != nil && l.news.Tokens() < 0 {
		s.skip(heap.Pop(first).(*plan), fleet.OverLimit)
		return 0, true
	}
	// After a pause of the whole process, or a step of the clock, the round may be long gone.
	if now := fleet.At(s.Clock.Now()); now > p.due.Add(startSpacing) || now < p.round.Start {
		s.skip(heap.Pop(first).(*plan), fleet.Overloaded)
		return 0, true
	}
	endpoints = p.endpoints()
	if l.running > 0 && s.Prober.Room(p.job().forProber()) < socketsPerEndpoint*(l.granted+endpoints) {
		return 0, false
	}
	heap.Pop(first)
	l.running += endpoints
	l.granted += endpoints
	s.start(ctx, p, l)
	return endpoints, true
}

func (s *scheduler) shedOverdue(waiting *queue, now fleet.Instant) {
	for len(*waiting) > 0 && (*waiting)[0].due <= now {
		p := heap.Pop(waiting).(*plan)
		s.losses.blinded.add(1, "this region "+fleet.Overloaded.Reason())
		s.skip(p, fleet.Overloaded)
	}
}

// skip reports a round as untested, so that no verdict waits for it.
func (s *scheduler) skip(p *plan, why fleet.Blindness) {
	j := p.job()
	j.began = s.turnBegan
	findings, timings := s.Prober.Skip(j.forProber(), why)
	s.report(j, findings, timings)
	p.shed = true
	p.last = p.round
	s.enqueue(p)
}
