// Package neterr sorts network errors into the few kinds that decide whose trouble they are.
package neterr

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// Kind is what went wrong.
type Kind uint8

// The kinds.
const (
	Other Kind = iota
	Timeout
	Refused
	// HungUp is a connection that the peer closed or reset. Which of the two is seen is a race.
	HungUp
	Unreachable
	// NoSource means that this machine has no address or port to connect from.
	NoSource
	// Exhausted means that this machine ran out of sockets or memory.
	Exhausted
	// Denied means that this machine's firewall or sandbox forbade it.
	Denied
)

// kinds lists Winsock's errors by number, since package syscall names them on Windows only.
var kinds = map[syscall.Errno]Kind{
	syscall.ETIMEDOUT: Timeout, 10060: Timeout,
	syscall.ECONNREFUSED: Refused, 10061: Refused,
	syscall.ECONNRESET: HungUp, syscall.ECONNABORTED: HungUp, syscall.EPIPE: HungUp, 10053: HungUp, 10054: HungUp,
	syscall.ENETUNREACH: Unreachable, syscall.EHOSTUNREACH: Unreachable, syscall.ENETDOWN: Unreachable,
	syscall.EHOSTDOWN: Unreachable, 10050: Unreachable, 10051: Unreachable, 10065: Unreachable,
	syscall.EADDRNOTAVAIL: NoSource, syscall.EAFNOSUPPORT: NoSource, 10047: NoSource, 10049: NoSource,
	syscall.EMFILE: Exhausted, syscall.ENFILE: Exhausted, syscall.ENOBUFS: Exhausted, syscall.ENOMEM: Exhausted,
	syscall.EAGAIN: Exhausted, syscall.EADDRINUSE: Exhausted, 10024: Exhausted, 10048: Exhausted, 10055: Exhausted,
	syscall.ENOSPC: Exhausted, // too many sockets for the poller to watch
	// EACCES is not here: Linux also gives it when a distant IPv6 firewall refuses.
	syscall.EPERM: Denied, 10013: Denied,
}

// Of returns an error's kind.
func Of(err error) Kind {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return kinds[errno]
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return Timeout
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return HungUp
	}
	return Other
}
