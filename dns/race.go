package dns

import (
	"context"
	"slices"
	"time"

	"ajar/internal/task"
)

// headStart is how long a first try runs alone. It is longer than most round trips, so a
// healthy round sends each question once.
func headStart(patience time.Duration) time.Duration { return min(patience/5, 400*time.Millisecond) }

// outcome is how a race ended.
type outcome[T any] struct {
	value T
	// winner is the try that succeeded, or -1.
	winner int
	// failures has one entry for each try that was started, unless the first won alone.
	failures []failure
}

func (o outcome[T]) err() error {
	if o.winner >= 0 {
		return nil
	}
	return slices.Max(append(o.failures, addressless))
}

// race starts tries one after another, without ending the earlier ones, until one succeeds.
// The next starts when one fails or is slow, and the last within half of the patience.
// The first nearly always wins, so it runs on the caller's goroutine. A try must end with its context.
func race[T any](ctx context.Context, patience time.Duration, tries int, try func(context.Context, int) (T, error)) outcome[T] {
	if tries == 0 {
		return outcome[T]{winner: -1}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	finishes := make(chan finish[T], tries)
	ended := make(chan outcome[T], 1)
	slow := time.AfterFunc(headStart(patience), func() {
		o := outcome[T]{winner: -1, failures: []failure{panicked}}
		task.Run(ctx, func() { o = raceOn(ctx, patience, try, finishes, []failure{silent}, 0) })
		ended <- o
		cancel()
	})
	value, err := rescued(ctx, func() (T, error) { return try(ctx, 0) })
	switch {
	case !slow.Stop():
		finishes <- finish[T]{0, value, err}
		return <-ended
	case err != nil:
		return raceOn(ctx, patience, try, finishes, []failure{failureOf(err)}, 1)
	}
	return outcome[T]{value: value}
}

// finish is how one try ended.
type finish[T any] struct {
	index int
	value T
	err   error
}

// raceOn runs the tries after the first, one for each place in finishes, of which so many have ended.
func raceOn[T any](ctx context.Context, patience time.Duration, try func(context.Context, int) (T, error), finishes chan finish[T], failures []failure, ended int) outcome[T] {
	tries := cap(finishes)
	o := outcome[T]{winner: -1, failures: failures}
	next := time.NewTicker(max((patience/2-headStart(patience))/time.Duration(max(tries-2, 1)), 1))
	defer next.Stop()
	for ended < tries && ctx.Err() == nil {
		if index := len(o.failures); index < tries {
			o.failures = append(o.failures, silent)
			go func() {
				value, err := rescued(ctx, func() (T, error) { return try(ctx, index) })
				finishes <- finish[T]{index, value, err}
			}()
		} else {
			next.Stop()
		}
		select {
		case f := <-finishes:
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

// withRetries is how many tries give each of n addresses a second one, and a lone address a third.
func withRetries(n int) int { return max(2*n, min(3*n, 3)) }
