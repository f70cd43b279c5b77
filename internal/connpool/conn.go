package connpool

import (
	"container/list"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"time"
)

type conn struct {
	net.Conn
	pool   *Pool
	client netip.Prefix

	// place is nil once it is closed.
	place *list.Element
	class Class
	since time.Time
}

func (c *conn) Close() error {
	defer c.pool.remove(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http end a connection without losing its last response.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}

// Mark gives a class to the pooled connection that c is, or wraps as a tls.Conn does.
func Mark(c net.Conn, class Class) {
	switch c := c.(type) {
	case *conn:
		if c.pool.move(c, class) {
			c.Close()
		}
	case interface{ NetConn() net.Conn }:
		Mark(c.NetConn(), class)
	}
}

// ConnState is for http.Server's field of that name.
func ConnState(c net.Conn, state http.ConnState) {
	// HTTP/2 calls a connection idle before its first request, and before its last response has gone out.
	if secure, ok := c.(*tls.Conn); ok && secure.ConnectionState().NegotiatedProtocol == "h2" {
		return
	}
	switch state {
	case http.StateActive:
		Mark(c, busy)
	case http.StateIdle:
		Mark(c, idle)
	}
}

type connKey struct{}

// ConnContext is for http.Server's field of that name.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// MarkRequest is Mark for a request to a server that uses ConnContext.
func MarkRequest(r *http.Request, class Class) {
	if c, ok := r.Context().Value(connKey{}).(net.Conn); ok {
		Mark(c, class)
	}
}
