// Package neterr reads what a failed network call says: whose trouble it is, and when to try again.
package neterr

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"os"
	"syscall"

	"ajar/fleet"
	"ajar/internal/guard"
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
	// Forbidden and OverLimit are package guard's refusals.
	Forbidden
	OverLimit
)

// Blindness is that of a kind that plainly arose on this machine, or else "".
func (k Kind) Blindness() fleet.Blindness {
	switch k {
	case Exhausted:
		return fleet.Overloaded
	case Denied:
		return fleet.Firewalled
	case Forbidden:
		return fleet.Forbidden
	case OverLimit:
		return fleet.OverLimit
	}
	return ""
}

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
	case errors.Is(err, guard.ErrRefused):
		return Forbidden
	case errors.Is(err, guard.ErrOverLimit):
		return OverLimit
	case errors.Is(err, os.ErrDeadlineExceeded),
		errors.Is(err, context.DeadlineExceeded),
		errors.Is(err, context.Canceled):
		return Timeout
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return HungUp
	}
	return Other
}

// OfDial is Of for a failure to dial an address, which says more over IPv4.
func OfDial(err error, to netip.Addr) Kind {
	switch kind := Of(err); {
	// Over IPv6 the same error means that the machine has no such address.
	case to.Is4() && kind == NoSource:
		return Exhausted
	// Over IPv4 no distant machine can cause this error, only a route or policy here.
	case to.Is4() && errors.Is(err, syscall.EACCES):
		return Denied
	default:
		return kind
	}
}
