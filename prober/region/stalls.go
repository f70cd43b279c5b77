package region

import (
	"context"
	"slices"
	"sort"
	"time"

	"ajar/fleet"
)

const (
	// tickInterval is a small part of the shortest default timeout, a third of a second.
	tickInterval = 50 * time.Millisecond
	// usualLateness is what timers and schedulers cost on any machine.
	usualLateness = 10 * time.Millisecond
	// maxStalls covers over four minutes of unbroken starvation.
	maxStalls = 4096
)

// stallLog notes the times at which this process did not get to run. Time-outs that fire
// after a freeze would otherwise look like closed doors. Times count from the clock's start.
type stallLog struct {
	last time.Duration
	list []stall
}

type stall struct{ from, to time.Duration }

func (l *stallLog) tick(now time.Duration) {
	if due := l.last + tickInterval; now-due > usualLateness {
		if len(l.list) == 2*maxStalls {
			l.list = slices.Delete(l.list, 0, maxStalls)
		}
		l.list = append(l.list, stall{from: due, to: now})
	}
	l.last = now
}

// blindness judges the stalls since a round began. A merely busy machine is not blind:
// that takes losing over half of the time that one attempt has.
func (l *stallLog) blindness(since, timeout time.Duration) fleet.Blindness {
	stalls := l.list[sort.Search(len(l.list), func(i int) bool { return l.list[i].to > since }):]
	var blindness fleet.Blindness
	var lost time.Duration
	first := 0
	for _, s := range stalls {
		if s.to-s.from >= timeout {
			return fleet.ClockJumped
		}
		lost += s.to - s.from
		attemptStart := s.to - timeout
		for ; stalls[first].to <= attemptStart; first++ {
			lost -= stalls[first].to - stalls[first].from
		}
		if lost-max(0, attemptStart-stalls[first].from) > timeout/2 {
			blindness = fleet.Overloaded
		}
	}
	return blindness
}

// watch ticks until ctx ends.
func (c *Clock) watch(ctx context.Context) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			c.mark()
		}
	}
}

// blindness says why a round that began at the mark cannot be trusted, or is empty if it can.
func (c *Clock) blindness(began clockMark, timeout time.Duration) fleet.Blindness {
	c.mu.Lock()
	defer c.mu.Unlock()
	// After a freeze, the round may well wake before watch does.
	c.observe()
	if c.jumps != began.jumps {
		return fleet.ClockJumped
	}
	return c.stalls.blindness(began.elapsed, timeout)
}
