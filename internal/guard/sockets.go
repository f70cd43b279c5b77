package guard

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
)

// maxDescriptors stands in for Descriptors where the system sets no limit, or a vast one.
const maxDescriptors = 1 << 16

// errNoSocket is as if the system had none, since the prober's share of them is used up.
var errNoSocket = fmt.Errorf("the prober's sockets are all in use: %w", syscall.EMFILE)

// Sockets divides a prober's sockets among organisations. One may hold twice as many as are
// still free, so however many the others want, there are some for the next to ask.
type Sockets struct {
	// mu guards these, and the count of each Holder.
	mu            sync.Mutex
	free, holders int
}

// NewSockets returns so many to divide.
func NewSockets(size int) *Sockets { return &Sockets{free: size} }

// Holder is one organisation's part.
type Holder struct {
	all  *Sockets
	open int
	used bool
}

// NewHolder adds an organisation.
func (s *Sockets) NewHolder() *Holder { return &Holder{all: s} }

// Free is how many more the organisation may open.
func (h *Holder) Free() int {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	return h.free()
}

func (h *Holder) free() int {
	if h.all.holders <= 1 {
		return h.all.free
	}
	// The most n for which open+n <= 2*(free-n), rounded up.
	return max(2*h.all.free-h.open+2, 0) / 3
}

// Wrap returns a dialer that refuses at once when there is no room.
func (h *Holder) Wrap(dial Dialer) Dialer { return counting(dial, h.take, h.release) }

func (h *Holder) take(netip.Addr) error {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	if !h.used {
		h.used = true
		h.all.holders++
	}
	if h.free() == 0 {
		return errNoSocket
	}
	h.open++
	h.all.free--
	return nil
}

func (h *Holder) release() {
	h.all.mu.Lock()
	defer h.all.mu.Unlock()
	h.open--
	h.all.free++
}

// counting returns a dialer that calls take before each connection, and release once after it.
func counting(dial Dialer, take func(netip.Addr) error, release func()) Dialer {
	return func(ctx context.Context, network string, to netip.AddrPort) (conn net.Conn, err error) {
		if err := take(to.Addr()); err != nil {
			return nil, err
		}
		defer func() {
			if conn == nil {
				release()
			}
		}()
		opened, err := dial(ctx, network, to)
		if err != nil {
			return nil, err
		}
		return &countedConn{Conn: opened, release: release}, nil
	}
}

type countedConn struct {
	net.Conn
	release func()
	closed  sync.Once
}

func (c *countedConn) Close() error {
	defer c.closed.Do(c.release)
	return c.Conn.Close()
}
