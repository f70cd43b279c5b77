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
	"ajar/internal/task"
)

// A DNS question gets the fleet's timeout within these bounds, and at most a third of the round.
// The longest is about when clients' own resolvers give up.
const (
	shortestLookup = time.Second
	longestLookup  = 5 * time.Second
)

// round is one fleet's slot.
type round struct {
	*Prober
	realm     *realm
	ctx       context.Context
	job       Job
	endpoints []fleet.Endpoint
	started   time.Time
	session   *dns.Session
	known     knownFleet
	tested    task.Memo[visit, outcome]

	// greeted says that one of this round's own doors greeted on port 25.
	greeted perFamily[atomic.Bool]
	// controls holds what became of the SMTP control in this round.
	controls task.Memo[fleet.Family, controlResult]
	// isControl marks the round in which that control is itself tested.
	isControl bool
	indirect  atomic.Bool

	progress struct {
		sync.Mutex
		done, total int
	}
}

// door is a door on its way to a result. Thousands wait at once while one of each fleet
// times out, so it and the frames that test it hold routes and answers by reference.
type door struct {
	fleet.Door
	route *dns.Route
	// outcomes has one entry for each of the answer's addresses.
	outcomes []outcome
	// objection is why clients could not use the route although its provider answered, or nil.
	objection *dns.Answer
	reliances []fleet.Reliance
}

func (d *door) answer() dns.Answer { return d.route.Over(d.Family) }

func (p *Prober) newRound(ctx context.Context, job Job, endpoints []fleet.Endpoint) *round {
	f := job.Fleet
	r := &round{Prober: p, realm: p.realms.of(job), ctx: ctx, job: job, endpoints: endpoints, started: time.Now()}
	var turn int
	r.known, turn = p.memory.recall(job.Key)
	r.session = r.realm.dns.Begin(ctx, dns.Round{
		Timeout: patience(f), Providers: f.Providers, Families: f.IP, Turn: turn, AskAll: p.options.AskAll,
	})
	if !job.Unguarded {
		r.realm.share.begin(job.Key, endpoints)
	}
	return r
}

func patience(f *fleet.Fleet) time.Duration {
	return min(max(f.Timeout, shortestLookup), longestLookup, f.Interval/3)
}

func (r *round) run() (*fleet.Findings, []fleet.Timing) {
	r.advance(0, len(r.endpoints))
	doors := make([][]door, len(r.endpoints))
	known := make([][]knownDoor, len(r.endpoints))
	task.Each(r.ctx, len(r.endpoints), func(i int) {
		doors[i], known[i] = r.findDoors(&r.endpoints[i])
		r.advance(0, len(doors[i])-1)
		r.testDoors(&r.endpoints[i], doors[i])
		r.noteRefusalsByAll(doors[i])
	})
	if slices.ContainsFunc(doors, func(found []door) bool { return found == nil }) {
		return nil, nil // a panic has voided the round, and nothing is to be learned from it
	}
	r.memory.learn(r.job.Key, r.endpoints, known)
	all := slices.Concat(doors...)
	r.confirm(all)
	return r.findings(all)
}

func (r *round) testDoors(e *fleet.Endpoint, doors []door) {
	task.Each(r.ctx, len(doors), func(i int) {
		d := &doors[i]
		if e.Protocol == fleet.DNS {
			d.outcomes = r.testRecords(e, d.answer())
		} else {
			d.outcomes = r.testAll(e, d.route, d.answer().Addrs)
		}
		r.vet(d)
		r.advance(1, 0)
	})
}

func (r *round) vet(d *door) {
	if len(d.outcomes) == 0 {
		return
	}
	if objection := r.session.CheckRoute(*d.route, d.Family); objection.Problem != "" {
		d.objection = new(objection)
		return
	}
	d.reliances = r.session.Reliances(*d.route, d.Family)
}

// testAll tests addresses on a route. Doors with the same endpoint and address share one result.
func (r *round) testAll(e *fleet.Endpoint, route *dns.Route, addrs []netip.Addr) []outcome {
	outcomes := make([]outcome, len(addrs))
	task.Each(r.ctx, len(addrs), func(i int) {
		v := visit{endpoint: e, name: route.Name, addr: addrs[i], system: route.Provider == fleet.SystemProvider}
		outcomes[i] = r.tested.Do(v, func() outcome {
			o := r.test(v)
			r.checkRevocation(&o)
			return o
		})
	})
	return outcomes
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
