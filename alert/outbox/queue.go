package outbox

import (
	"cmp"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// result is what an attempt says of its receiver.
type result int

const (
	// skipped says nothing: the delivery had gone, or can never be sent.
	skipped result = iota
	accepted
	failed
	// throttled means that the receiver asked for a wait, which the store now keeps.
	throttled
	// unrecorded means that the store failed, so the attempt will be repeated.
	unrecorded
)

const (
	initialWindow = 4
	maxWindow     = 16
	// slowAfter is when an attempt stops counting against the window, so that one that hangs holds up no other.
	slowAfter = time.Second
	// probeInterval paces the attempts at a failing receiver while there is something new to try.
	probeInterval = time.Second
)

// lane groups the deliveries that must go one at a time: those of one fleet, or those to one mailbox.
type lane struct {
	recipient string
	fleet     fleet.ID
}

func laneOf(c store.Candidate) lane {
	if c.Shared() {
		return lane{recipient: c.Destination} // so a mailbox that hangs takes one connection
	}
	return lane{fleet: c.Fleet}
}

// queue paces the deliveries to one receiver, or to the people who share a mail server.
type queue struct {
	// window is how many attempts may be under way, not counting slow ones. Each success widens it
	// and each failure halves it. At zero the receiver is failing, and gets only a probe now and then.
	window int
	// limit counts the slow ones too.
	limit        int
	failingSince time.Time
	lastStart    time.Time
	// inFlight holds when each attempt that is under way started.
	inFlight map[lane]time.Time

	// due has the ids of what may be sent. Turns alternate between the newest, so that a new alarm passes a
	// storm, and the oldest, so that none starves.
	due            map[int64]bool
	newest, oldest []store.Candidate
	oldestIsNext   bool
	// fresh counts the due deliveries that have not been tried.
	fresh int
}

func newQueue() *queue { return &queue{window: initialWindow, inFlight: map[lane]time.Time{}} }

func (q *queue) busy() bool { return len(q.due)+len(q.inFlight) > 0 }

// refill takes the candidates oldest first.
func (q *queue) refill(candidates []store.Candidate) {
	q.due = map[int64]bool{}
	q.fresh = 0
	var kept []store.Candidate
	seen := map[lane]bool{}
	for _, c := range candidates {
		if _, busy := q.inFlight[laneOf(c)]; busy || seen[laneOf(c)] {
			continue
		}
		seen[laneOf(c)] = true
		q.due[c.ID] = true
		kept = append(kept, c)
		if c.Fresh {
			q.fresh++
		}
	}
	q.newest = slices.SortedFunc(slices.Values(kept), func(a, b store.Candidate) int {
		return cmp.Or(cmp.Compare(b.Urgency, a.Urgency), cmp.Compare(b.ID, a.ID))
	})
	// The least tried lead, or a few that always fail would take every turn.
	q.oldest = slices.SortedFunc(slices.Values(kept), func(a, b store.Candidate) int {
		return cmp.Or(cmp.Compare(a.Attempts, b.Attempts), cmp.Compare(b.Urgency, a.Urgency), cmp.Compare(a.ID, b.ID))
	})
}

// ready reports whether another attempt may start now.
func (q *queue) ready(now time.Time) bool {
	if len(q.due) == 0 || len(q.inFlight) >= q.limit {
		return false
	}
	if q.window == 0 {
		return now.Sub(q.lastStart) >= q.probeDelay(now)
	}
	recent := 0
	for _, started := range q.inFlight {
		if now.Sub(started) < slowAfter {
			recent++
		}
	}
	return recent < q.window
}

func (q *queue) probeDelay(now time.Time) time.Duration {
	if q.fresh > 0 {
		return probeInterval
	}
	return min(max(now.Sub(q.failingSince)/2, probeInterval), maxFastDelay)
}

// take picks the next delivery, and counts it as in flight. The queue must be ready.
func (q *queue) take(now time.Time) store.Candidate {
	order := &q.newest
	if q.oldestIsNext {
		order = &q.oldest
	}
	q.oldestIsNext = !q.oldestIsNext
	for !q.due[(*order)[0].ID] {
		*order = (*order)[1:]
	}
	// A probe is better spent on what has not been tried.
	onlyFresh := q.window == 0 && q.fresh > 0
	next := slices.IndexFunc(*order, func(c store.Candidate) bool { return q.due[c.ID] && (c.Fresh || !onlyFresh) })
	c := (*order)[next]
	delete(q.due, c.ID)
	if c.Fresh {
		q.fresh--
	}
	q.inFlight[laneOf(c)] = now
	q.lastStart = now
	return c
}

// finish adjusts the window to an attempt's result.
func (q *queue) finish(done outcome, now time.Time) {
	delete(q.inFlight, laneOf(done.Candidate))
	switch done.result {
	case accepted:
		q.window = min(q.window+1, maxWindow)
	case failed, unrecorded:
		if q.window > 0 {
			q.failingSince = now
		}
		q.window /= 2
	case throttled:
		q.window = 1
		q.refill(nil)
	case skipped:
	}
}
