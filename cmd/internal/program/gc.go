package program

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// GCTuner sets GOGC by the size of the live heap, because no one value suits every size: with a
// low one a small process keeps collecting, and with the default a large one doubles its memory.
// GOMEMLIMIT cannot stand in, since the heap's size is not known. See docs/performance.md.
type GCTuner struct {
	// headroom is the garbage, in bytes, that may gather between collections while the heap is small.
	headroom   uint64
	maxPercent uint64
}

// An aggregator must outlast a crowd of visitors, and a prober is to stay small.
var (
	AggregatorGC = GCTuner{headroom: 16 << 20, maxPercent: 400}
	ProberGC     = GCTuner{headroom: 8 << 20, maxPercent: 100}
)

const (
	// minGCPercent is what a large heap gets.
	minGCPercent = 40
	// A heap of over hugeHeap bytes gets hugeGCPercent, since memory is then scarcer than CPU.
	hugeHeap      = 1 << 30
	hugeGCPercent = 25
	// gcPercentStep keeps changes rare, since each pauses the program.
	gcPercentStep = 20
)

// Run tunes until ctx ends, unless the operator has set GOGC.
func (t GCTuner) Run(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	current := 100
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(live)
		if percent := t.percent(live[0].Value.Uint64()); percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}

func (t GCTuner) percent(liveBytes uint64) int {
	if liveBytes > hugeHeap {
		return hugeGCPercent
	}
	percent := min(100*t.headroom/max(liveBytes, 1), t.maxPercent)
	return max(minGCPercent, int(percent-percent%gcPercentStep))
}
