package dns

import (
	"context"
	"slices"
	"time"

	"ajar/internal/task"
)

// maxHeadStart is longer than most round trips, so a healthy round sends each question once.
const maxHeadStart = 400 * time.Millisecond

// headStart is how long a first try runs alone.
func headStart(timeout time.Duration) time.Duration { return min(timeout/5, maxHeadStart) }

func (s *Session) headStart() time.Duration { return headStart(s.round.Timeout) }

// tryFunc makes the try of that index. It must end with its context.
type tryFunc[T any] func(ctx context.Context, index int) (T, error)

// startFunc starts the try of that index, and returns at once with a function that abandons it.
// Thousands of tries may be waiting, so it saves each a goroutine.
type startFunc[T any] func(ctx context.Context, index int, done doneFunc[T]) (stop func())

// doneFunc is told at most once how a try has ended. It must not block.
type doneFunc[T any] func(T, error)

// raceResult is how a race ended.
type raceResult[T any] struct {
	value T
	// winner is the try that succeeded, or -1.
	winner int
	// failures has one entry for each try that was started.
	failures []failure
}

func (o raceResult[T]) err() error {
	if o.winner >= 0 {
		return nil
	}
	return slices.Max(append(o.failures, errNoAddress))
}

// race is stagger for tries that block.
func race[T any](ctx context.Context, timeout time.Duration, tries int, try tryFunc[T]) raceResult[T] {
	return stagger(ctx, timeout, tries, func(ctx context.Context, index int, done doneFunc[T]) func() {
		go func() { done(catchPanic(ctx, func() (T, error) { return try(ctx, index) })) }()
		return func() {}
	})
}

// tryResult is how one try ended.
type tryResult[T any] struct {
	index int
	value T
	err   error
}

// stagger starts tries one after another, without ending the earlier ones, until one succeeds.
// The next starts when one fails or is slow, and the last within half of the timeout.
func stagger[T any](ctx context.Context, timeout time.Duration, tries int, start startFunc[T]) raceResult[T] {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	next := time.NewTicker(max(headStart(timeout), 1))
	defer next.Stop()
	results := make(chan tryResult[T], tries)
	o := raceResult[T]{winner: -1}
	for ended := 0; ended < tries; {
		index := len(o.failures)
		if index < tries {
			o.failures = append(o.failures, errNoAnswer)
			stop := startTry(ctx, start, index, results)
			defer stop()
		}
		if index == 1 {
			next.Reset(max((timeout/2-headStart(timeout))/time.Duration(max(tries-2, 1)), 1))
		}
		if index >= tries-1 {
			next.Stop()
		}
		select {
		case r := <-results:
			if r.err == nil {
				o.value = r.value
				o.winner = r.index
				return o
			}
			o.failures[r.index] = failureOf(r.err)
			ended++
		case <-next.C:
		case <-ctx.Done():
			return o
		}
	}
	return o
}

// startTry has a try report to results, even if starting it panics.
func startTry[T any](ctx context.Context, start startFunc[T], index int, results chan<- tryResult[T]) (stop func()) {
	done := func(value T, err error) { results <- tryResult[T]{index: index, value: value, err: err} }
	if !task.Run(ctx, func() { stop = start(ctx, index, done) }) {
		results <- tryResult[T]{index: index, err: errPanicked}
		return func() {}
	}
	return stop
}

// triesFor is how many tries give each of n addresses a second one, and a lone address a third.
func triesFor(n int) int { return max(2*n, min(3*n, 3)) }
