package serve

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Pace is the room that a process leaves for garbage. Go lets garbage grow as large as the
// live heap, which is too much once that is large.
type Pace struct {
	// garbage is the least room, once the live heap has reached heap.
	garbage, heap uint64
}

// A crowd of visitors would keep a small aggregator collecting. A prober is to stay small.
var (
	AggregatorPace = Pace{garbage: 16 << 20, heap: 4 << 20}
	ProberPace     = Pace{garbage: 8 << 20, heap: 8 << 20}
)

// leastPercent is the room that a large heap gets.
const leastPercent = 40

// Keep sizes the room until ctx ends, unless the operator has set GOGC.
func (p Pace) Keep(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for current := 100; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(live)
		// Setting it pauses the program, so it moves in steps.
		percent := max(leastPercent, int(100*p.garbage/max(live[0].Value.Uint64(), p.heap))/20*20)
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}
