// Package turns bounds how many requests work for one organisation at a time. Unbounded, a crowd
// of costly ones would stand between the processors and everybody else's verdicts.
package turns

import (
	"runtime"

	"ajar/internal/guard"
)

// New gives each organisation a turn for every second processor, and at least so many.
func New(least int) *guard.Turns { return guard.NewTurns(max(least, runtime.GOMAXPROCS(0)/2)) }
