package dns

import (
	"context"
	"encoding/binary"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"

	"ajar/internal/task"
)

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
