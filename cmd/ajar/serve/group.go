package serve

import (
	"context"
	"sync"
)

// group is a set of goroutines that stop together.
type group struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	fail    func(error)
}

func (s *server) newGroup() *group {
	ctx, cancel := context.WithCancel(context.Background())
	return &group{ctx: ctx, cancel: cancel, fail: s.fail}
}

func (g *group) start(run func(context.Context)) { g.running.Go(func() { run(g.ctx) }) }

// startVital starts something whose failure stops the server.
func (g *group) startVital(run func(context.Context) error) {
	g.start(func(ctx context.Context) {
		if err := run(ctx); err != nil {
			g.fail(err)
		}
	})
}

func (g *group) stop() {
	g.cancel()
	g.running.Wait()
}
