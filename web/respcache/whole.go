package respcache

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// net/http writes through a buffer of 4 KiB, so a larger response costs two system calls and
// two packets' worth of work. That is a fifth of all that a cached page costs.
const (
	serverBuffer = 4096
	// maxHeld is past the point where copying costs more than the call that it saves.
	maxHeld = 64 << 10
)

// Listener accepts connections on which a cached response goes out in one write.
// Its server must use ConnContext.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(tcpConn); ok {
		return &holdingConn{tcpConn: tcp}, nil
	}
	return conn, err
}

// tcpConn is what net/http needs to end a connection gracefully.
type tcpConn interface {
	net.Conn
	CloseWrite() error
}

// holdingConn gathers what is written while it has a buffer. Only HTTP/1 is spoken on it,
// so only the handler's goroutine writes.
type holdingConn struct {
	tcpConn
	held *[]byte
}

// NetConn returns the connection underneath, as tls.Conn's does.
func (c *holdingConn) NetConn() net.Conn { return c.tcpConn }

func (c *holdingConn) Write(data []byte) (int, error) {
	if c.held == nil {
		return c.tcpConn.Write(data)
	}
	*c.held = append(*c.held, data...)
	return len(data), nil
}

type connKey struct{}

// ConnContext is for http.Server's field of that name.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// writeWhole ignores errors: a visitor who has left needs no answer.
func writeWhole(w http.ResponseWriter, r *http.Request, body []byte) {
	conn, ok := r.Context().Value(connKey{}).(*holdingConn)
	if !ok || len(body) < serverBuffer/2 || len(body) > maxHeld {
		_, _ = w.Write(body)
		return
	}
	held := buffers.Get().(*[]byte)
	conn.held = held
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
	conn.held = nil
	if _, err := conn.Write(*held); err != nil {
		conn.Close() // net/http believes that all went out, and would use it again
	}
	*held = (*held)[:0]
	buffers.Put(held)
}
