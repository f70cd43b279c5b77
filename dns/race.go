package dns

import (
	"context"
	"slices"
	"time"

	"ajar/internal/task"
)

// headStart is how long a first try runs alone. It is longer than most round trips, so a
// healthy round sends each question once.
func headStart(timeout time.Duration) time.Duration { return min(timeout/5, 400*time.Millisecond) }

func (s *Session) headStart() time.Duration { return headStart(s.round.Timeout) }

// tryFunc makes the try of that index. It must end with its context.
type tryFunc[T any] func(ctx context.Context, index int) (T, error)

// raceResult is how a race ended.
type raceResult[T any] struct {
	value T
	// winner is the try that succeeded, or -1.
	winner int
	// failures has one entry for each try that was started, unless the first won alone.
	failures []failure
}

func (o raceResult[T]) err() error {
	if o.winner >= 0 {
		return nil
	}
	return slices.Max(append(o.failures, errNoAddress))
}

// race starts tries one after another, without ending the earlier ones, until one succeeds.
// The next starts when one fails or is slow, and the last within half of the timeout.
// The first nearly always wins, so it runs on the caller's goroutine.
func race[T any](ctx context.Context, timeout time.Duration, tries int, try tryFunc[T]) raceResult[T] {
	if tries == 0 {
		return raceResult[T]{winner: -1}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r := racer[T]{timeout: timeout, try: try, results: make(chan tryResult[T], tries)}
	ended := make(chan raceResult[T], 1)
	slow := time.AfterFunc(headStart(timeout), func() {
		o := raceResult[T]{winner: -1, failures: []failure{errPanicked}}
		task.Run(ctx, func() { o = r.runRest(ctx, errNoAnswer, 0) })
		ended <- o
		cancel()
	})
	first := r.run(ctx, 0)
	switch {
	case !slow.Stop():
		r.results <- first
		return <-ended
	case first.err != nil:
		return r.runRest(ctx, failureOf(first.err), 1)
	}
	return raceResult[T]{value: first.value}
}

// racer is a race under way. Results has room for every try.
type racer[T any] struct {
	timeout time.Duration
	try     tryFunc[T]
	results chan tryResult[T]
}

// tryResult is how one try ended.
type tryResult[T any] struct {
	index int
	value T
	err   error
}

func (r racer[T]) run(ctx context.Context, index int) tryResult[T] {
	value, err := catchPanic(ctx, func() (T, error) { return r.try(ctx, index) })
	return tryResult[T]{index: index, value: value, err: err}
}

// runRest runs the tries after the first. Ended is 1 if that has failed, and 0 if it is still under way.
func (r racer[T]) runRest(ctx context.Context, first failure, ended int) raceResult[T] {
	tries := cap(r.results)
	o := raceResult[T]{winner: -1, failures: []failure{first}}
	spacing := (r.timeout/2 - headStart(r.timeout)) / time.Duration(max(tries-2, 1))
	next := time.NewTicker(max(spacing, 1))
	defer next.Stop()
	for ended < tries && ctx.Err() == nil {
		if index := len(o.failures); index < tries {
			o.failures = append(o.failures, errNoAnswer)
			go func() { r.results <- r.run(ctx, index) }()
		} else {
			next.Stop()
		}
		select {
		case f := <-r.results:
			if f.err == nil {
				o.value = f.value
				o.winner = f.index
				return o
			}
			o.failures[f.index] = failureOf(f.err)
			ended++
		case <-next.C:
		case <-ctx.Done():
		}
	}
	return o
}

// triesFor is how many tries give each of n addresses a second one, and a lone address a third.
func triesFor(n int) int { return max(2*n, min(3*n, 3)) }
