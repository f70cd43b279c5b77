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
// Each report is stamped with an era: the stretch between two readings of the aggregator's
// time. If the second reading shows that the clock was wrong, so were that era's rounds.
type Clock struct {
	wall  func() time.Time
	start time.Time
	// stepped tells the scheduler, and doubted the poller, to look at the clock again.
	stepped, doubted signal

	// mu guards the fields below.
	mu sync.Mutex
	// origin is the aggregator's time at start, and wallOrigin is the wall clock's.
	origin, wallOrigin time.Time
	era                uint64
	// guessing means that no aggregator has been heard since a start or a possible suspend.
	guessing bool
	// wrong says by how much each of the eras that were found wrong was out.
	wrong map[uint64]time.Duration
	// jumps counts the steps of this clock and of the wall clock.
	jumps       int
	slowSamples int
	heartbeat   heartbeat
}

const (
	// smallestStep is the least change that counts as a step instead of drift.
	smallestStep = 500 * time.Millisecond
	// slowSample is a round trip that says too little. Two in a row are passed over;
	// after that the link is just slow.
	slowSample    = time.Second
	maxSlowPassed = 2
	maxWrongEras  = 256
)

// NewClock returns a clock that starts at this machine's time. Wall is time.Now outside tests.
func NewClock(wall func() time.Time) *Clock {
	origin := wall().Round(0)
	return &Clock{
		wall: wall, start: time.Now(), stepped: newSignal(), doubted: newSignal(),
		origin: origin, wallOrigin: origin, era: newEra(), guessing: true, wrong: map[uint64]time.Duration{},
	}
}

// newEra is random, so that it is unique across restarts, and never zero.
func newEra() uint64 { return rand.Uint64() | 1 }

// Now is the aggregator's time.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.origin.Add(time.Since(c.start))
}

// mark is the clock's state at the start of a round or a request.
type mark struct {
	elapsed time.Duration
	era     uint64
	jumps   int
}

func (c *Clock) mark() mark {
	c.mu.Lock()
	defer c.mu.Unlock()
	return mark{elapsed: c.look(), era: c.era, jumps: c.jumps}
}

// look returns the time since start, having noted any stall or wall-clock step since the last look.
func (c *Clock) look() time.Duration {
	elapsed := time.Since(c.start)
	c.heartbeat.beat(elapsed)
	wallOrigin := c.wall().Round(0).Add(-elapsed)
	// The monotonic clock stands still in a suspend, which so looks just like a step of the
	// wall clock. Only an aggregator can say which it was.
	if wallOrigin.Sub(c.wallOrigin).Abs() >= smallestStep {
		c.jumps++
		if !c.guessing {
			c.era = newEra()
			c.guessing = true
		}
		c.doubted.raise()
	}
	c.wallOrigin = wallOrigin
	return elapsed
}

// set takes the aggregator's answer to a request sent at the mark. It returns the step
// that the clock made, if any, and whether the answer could be trusted.
func (c *Clock) set(sent mark, told time.Time) (step time.Duration, trusted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	elapsed := c.look()
	trip := elapsed - sent.elapsed
	if c.jumps != sent.jumps {
		return 0, false
	}
	if trip <= slowSample {
		c.slowSamples = 0
	} else if c.slowSamples++; c.slowSamples <= maxSlowPassed {
		return 0, false
	}
	change := correction(told.Round(0).Sub(c.origin.Add(elapsed)), trip, c.guessing)
	c.origin = c.origin.Add(change)
	if change.Abs() >= smallestStep {
		step = change
		c.jumps++
		c.condemnEra(step)
		c.stepped.raise()
	}
	c.era = newEra()
	c.guessing = false
	return step, true
}

// correction is how far to move a clock that the aggregator's reading is ahead of. The
// reading was taken at some point in the round trip, so it proves only a range: a clock
// within it stays, one that has drifted goes to its edge, and any other to its middle.
func correction(ahead, trip time.Duration, guessing bool) time.Duration {
	const resolution = time.Millisecond
	toEdge := min(max(0, ahead), ahead+trip+resolution)
	if toEdge != 0 && (guessing || toEdge.Abs() >= smallestStep) {
		return ahead + trip/2
	}
	return toEdge
}

func (c *Clock) condemnEra(step time.Duration) {
	c.wrong[c.era] = step.Abs()
	if len(c.wrong) > maxWrongEras {
		delete(c.wrong, slices.MinFunc(slices.Collect(maps.Keys(c.wrong)), func(a, b uint64) int { return cmp.Compare(c.wrong[a], c.wrong[b]) }))
	}
}

// confirmed reports whether every era so far has been held against an aggregator's time
// or follows on from one that was.
func (c *Clock) confirmed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.guessing
}

// misfiled reports whether a round of that era was really probed nearer to another round.
func (c *Clock) misfiled(era uint64, round fleet.Round) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wrong[era] > round.Length()/2
}

// setting is what a restart needs of the clock.
type setting struct {
	// Offset is from the wall clock to this one.
	Offset time.Duration `json:"offset"`
	// Guess is the era that no aggregator has confirmed yet, if any. A restart carries it on.
	Guess uint64                   `json:"guess,omitempty"`
	Wrong map[uint64]time.Duration `json:"wrong,omitempty"`
}

func (s setting) closeTo(other setting) bool {
	return (s.Offset-other.Offset).Abs() < smallestStep/5 && s.Guess == other.Guess && maps.Equal(s.Wrong, other.Wrong)
}

func (c *Clock) setting() setting {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := setting{Offset: c.origin.Sub(c.wallOrigin), Wrong: maps.Clone(c.wrong)}
	if c.guessing {
		s.Guess = c.era
	}
	return s
}

func (c *Clock) restore(s setting) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.look()
	c.origin = c.wallOrigin.Add(s.Offset)
	c.era = cmp.Or(s.Guess, c.era)
	maps.Copy(c.wrong, s.Wrong)
}
