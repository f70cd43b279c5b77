package serve

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets garbage grow as large as the live heap. That is too much for an aggregator with
// years of history in memory, and so little for a small one that a crowd keeps it collecting.
const leastGarbage, garbagePercent = 16 << 20, 40

// PaceCollector sizes the room for garbage until ctx ends, unless the operator has set GOGC.
func PaceCollector(ctx context.Context) {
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
		percent := max(garbagePercent, int(100*leastGarbage/max(live[0].Value.Uint64(), 4<<20))/20*20)
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}
