// Package turns bounds how many requests work for one organisation at a time. Unbounded, a crowd
// of costly ones would stand between the processors and everybody else's verdicts.
package turns

import (
	"runtime"

	"ajar/internal/perorg"
)

// New gives each organisation a turn for every second processor, and at least so many.
func New(least int) *perorg.Turns { return perorg.NewTurns(max(least, runtime.GOMAXPROCS(0)/2)) }
