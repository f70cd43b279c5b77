package prober

import (
	"context"
	"iter"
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
	minLookupTimeout = time.Second
	maxLookupTimeout = 5 * time.Second
)

// round is the state of one call of Probe.
type round struct {
	*Prober
	org       *orgState
	ctx       context.Context
	job       Job
	endpoints []fleet.Endpoint
	started   time.Time
	session   *dns.Session
	known     knownFleet
	tested    task.Memo[endpointAddr, *outcome]
	// topics are those of the targets with agree, and values what each address is reported to have.
	topics map[*fleet.Target]string
	values task.Memo[refusalKey, []string]
	// turn counts the fleet's rounds before this one.
	turn int

	// greeted says that one of this round's own doors greeted on port 25.
	greeted perFamily[atomic.Bool]
	// mailControls holds what became of the SMTP control in this round.
	mailControls task.Memo[fleet.Family, controlResult]
	// pathControls and silences hold what the controls of datagrams showed in this round.
	pathControls task.Memo[netPath, bool]
	silences     task.Memo[silence, evidence]
	// grants are those of the targets. Each gives the round one token, and one more if a door refuses that.
	grants           task.Memo[*fleet.Target, *grant]
	tokens, renewals task.Memo[*grant, tokenResult]
	// isControl marks the round in which that control is itself tested.
	isControl bool
	indirect  atomic.Bool

	progress struct {
		sync.Mutex
		done, total int
	}
}

// door is a door and what has been learned of it. Thousands wait at once while one of each fleet
// times out, so it and the frames that test it hold routes and answers by reference.
type door struct {
	fleet.Door
	target *fleet.Target
	route  *dns.Route
	// outcomes has one entry for each of the answer's addresses.
	outcomes []outcome
	// routeProblem is why clients could not use the route although its provider answered, or nil.
	routeProblem  *dns.Answer
	requiredZones []fleet.RequiredZone
	// client is the certificate that the door's target presents, or nil.
	client *clientCertificate
}

func (d *door) answer() *dns.Answer { return d.route.Over(d.Family) }

// outcomesOf yields the outcomes of all doors, to be read or changed in place.
func outcomesOf(doors []door) iter.Seq[*outcome] {
	return func(yield func(*outcome) bool) {
		for i := range doors {
			for j := range doors[i].outcomes {
				if !yield(&doors[i].outcomes[j]) {
					return
				}
			}
		}
	}
}

func (p *Prober) newRound(ctx context.Context, job Job, endpoints []fleet.Endpoint) *round {
	f := job.Fleet
	r := &round{Prober: p, org: p.orgs.of(job), ctx: ctx, job: job, endpoints: endpoints, started: time.Now()}
	r.known, r.turn = p.memory.beginRound(job.Key)
	if f.HasAgree() {
		r.topics = fleet.Topics(endpoints)
	}
	r.session = r.org.dns.Begin(ctx, dns.Round{
		Timeout: lookupTimeout(f), Providers: f.Providers, Families: f.IP, Turn: r.turn, AskAll: r.askAll(),
	})
	if !job.Unguarded {
		r.org.doors.begin(job.Key, endpoints)
	}
	return r
}

func lookupTimeout(f *fleet.Fleet) time.Duration {
	return min(max(f.Timeout, minLookupTimeout), maxLookupTimeout, f.Interval/3)
}

func (r *round) run() (*fleet.Findings, []fleet.Timing) {
	r.addProgress(0, len(r.endpoints))
	doors := make([][]door, len(r.endpoints))
	known := make([][]knownDoor, len(r.endpoints))
	task.Each(r.ctx, len(r.endpoints), func(i int) {
		doors[i], known[i] = r.findDoors(&r.endpoints[i])
		r.addProgress(0, len(doors[i])-1)
		r.testDoors(&r.endpoints[i], doors[i])
		r.noteRefusalsByAll(doors[i])
	})
	if slices.ContainsFunc(doors, func(found []door) bool { return found == nil }) {
		return nil, nil // a panic has voided the round, and nothing is to be learned from it
	}
	if !r.isTrial() {
		r.memory.setDoors(r.job.Key, r.endpoints, known)
	}
	all := slices.Concat(doors...)
	r.retryAfterControl(all)
	return r.findings(all)
}

func (r *round) testDoors(e *fleet.Endpoint, doors []door) {
	testAnswer := protocolOf(e).testAnswer
	client := r.clientCertificate(e.Target)
	task.Each(r.ctx, len(doors), func(i int) {
		d := &doors[i]
		d.target = e.Target
		d.client = client
		if testAnswer != nil {
			d.outcomes = testAnswer(r, e, d.answer())
		} else {
			d.outcomes = r.testAll(e, d.route, d.answer().Addrs)
		}
		r.checkRoute(d)
		r.addProgress(1, 0)
	})
}

// checkRoute finds whether clients could follow a tested door's route, and which zones they need for that.
func (r *round) checkRoute(d *door) {
	if len(d.outcomes) == 0 {
		return
	}
	d.routeProblem = r.session.CheckRoute(*d.route, d.Family)
	if d.routeProblem == nil {
		d.requiredZones = r.session.RequiredZones(*d.route, d.Family)
	}
}

// testAll tests addresses on a route. Doors with the same endpoint and address share one result.
func (r *round) testAll(e *fleet.Endpoint, route *dns.Route, addrs []netip.Addr) []outcome {
	outcomes := make([]outcome, len(addrs))
	task.Each(r.ctx, len(addrs), func(i int) {
		at := endpointAt(e, route, addrs[i])
		outcomes[i] = *r.tested.Do(at, func() *outcome {
			o := r.test(at)
			r.checkRevocation(o)
			return o
		})
	})
	return outcomes
}

func (r *round) addProgress(done, total int) {
	if r.job.Progress == nil {
		return
	}
	r.progress.Lock()
	defer r.progress.Unlock()
	r.progress.done += done
	r.progress.total += total
	r.job.Progress(r.progress.done, r.progress.total)
}
