package serve

import (
	"context"
	"sync"
)

// stage is a group of goroutines that stop together.
type stage struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	fail    func(error)
}

func (s *server) newStage() *stage {
	ctx, cancel := context.WithCancel(context.Background())
	return &stage{ctx: ctx, cancel: cancel, fail: s.fail}
}

func (g *stage) start(run func(context.Context)) { g.running.Go(func() { run(g.ctx) }) }

// try starts something whose failure stops the server.
func (g *stage) try(run func(context.Context) error) {
	g.start(func(ctx context.Context) {
		if err := run(ctx); err != nil {
			g.fail(err)
		}
	})
}

func (g *stage) stop() {
	g.cancel()
	g.running.Wait()
}
