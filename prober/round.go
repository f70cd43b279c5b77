package prober

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/memo"
)

// longestLookup is about when clients' own resolvers give up.
const longestLookup = 5 * time.Second

// round is one fleet's slot.
type round struct {
	*Prober
	ctx       context.Context
	job       Job
	endpoints []fleet.Endpoint
	started   time.Time
	session   *dns.Session
	known     knownFleet

	// reached and greeted are the controls that this round's own doors have passed.
	reached struct{ ipv4, ipv6 atomic.Bool }
	greeted atomic.Bool
	// controlGreets reports whether the SMTP control greets in this round.
	controlGreets func() bool
	indirect      atomic.Bool

	progress struct {
		sync.Mutex
		done, total int
	}
}

// door is a door on its way to a result.
type door struct {
	fleet.Door
	route  dns.Route
	answer dns.Answer
	// outcomes has one entry for each of the answer's addresses.
	outcomes  []outcome
	objection string
}

func (p *Prober) newRound(ctx context.Context, job Job, endpoints []fleet.Endpoint) *round {
	f := job.Fleet
	r := &round{Prober: p, ctx: ctx, job: job, endpoints: endpoints, started: time.Now()}
	var turn int
	r.known, turn = p.memory.recall(job.Key)
	r.session = p.dns.Begin(ctx, dns.Round{
		// A dark provider must leave time for a whole attempt at the other providers' doors.
		Patience:  max(min(f.Timeout, (f.Interval-f.Timeout)/2, longestLookup), min(f.Interval/10, time.Second)),
		Providers: f.Providers, Families: f.IP, Turn: turn, AskAll: p.options.AskAll,
	})
	r.controlGreets = sync.OnceValue(r.askSMTPControl)
	return r
}

func (r *round) run() (*fleet.Findings, []fleet.Timing) {
	r.advance(0, len(r.endpoints))
	doors := make([][]door, len(r.endpoints))
	known := make([][]knownDoor, len(r.endpoints))
	inParallel(len(r.endpoints), func(i int) {
		doors[i], known[i] = r.findDoors(&r.endpoints[i])
		r.advance(0, len(doors[i])-1)
		r.testDoors(&r.endpoints[i], doors[i])
	})
	r.memory.learn(r.job.Key, r.endpoints, known)
	return r.findings(slices.Concat(doors...))
}

func (r *round) testDoors(e *fleet.Endpoint, doors []door) {
	type place struct {
		name string
		addr netip.Addr
	}
	var tested memo.Map[place, outcome]
	inParallel(len(doors), func(i int) {
		d := &doors[i]
		d.outcomes = make([]outcome, len(d.answer.Addrs))
		inParallel(len(d.outcomes), func(j int) {
			v := visit{endpoint: e, name: d.Name, addr: d.answer.Addrs[j], system: d.Provider == fleet.SystemProvider}
			d.outcomes[j] = tested.Do(place{v.name, v.addr}, func() outcome { return r.test(v) })
		})
		if len(d.outcomes) > 0 {
			d.objection = r.session.Objection(d.route)
		}
		r.advance(1, 0)
	})
}

func (r *round) advance(done, total int) {
	if r.job.Progress == nil {
		return
	}
	r.progress.Lock()
	defer r.progress.Unlock()
	r.progress.done += done
	r.progress.total += total
	r.job.Progress(r.progress.done, r.progress.total)
}

// inParallel runs the last piece of work on the caller's goroutine, whose stack has grown already.
func inParallel(n int, work func(i int)) {
	var running sync.WaitGroup
	for i := range n - 1 {
		running.Go(func() { work(i) })
	}
	if n > 0 {
		work(n - 1)
	}
	running.Wait()
}
