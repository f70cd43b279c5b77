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
	// maxBufferedBytes is past the point where copying costs more than the call that it saves.
	maxBufferedBytes = 64 << 10
)

// Listener accepts connections on which a cached response goes out in one write.
// Its server must use ConnContext.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(tcpConn); ok {
		return &bufferedConn{tcpConn: tcp}, nil
	}
	return conn, err
}

// tcpConn is what net/http needs to end a connection gracefully.
type tcpConn interface {
	net.Conn
	CloseWrite() error
}

// bufferedConn gathers what is written while it has a buffer. Only HTTP/1 is spoken on it,
// so only the handler's goroutine writes.
type bufferedConn struct {
	tcpConn
	buffer *[]byte
}

// NetConn returns the connection underneath, as tls.Conn's does.
func (c *bufferedConn) NetConn() net.Conn { return c.tcpConn }

func (c *bufferedConn) Write(data []byte) (int, error) {
	if c.buffer == nil {
		return c.tcpConn.Write(data)
	}
	*c.buffer = append(*c.buffer, data...)
	return len(data), nil
}

type connKey struct{}

// ConnContext is for http.Server's field of that name.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// writeOnce sends the headers and the body in one system call, where it can. It ignores errors:
// a visitor who has left needs no answer.
func writeOnce(w http.ResponseWriter, r *http.Request, body []byte) {
	conn, ok := r.Context().Value(connKey{}).(*bufferedConn)
	if !ok || len(body) < serverBuffer/2 || len(body) > maxBufferedBytes {
		_, _ = w.Write(body)
		return
	}
	buffer := buffers.Get().(*[]byte)
	conn.buffer = buffer
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
	conn.buffer = nil
	if _, err := conn.Write(*buffer); err != nil {
		conn.Close() // net/http believes that all went out, and would use it again
	}
	*buffer = (*buffer)[:0]
	buffers.Put(buffer)
}
