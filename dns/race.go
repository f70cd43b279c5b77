package dns

import (
	"context"
	"slices"
	"sync"
	"time"
)

// headStart is how long a first try runs alone. It is longer than most round trips, so a
// healthy round sends each question once.
func headStart(patience time.Duration) time.Duration { return min(patience/5, 400*time.Millisecond) }

// outcome is how a race ended.
type outcome[T any] struct {
	value T
	// winner is the try that succeeded, or -1.
	winner int
	// failures has one entry for each try that was started.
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
func race[T any](ctx context.Context, patience time.Duration, tries int, try func(context.Context, int) (T, error)) outcome[T] {
	type result struct {
		index int
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results := make(chan result, tries)
	next := time.NewTimer(headStart(patience))
	defer next.Stop()
	o := outcome[T]{winner: -1}
	for ended := 0; ended < tries; {
		if index := len(o.failures); index < tries {
			o.failures = append(o.failures, silent)
			go func() {
				value, err := try(ctx, index)
				results <- result{index, value, err}
			}()
		}
		select {
		case r := <-results:
			if r.err == nil {
				o.value, o.winner = r.value, r.index
				return o
			}
			o.failures[r.index] = failureOf(r.err)
			ended++
		case <-next.C:
			if len(o.failures) < tries {
				next.Reset((patience/2 - headStart(patience)) / time.Duration(max(tries-2, 1)))
			}
		case <-ctx.Done():
			return o
		}
	}
	return o
}

// withRetries is how many tries give each of n addresses a second one, and a lone address a third.
func withRetries(n int) int { return max(2*n, min(3*n, 3)) }

// each maps items concurrently. The last runs on the caller's goroutine, whose stack has grown already.
func each[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		if i == len(items)-1 {
			results[i] = work(item)
		} else {
			running.Go(func() { results[i] = work(item) })
		}
	}
	running.Wait()
	return results
}
