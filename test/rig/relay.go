package rig

import (
	"io"
	"net"
	"sync"
)

// Relay passes TCP connections on to a server, and fails as a network does.
type Relay struct {
	Address string

	mu    sync.Mutex
	state relayState
	links map[*link]bool
}

type relayState int

const (
	passing relayState = iota
	cut
	silent
)

// link is one connection through a relay. Once silenced, it stays so.
type link struct {
	client   net.Conn
	silenced bool
}

// NewRelay starts a relay to that address.
func NewRelay(t T, server string) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	r := &Relay{Address: listener.Addr().String(), links: map[*link]bool{}}
	t.Cleanup(func() {
		listener.Close()
		r.Cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(client, server)
		}
	}()
	return r
}

// Cut closes every connection, and each new one, as when the server has crashed.
func (r *Relay) Cut() { r.become(cut) }

// Silence swallows everything and closes nothing, as when the server's machine has lost power.
func (r *Relay) Silence() { r.become(silent) }

// Mend lets new connections through.
func (r *Relay) Mend() { r.become(passing) }

func (r *Relay) become(state relayState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = state
	for l := range r.links {
		r.apply(l)
	}
}

func (r *Relay) apply(l *link) {
	if r.state == cut {
		l.client.Close()
	}
	l.silenced = l.silenced || r.state != passing
}

func (r *Relay) pass(client net.Conn, address string) {
	defer client.Close()
	l := &link{client: client}
	r.mu.Lock()
	r.links[l] = true
	r.apply(l)
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.links, l)
	}()
	if r.silenced(l) {
		_, _ = io.Copy(io.Discard, client)
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		if _, _ = io.Copy(valve{r, l, client}, server); !r.silenced(l) {
			client.Close()
		}
	}()
	_, _ = io.Copy(valve{r, l, server}, client)
}

func (r *Relay) silenced(l *link) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return l.silenced
}

// valve writes until its link is silenced.
type valve struct {
	relay *Relay
	link  *link
	to    io.Writer
}

func (v valve) Write(data []byte) (int, error) {
	if v.relay.silenced(v.link) {
		return len(data), nil
	}
	return v.to.Write(data)
}
