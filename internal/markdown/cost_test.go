//go:build !race

package markdown

import (
	"runtime"
	"testing"
)

// The race detector makes sync.Pool drop buffers at random, which would count here as the text's cost.
func TestNoTextCostsMoreThanItsLength(t *testing.T) {
	for name, source := range costly {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		rendered := HTML(source)
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if len(rendered) > maxGrowth*len(source)+slack || allocated > 48<<20 {
			t.Errorf("%s: %d bytes became %d, and took %d MiB", name, len(source), len(rendered), allocated>>20)
		}
	}
}
