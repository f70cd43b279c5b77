package dns

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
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

// join has a datagram wait on the shared socket, if it may.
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

// add has a datagram wait on a new socket.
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
