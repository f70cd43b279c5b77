package region

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// plan is one fleet's place in the schedule.
type plan struct {
	// job is the fleet's latest revision, and the round that was last due.
	job
	// last is the newest round that was reported.
	last fleet.Round
	// digest is that of the last findings, and shed says that the last round was not run.
	digest wire.Digest
	shed   bool
	// due is when the next round begins or, in an orgQueue, the last moment at which round can start.
	due fleet.Instant
	// cancel is set while a round is under way. Otherwise the plan is in the scheduler's queue or in an orgQueue.
	cancel context.CancelFunc
}

// maxRewind is the longest step back of the aggregator's clock that is waited out. After a
// longer one, probing rounds again is better than silence: the aggregator keeps their first reports.
const maxRewind = time.Minute

// next returns the first round that is still to be probed and has time left for a result.
func (p *plan) next(now fleet.Instant) fleet.Round {
	round := p.revision.RoundAt(now)
	rewind := p.last.Start.Sub(round.Start)
	if rewind > 0 && rewind <= maxRewind && round.Length() == p.last.Length() {
		return p.last.Next()
	}
	if round.Start == p.last.Start || round.End.Sub(now) < timeNeeded(p.revision.Fleet) {
		return round.Next()
	}
	return round
}

// timeNeeded lets an attempt time out, with time for the controls that make that count.
// However long the timeout, a round that starts a little late is still probed.
func timeNeeded(f *fleet.Fleet) time.Duration { return min(f.Timeout*3/2, f.Interval*9/10) }

// deadline leaves a moment between one round and the next.
func deadline(round fleet.Round) fleet.Instant {
	return round.End.Add(-min(round.Length()/50, 100*time.Millisecond))
}

// planHeap is a container/heap of plans, soonest first.
type planHeap []*plan

func (q planHeap) Len() int           { return len(q) }
func (q planHeap) Less(i, j int) bool { return q[i].due < q[j].due }
func (q planHeap) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *planHeap) Push(p any)        { *q = append(*q, p.(*plan)) }

func (q *planHeap) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
