package guard_test

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ajar/internal/guard"
	"ajar/internal/neterr"
)

var somewhere = netip.MustParseAddrPort("192.0.2.1:80")

// endless has as many bytes as are wanted.
type endless struct{ net.Conn }

func (endless) Read(into []byte) (int, error) { return len(into), nil }
func (endless) Close() error                  { return nil }

func newBudget() *guard.Budget {
	return guard.NewBudget(guard.Limits{PerAddress: 100, Total: 100, Sockets: 100, Bytes: 1 << 20, CPU: time.Second})
}

func TestABudgetLimitsBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := newBudget()
		conn := budget.Meter(endless{})
		if n, err := io.Copy(io.Discard, conn); n != 1<<20 || !errors.Is(err, guard.ErrOverLimit) {
			t.Errorf("read %d bytes, and then %v", n, err)
		}
		_ = conn.Close()
		if passes(t, budget.Wrap(pipe), "192.0.2.1:%d") > 0 {
			t.Error("a spent budget opened a connection")
		}
		time.Sleep(guard.Refill / 2)
		if passes(t, budget.Wrap(pipe), "192.0.2.1:%d") == 0 {
			t.Error("the budget did not refill")
		}
	})
}

func TestConnectionsComputeInTurnUntilTheCPUIsSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := newBudget()
		start := time.Now()
		const work = 100 * time.Millisecond
		done := make(chan time.Duration, 50)
		var all sync.WaitGroup
		for range cap(done) {
			all.Go(func() {
				conn := budget.Meter(endless{})
				defer conn.Close()
				if _, err := conn.Read(make([]byte, 1)); err == nil {
					time.Sleep(work)
					done <- conn.Waited()
				}
			})
		}
		all.Wait()
		close(done)
		if len(done) != 11 || time.Since(start) != 11*work {
			t.Fatalf("%d did their work, in %v", len(done), time.Since(start))
		}
		var longest time.Duration
		for waited := range done {
			longest = max(longest, waited)
		}
		if longest != 10*work {
			t.Errorf("the last waited %v", longest)
		}
	})
}

// grab opens sockets until it is refused.
func grab(t *testing.T, h *guard.Holder) (conns []net.Conn) {
	for {
		conn, err := h.Wrap(pipe)(t.Context(), "tcp", somewhere)
		if neterr.Of(err) == neterr.Exhausted {
			return conns
		}
		conns = append(conns, conn)
	}
}

func TestNoOrganisationTakesAllTheSockets(t *testing.T) {
	sockets := guard.NewSockets(90)
	first := sockets.NewHolder()
	second := sockets.NewHolder()
	for _, h := range []*guard.Holder{first, second} {
		conns := grab(t, h)
		if h == first && len(conns) != 90 {
			t.Errorf("alone, it got %d", len(conns))
		}
		for _, conn := range conns {
			_ = conn.Close()
		}
	}
	a := len(grab(t, first))
	b := len(grab(t, second))
	if a != 60 || b != 20 {
		t.Errorf("they got %d and %d", a, b)
	}
}
