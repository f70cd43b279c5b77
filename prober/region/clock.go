package region

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"ajar/fleet"
)

// Clock tells the aggregator's time. It runs on the monotonic clock, so steps of this
// machine's wall clock do not move it. One Clock serves one call of Run.
//
// It can still be wrong: after a boot with a bad wall clock, or a suspend, while no aggregator answers.
// Reports are then filed under rounds in which they were not made, and must never be uploaded. So:
//
//   - Each report carries the clock's generation. A new one begins at each sync with an aggregator,
//     and when the clock becomes unverified.
//   - The clock is unverified from a start, or a step of the wall clock, until the next sync.
//     Nothing is uploaded meanwhile, and the generation lasts, even through restarts.
//   - A sync that steps the clock records the step as that generation's error.
//     A report is dropped if its generation's error is over half of its round.
type Clock struct {
	wall  func() time.Time
	start time.Time
	// stepped tells the scheduler that its timers are wrong.
	stepped signal

	// mu guards the fields below.
	mu sync.Mutex
	// origin is the aggregator's time at start, and wallOrigin is the wall clock's.
	origin, wallOrigin time.Time
	generation         uint64
	unverified         bool
	// errors says by how much the clock was out, for each generation that ended in a step.
	errors map[uint64]time.Duration
	// jumps counts the steps of this clock and of the wall clock.
	jumps int
	// slowSamples counts the last syncs in a row that took over maxRoundTrip.
	slowSamples int
	stalls      stallLog
}

const (
	// minStep is the least change that counts as a step instead of drift.
	minStep = 500 * time.Millisecond
	// A round trip over maxRoundTrip says too little about the time. So many in a row
	// are ignored; after that the link is just slow.
	maxRoundTrip   = time.Second
	maxSlowIgnored = 2
	// maxClockErrors bounds what is kept and saved while aggregators' clocks disagree. The smallest go first.
	maxClockErrors = 256
)

// NewClock returns a clock that starts at this machine's time. Wall is time.Now outside tests.
func NewClock(wall func() time.Time) *Clock {
	origin := wall().Round(0)
	return &Clock{
		wall:       wall,
		start:      time.Now(),
		stepped:    newSignal(),
		origin:     origin,
		wallOrigin: origin,
		generation: newGeneration(),
		unverified: true,
		errors:     map[uint64]time.Duration{},
	}
}

// newGeneration is random, so that it is unique across restarts, and never zero.
func newGeneration() uint64 { return rand.Uint64() | 1 }

// Now is the aggregator's time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.origin.Add(time.Since(c.start))
}

// clockMark is the clock's state at the start of a round or a request.
type clockMark struct {
	elapsed    time.Duration
	generation uint64
	jumps      int
}

func (c *Clock) mark() clockMark {
	c.mu.Lock()
	defer c.mu.Unlock()
	elapsed := c.observe()
	return clockMark{elapsed: elapsed, generation: c.generation, jumps: c.jumps}
}

// observe notes any stall or wall-clock step since the last call, and returns the time since start.
// The caller holds mu.
func (c *Clock) observe() time.Duration {
	elapsed := time.Since(c.start)
	c.stalls.tick(elapsed)
	wallOrigin := c.wall().Round(0).Add(-elapsed)
	// The monotonic clock stands still in a suspend, which so looks just like a step of the
	// wall clock. Only an aggregator can say which it was.
	if wallOrigin.Sub(c.wallOrigin).Abs() >= minStep {
		c.jumps++
		if !c.unverified {
			c.generation = newGeneration()
			c.unverified = true
		}
	}
	c.wallOrigin = wallOrigin
	return elapsed
}

// sync takes the aggregator's answer to a request sent at the mark. It returns the step
// that the clock made, if any, and whether the answer could be trusted.
func (c *Clock) sync(sent clockMark, serverTime time.Time) (step time.Duration, trusted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	elapsed := c.observe()
	if c.jumps != sent.jumps {
		return 0, false // the answer may be from before a suspend
	}
	trip := elapsed - sent.elapsed
	c.slowSamples++
	if trip <= maxRoundTrip {
		c.slowSamples = 0
	} else if c.slowSamples <= maxSlowIgnored {
		return 0, false
	}
	change := correction(serverTime.Round(0).Sub(c.origin.Add(elapsed)), trip)
	c.origin = c.origin.Add(change)
	if change.Abs() >= minStep {
		step = change
		c.jumps++
		c.recordError(step.Abs())
		c.stepped.notify()
	}
	c.generation = newGeneration()
	c.unverified = false
	return step, true
}

// correction is how far to move a clock that the aggregator's reading is ahead of. The
// reading was taken at some point in the round trip, so it proves only a range: a clock
// within it stays, one that has drifted goes to its edge, and any other to its middle.
func correction(ahead, trip time.Duration) time.Duration {
	const resolution = time.Millisecond
	toEdge := min(max(0, ahead), ahead+trip+resolution)
	if toEdge.Abs() >= minStep {
		return ahead + trip/2
	}
	return toEdge
}

func (c *Clock) recordError(size time.Duration) {
	c.errors[c.generation] = size
	if len(c.errors) > maxClockErrors {
		bySize := func(a, b uint64) int { return cmp.Compare(c.errors[a], c.errors[b]) }
		delete(c.errors, slices.MinFunc(slices.Collect(maps.Keys(c.errors)), bySize))
	}
}

// verified reports whether misfiled can be believed for every report made so far.
func (c *Clock) verified() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.unverified
}

// misfiled reports whether a round of that generation was really probed nearer to another round.
func (c *Clock) misfiled(generation uint64, round fleet.Round) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.errors[generation] > round.Length()/2
}

// clockState is what a restart needs of the clock.
type clockState struct {
	// Offset is from the wall clock to this one.
	Offset time.Duration `json:"offset"`
	// Unverified is the generation, if the clock is unverified.
	Unverified uint64                   `json:"guess,omitempty"`
	Errors     map[uint64]time.Duration `json:"wrong,omitempty"`
}

// closeTo reports whether two states differ too little to be worth a write.
func (s clockState) closeTo(other clockState) bool {
	sameOffset := (s.Offset - other.Offset).Abs() < minStep/5
	return sameOffset && s.Unverified == other.Unverified && maps.Equal(s.Errors, other.Errors)
}

func (c *Clock) state() clockState {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := clockState{Offset: c.origin.Sub(c.wallOrigin), Errors: maps.Clone(c.errors)}
	if c.unverified {
		s.Unverified = c.generation
	}
	return s
}

func (c *Clock) restore(s clockState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.observe()
	c.origin = c.wallOrigin.Add(s.Offset)
	c.generation = cmp.Or(s.Unverified, c.generation)
	maps.Copy(c.errors, s.Errors)
}
