// Package guard keeps what tenants name away from the operator's own network, and holds each
// organisation to its share of sockets, bytes, CPU and requests.
package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"code.dny.dev/ssrf"

	"ajar/fleet"
)

// ErrRefused is a Guard's refusal. It leaves out the address, which may be that of an internal name.
var ErrRefused = errors.New("the address is private or reserved; the operator can allow its range with --allow-net")

// public knows IANA's special ranges. Azure serves its machines' metadata from an ordinary address.
var public = ssrf.New(ssrf.WithDeniedV4Prefixes(netip.MustParsePrefix("168.63.129.16/32")))

// Guard lets through public addresses, and the ranges that the operator allows.
type Guard struct {
	Allow []netip.Prefix
	// Private also lets through the private networks and this machine, but not a cloud's metadata service.
	Private bool
}

// privateMetadata are the metadata services that are not at link-local addresses: AWS's, Google's and Alibaba's.
var privateMetadata = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"),
	netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"),
}

func isOwnNetwork(addr netip.Addr) bool {
	isMetadata := slices.ContainsFunc(privateMetadata, func(p netip.Prefix) bool { return p.Contains(addr) })
	return fleet.IsPrivate(addr) && addr.Zone() == "" && !addr.IsLinkLocalUnicast() && !addr.IsUnspecified() &&
		!isMetadata
}

// Check returns ErrRefused for an address that a tenant may not reach.
// That includes any with a zone, and IPv4 written as IPv6.
func (g Guard) Check(addr netip.Addr) error {
	allowed := slices.ContainsFunc(g.Allow, func(p netip.Prefix) bool { return p.Contains(addr) })
	allowed = allowed || g.Private && isOwnNetwork(addr)
	if !addr.IsValid() || addr.Is4In6() || !allowed && public.SafeAddr(addr) != nil {
		return ErrRefused
	}
	return nil
}

// IsPublic reports whether an address is one of the Internet's.
func IsPublic(addr netip.Addr) bool { return Guard{}.Check(addr) == nil }

// DialContext is like net.Dialer's. It checks each address after resolution, just before
// connecting, so a name cannot change its meaning in between. An http.Transport that
// uses it must have no Proxy.
func (g Guard) DialContext(ctx context.Context, network, addr string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		to, _ := netip.ParseAddrPort(resolved) // what is no IP address is refused
		return g.Check(to.Addr())
	}}
	conn, err := dialer.DialContext(ctx, network, addr)
	if errors.Is(err, ErrRefused) {
		return nil, ErrRefused
	}
	return conn, err
}
