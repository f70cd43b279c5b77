package connpool

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

// peer is a connection that only knows its address, and whether it was closed.
type peer struct {
	net.Conn
	address string
	closed  bool
}

func (p *peer) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(p.address), 1))
}

func (p *peer) LocalAddr() net.Addr { return p.RemoteAddr() }

func (p *peer) Close() error {
	p.closed = true
	return nil
}

type arrival struct {
	net.Listener
	peer *peer
}

func (a arrival) Accept() (net.Conn, error) { return a.peer, nil }

const size = 40

type crowd struct {
	pool  *Pool
	peers []*peer
}

func (c *crowd) join(address string) (*peer, net.Conn) {
	p := &peer{address: address}
	c.peers = append(c.peers, p)
	conn, _ := c.pool.Listen(arrival{peer: p}).Accept()
	return p, conn
}

func (c *crowd) flood(count int, address func(int) string, class Class) {
	for i := range count {
		_, conn := c.join(address(i))
		Mark(conn, class)
	}
}

const one, other = "192.0.2.1", "192.0.2.2"

func fromOne(int) string { return one }

// inCrowd runs a test with a fake clock, and checks that the pool was kept to.
func inCrowd(t *testing.T, name string, test func(t *testing.T, c *crowd)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			c := &crowd{pool: New(size, slog.New(slog.DiscardHandler))}
			test(t, c)
			open := 0
			for _, p := range c.peers {
				if !p.closed {
					open++
				}
			}
			if open != size {
				t.Errorf("%d connections are open", open)
			}
		})
	})
}

func wantClosed(t *testing.T, p *peer, want bool) {
	t.Helper()
	if p.closed != want {
		t.Errorf("the connection from %s: closed is %t", p.address, p.closed)
	}
}

func TestWhoIsClosedToMakeRoom(t *testing.T) {
	inCrowd(t, "the idle go before a slow request, and at once", func(t *testing.T, c *crowd) {
		began := time.Now()
		slow, _ := c.join(one)
		c.flood(10*size, fromOne, idle)
		wantClosed(t, slow, false)
		if time.Since(began) != 0 {
			t.Error("accepting had to wait")
		}
	})
	inCrowd(t, "a request has its grace, and then goes", func(t *testing.T, c *crowd) {
		began := time.Now()
		oldest, _ := c.join(one)
		c.flood(size, fromOne, busy)
		wantClosed(t, oldest, true)
		if waited := time.Since(began); waited != c.pool.grace {
			t.Errorf("it was closed after %v", waited)
		}
	})
	inCrowd(t, "one request after another holds no place for ever", func(t *testing.T, c *crowd) {
		c.flood(size-1, fromOne, busy)
		eager, conn := c.join(one)
		go func() {
			time.Sleep(c.pool.grace / 2)
			ConnState(conn, http.StateIdle)
			ConnState(conn, http.StateActive)
		}()
		c.join(other)
		wantClosed(t, eager, true)
	})
	inCrowd(t, "a flood from one network pays for itself", func(t *testing.T, c *crowd) {
		visitor, _ := c.join(other)
		c.flood(10*size, func(i int) string { return fmt.Sprintf("2001:db8::%x", i) }, busy)
		wantClosed(t, visitor, false)
	})
	inCrowd(t, "tokens outlast a flood from their own address", func(t *testing.T, c *crowd) {
		prober, upload := c.join(one)
		Mark(upload, Region)
		ConnState(upload, http.StateIdle)
		job, checkIn := c.join(one)
		Mark(checkIn, CheckIn)
		c.flood(10*size, fromOne, busy)
		wantClosed(t, prober, false)
		wantClosed(t, job, false)

		// A proxy may use the connection for anybody next.
		ConnState(upload, http.StateActive)
		c.flood(size, fromOne, busy)
		wantClosed(t, prober, true)
	})
	inCrowd(t, "a tenant's token shuts out nobody else", func(t *testing.T, c *crowd) {
		prober, upload := c.join(one)
		Mark(upload, Region)
		visitor, _ := c.join(one)
		c.flood(10*size, fromOne, CheckIn)
		wantClosed(t, prober, false)
		wantClosed(t, visitor, false)
	})
}
