package dns

import (
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"

	"ajar/internal/task"
)

// A question normally has a socket to itself, since some firewalls let only one reply back to a port.
// But when a provider is dark, thousands wait on the same few addresses, and would use up the sockets.
// They then share. Each is still sent, and answered or not, on its own; and to forge a reply to it
// still takes a random port, which only that server has seen, and a random ID.
const (
	// crowdSockets is how many must be waiting on an address before any is shared.
	crowdSockets = 16
	// maxShared is as many replies as fit in a socket's buffer, should all come at once.
	maxShared = 64
	// shareTime is how long a socket takes further questions, which keeps the ports changing.
	shareTime = 500 * time.Millisecond
)

// udpSockets are those of one Client, and so of one organisation.
type udpSockets struct {
	// mu guards peers, and the fields of every peer and socket.
	mu    sync.Mutex
	peers map[peerKey]*peer
}

// peerKey has the purpose, so that no question can join a socket that it would not have been allowed to open.
type peerKey struct {
	addr    netip.AddrPort
	purpose purpose
}

// peer is an address for as long as a socket to it is open.
type peer struct {
	open int
	// heard is when it last replied, or else when the first of those sockets was opened.
	heard time.Time
	// shared is the socket that questions may join, or nil.
	shared *socket
}

// mayShare is for a question that will probably go unanswered too: a repeat, or any to an address that is silent.
func (p *peer) mayShare(q query) bool {
	return p.open >= crowdSockets && (q.repeat || time.Since(p.heard) > maxHeadStart)
}

// socket is connected to one peer. It is closed when no question waits on it.
type socket struct {
	conn   net.Conn
	key    peerKey
	peer   *peer
	opened time.Time
	// ids are all that it has sent, so that a late reply is not taken for another question's.
	ids     []uint16
	waiting []*datagram
}

func (s *socket) hasRoomFor(id uint16) bool {
	return len(s.ids) < maxShared && time.Since(s.opened) < shareTime && !slices.Contains(s.ids, id)
}

func (s *socket) add(d *datagram) {
	d.socket = s
	s.ids = append(s.ids, d.id)
	s.waiting = append(s.waiting, d)
}

// datagram is a question that waits for its reply.
type datagram struct {
	query
	id uint16
	// ctx has the scope that a panic voids.
	ctx    context.Context
	done   doneFunc[*dns.Msg]
	socket *socket
}

// sendUDP sends a question, and returns at once. The caller must call stop.
func (c *Client) sendUDP(ctx context.Context, to netip.AddrPort, q query, done doneFunc[*dns.Msg]) (stop func()) {
	message := q.message()
	d := &datagram{query: q, id: message.Id, ctx: ctx, done: done}
	packed, err := message.Pack()
	if err == nil {
		err = c.findSocket(d, peerKey{addr: to, purpose: q.purpose()})
	}
	if err == nil {
		_, err = d.socket.conn.Write(packed)
	}
	if err != nil && (d.socket == nil || c.udp.remove(d)) {
		done(nil, err)
	}
	return func() { c.udp.remove(d) }
}

// findSocket has a datagram wait on a shared socket or on a new one.
func (c *Client) findSocket(d *datagram, key peerKey) error {
	if c.udp.join(d, key) {
		return c.chargeShared(key)
	}
	conn, err := c.dial(d.ctx, "udp", key.addr, key.purpose)
	if err != nil {
		return err
	}
	c.udp.add(d, key, conn)
	task.Go(d.ctx, func() { c.udp.read(d.socket) })
	return nil
}

func (u *udpSockets) join(d *datagram, key peerKey) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	p := u.peers[key]
	if p == nil || p.shared == nil || !p.mayShare(d.query) || !p.shared.hasRoomFor(d.id) {
		return false
	}
	p.shared.add(d)
	return true
}

func (u *udpSockets) add(d *datagram, key peerKey, conn net.Conn) {
	u.mu.Lock()
	defer u.mu.Unlock()
	now := time.Now()
	p := u.peers[key]
	if p == nil {
		p = &peer{heard: now}
		u.peers[key] = p
	}
	s := &socket{conn: conn, key: key, peer: p, opened: now}
	s.add(d)
	if p.mayShare(d.query) {
		p.shared = s
	}
	p.open++
}

// remove ends a datagram's wait, and reports whether it was still waiting.
func (u *udpSockets) remove(d *datagram) bool {
	s := d.socket
	u.mu.Lock()
	if s == nil || !slices.Contains(s.waiting, d) {
		u.mu.Unlock()
		return false
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(other *datagram) bool { return other == d })
	isLast := len(s.waiting) == 0
	if isLast {
		s.stopSharing()
		s.peer.open--
	}
	if s.peer.open == 0 {
		delete(u.peers, s.key)
	}
	u.mu.Unlock()
	if isLast {
		_ = s.conn.Close()
	}
	return true
}

func (s *socket) stopSharing() {
	if s.peer.shared == s {
		s.peer.shared = nil
	}
}

// buffers are larger than ednsSize, which some servers ignore.
var buffers = sync.Pool{New: func() any { return new([dns.DefaultMsgSize]byte) }}

// read hands out a socket's replies until it is closed.
func (u *udpSockets) read(s *socket) {
	buffer := buffers.Get().(*[dns.DefaultMsgSize]byte)
	defer buffers.Put(buffer)
	for {
		n, err := s.conn.Read(buffer[:])
		if err != nil {
			u.fail(s, err)
			return
		}
		if d := u.addressee(s, buffer[:n]); d != nil {
			u.deliver(d, buffer[:n])
		}
	}
}

// addressee returns the question with a reply's ID, or nil.
func (u *udpSockets) addressee(s *socket, packed []byte) *datagram {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, d := range s.waiting {
		if len(packed) >= 2 && d.id == binary.BigEndian.Uint16(packed) {
			s.peer.heard = time.Now()
			s.stopSharing()
			return d
		}
	}
	return nil
}

func (u *udpSockets) deliver(d *datagram, packed []byte) {
	reply, err := catchPanic(d.ctx, func() (*dns.Msg, error) { return d.unpackReply(packed, d.id) })
	if (reply != nil || err != nil) && u.remove(d) {
		d.done(reply, err)
	}
}

// fail gives every question the socket's error, which is about the address: its port is closed, or there is no route.
func (u *udpSockets) fail(s *socket, err error) {
	u.mu.Lock()
	s.stopSharing()
	waiting := slices.Clone(s.waiting)
	u.mu.Unlock()
	for _, d := range waiting {
		if u.remove(d) {
			d.done(nil, err)
		}
	}
}
