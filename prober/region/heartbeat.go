package region

import (
	"context"
	"slices"
	"sort"
	"time"

	"ajar/fleet"
)

const (
	// beatInterval is a small part of the shortest default timeout, a third of a second.
	beatInterval = 50 * time.Millisecond
	// usualLateness is what timers and schedulers cost on any machine.
	usualLateness = 10 * time.Millisecond
	// maxStalls covers over four minutes of unbroken starvation.
	maxStalls = 4096
)

// heartbeat notes the times at which this process did not get to run. Time-outs that fire
// after a freeze would otherwise look like closed doors. Times count from the clock's start.
type heartbeat struct {
	last   time.Duration
	stalls []stall
}

type stall struct{ from, to time.Duration }

func (h *heartbeat) beat(now time.Duration) {
	if due := h.last + beatInterval; now-due > usualLateness {
		if len(h.stalls) == 2*maxStalls {
			h.stalls = slices.Delete(h.stalls, 0, maxStalls)
		}
		h.stalls = append(h.stalls, stall{from: due, to: now})
	}
	h.last = now
}

// blindness judges the stalls since a round began. A merely busy machine is not blind:
// that takes losing over half of the time that one attempt has.
func (h *heartbeat) blindness(since, timeout time.Duration) fleet.Blindness {
	stalls := h.stalls[sort.Search(len(h.stalls), func(i int) bool { return h.stalls[i].to > since }):]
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

// watch beats until ctx ends.
func (c *Clock) watch(ctx context.Context) {
	ticker := time.NewTicker(beatInterval)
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
func (c *Clock) blindness(began mark, timeout time.Duration) fleet.Blindness {
	c.mu.Lock()
	defer c.mu.Unlock()
	// After a freeze, the round may well wake before the heartbeat does.
	c.look()
	if c.jumps != began.jumps {
		return fleet.ClockJumped
	}
	return c.heartbeat.blindness(began.elapsed, timeout)
}
