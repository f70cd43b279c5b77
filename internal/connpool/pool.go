// Package connpool bounds the connections that listeners hold. A full pool closes one to take
// another: if it only stopped accepting, whoever filled it could keep everybody else out.
package connpool

import (
	"container/list"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Class is what a connection is doing, which decides when it is closed to make room.
type Class int

const (
	// idle connections are between requests, so closing one costs nothing.
	idle Class = iota
	// busy is any other of a stranger's.
	busy
	// CheckIn has shown a timer's token in this request.
	CheckIn
	// Region has shown a region's token. It stays so until its next request.
	Region
	classes
)

// Pool is safe for concurrent use, and may serve several listeners.
type Pool struct {
	size int
	// grace is how long a request is left alone, to finish or to show a token.
	grace time.Duration
	log   *slog.Logger
	warn  rate.Sometimes
	// waiting counts the listeners that wait for room, and freed wakes one.
	waiting atomic.Int32
	freed   chan struct{}

	// mu guards the fields below, and each connection's place.
	mu sync.Mutex
	// byClass holds each class's connections, longest in it first.
	byClass  [classes]list.List
	byClient map[netip.Prefix]int
	open     int
}

// New returns a pool that holds so many connections, and one more for each listener.
func New(size int, log *slog.Logger) *Pool {
	// A longer grace would slow accepting, and a flood could then queue ahead of a prober for seconds.
	const (
		gracePerConn = 500 * time.Microsecond
		minGrace     = 100 * time.Millisecond
		maxGrace     = 2 * time.Second
	)
	return &Pool{
		size:     max(size, 1),
		grace:    min(max(gracePerConn*time.Duration(size), minGrace), maxGrace),
		log:      log,
		warn:     rate.Sometimes{Interval: 10 * time.Minute},
		freed:    make(chan struct{}, 1),
		byClient: map[netip.Prefix]int{},
	}
}

// Listen returns a listener whose connections count towards the pool.
func (p *Pool) Listen(l net.Listener) net.Listener { return listener{Listener: l, pool: p} }

type listener struct {
	net.Listener
	pool *Pool
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, pool: l.pool, client: clientOf(accepted.RemoteAddr())}
	l.pool.admit(c)
	return c, nil
}

// clientOf treats an IPv6 network as one client, since one machine usually has all of it.
func clientOf(remote net.Addr) netip.Prefix {
	peer, _ := netip.ParseAddrPort(remote.String())
	address := peer.Addr().Unmap()
	client, _ := address.Prefix(min(address.BitLen(), 64))
	return client
}

func (p *Pool) admit(c *conn) {
	for {
		victim, wait := p.tryAdd(c)
		switch {
		case victim == nil:
			return
		case wait > 0:
			p.waiting.Add(1)
			select {
			case <-p.freed:
			case <-time.After(wait):
			}
			p.waiting.Add(-1)
		default:
			victim.Close()
		}
	}
}

// tryAdd adds a connection if there is room, or else says which has to go, and how soon it may.
func (p *Pool) tryAdd(c *conn) (victim *conn, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open < p.size {
		p.open++
		p.byClient[c.client]++
		p.enter(c, busy)
		return nil, 0
	}
	if first := p.byClass[idle].Front(); first != nil {
		return first.Value.(*conn), 0
	}
	victim = p.victim()
	wait = p.grace - time.Since(victim.since)
	if wait <= 0 {
		p.warn.Do(func() {
			p.log.Warn("there are too many connections, so the slowest are being closed; "+
				"raise `ulimit -n` if they are real visitors",
				"listener", c.LocalAddr().String(), "limit", p.size)
		})
	}
	return victim, wait
}

// victim is the oldest stranger, unless those with a token have more than their quarter of the pool.
// It passes over clients that hold less than half of an even share, so that a flood pays for itself.
func (p *Pool) victim() *conn {
	from := &p.byClass[busy]
	for _, class := range []Class{Region, CheckIn} {
		if p.byClass[class].Len() > p.size/4 {
			from = &p.byClass[class]
		}
	}
	for e := from.Front(); e != nil; e = e.Next() {
		if c := e.Value.(*conn); 2*p.byClient[c.client]*len(p.byClient) >= p.open {
			return c
		}
	}
	return from.Front().Value.(*conn)
}

// enter puts a connection at the back of a class. The caller holds mu.
func (p *Pool) enter(c *conn, class Class) {
	if c.place != nil {
		p.byClass[c.class].Remove(c.place)
	}
	c.class = class
	c.since = time.Now()
	c.place = p.byClass[class].PushBack(c)
}

// move reports whether the connection should be closed now, since it is idle and another waits
// for its room. Left to the listener, a client with more requests queued would be busy again first.
func (p *Pool) move(c *conn, to Class) (wanted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.place == nil || c.class == to || c.class == Region && to == idle {
		return false
	}
	p.enter(c, to)
	return to == idle && p.waiting.Load() > 0 && p.open == p.size
}

func (p *Pool) remove(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.place == nil {
		return
	}
	p.byClass[c.class].Remove(c.place)
	c.place = nil
	p.open--
	p.byClient[c.client]--
	if p.byClient[c.client] == 0 {
		delete(p.byClient, c.client)
	}
	select {
	case p.freed <- struct{}{}:
	default:
	}
}
