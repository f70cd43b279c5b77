// Package task runs the goroutines of a round. It shares results among them, and keeps a panic
// in one from stopping the process: each goroutine must catch its own, so each starts here or calls Run.
package task

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Scope is a piece of work whose results are void once any part of it has panicked.
type Scope struct {
	log      *slog.Logger
	cancel   context.CancelFunc
	panicked atomic.Bool
}

type scopeKey struct{}

// Begin starts a scope. Its context ends at the first panic, or with End.
func Begin(ctx context.Context, log *slog.Logger) (context.Context, *Scope) {
	s := &Scope{log: log}
	ctx, s.cancel = context.WithCancel(ctx)
	return context.WithValue(ctx, scopeKey{}, s), s
}

// End cancels the scope's context.
func (s *Scope) End() { s.cancel() }

// Panicked reports whether any part of the work has.
func (s *Scope) Panicked() bool { return s.panicked.Load() }

// Run does work, and reports whether it ended without a panic. A panic is logged, and voids the
// scope of ctx if there is one. Whoever waits for the work must be released after Run, not in it.
func Run(ctx context.Context, work func()) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			report(ctx, value)
		}
	}()
	work()
	return true
}

// Go is Run on a new goroutine.
func Go(ctx context.Context, work func()) { go Run(ctx, work) }

func report(ctx context.Context, value any) {
	log := slog.Default()
	if s, ok := ctx.Value(scopeKey{}).(*Scope); ok {
		log = s.log
		s.panicked.Store(true)
		s.cancel()
	}
	log.Error("a probe failed through a bug in Ajar; please report it", "panic", value, "stack", string(debug.Stack()))
}

// Each does n pieces of work at once, and waits for all of them.
// The last runs on the caller's goroutine, whose stack has grown already.
func Each(ctx context.Context, n int, work func(i int)) {
	switch n {
	case 0:
	case 1:
		work(0)
	default:
		var running sync.WaitGroup
		for i := range n - 1 {
			running.Go(func() { Run(ctx, func() { work(i) }) })
		}
		work(n - 1)
		running.Wait()
	}
}

// Map is Each for work that turns each item into a result.
func Map[T, R any](ctx context.Context, items []T, work func(T) R) []R {
	switch len(items) {
	case 0:
		return nil
	case 1:
		return []R{work(items[0])}
	}
	results := make([]R, len(items))
	Each(ctx, len(items), func(i int) { results[i] = work(items[i]) })
	return results
}
