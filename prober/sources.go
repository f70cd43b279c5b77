package prober

import (
	"net"
	"net/netip"
	"sync/atomic"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/guard"
)

// Sources lists the addresses that doors see this prober at, as far as it knows: those that it
// was told, or else its own public ones. Behind address translation it has none.
func (p *Prober) Sources() []netip.Addr {
	if len(p.options.SourceAddresses) > 0 {
		return p.options.SourceAddresses
	}
	var addrs []netip.Addr
	for _, family := range dns.Families {
		if addr := p.sources.of(family).Load(); addr != nil {
			addrs = append(addrs, *addr)
		}
	}
	return addrs
}

type sources = perFamily[atomic.Pointer[netip.Addr]]

// noteSource records the local end of a connection to a door.
func (p *Prober) noteSource(conn net.Conn) {
	addr := localAddr(conn)
	last := p.sources.of(dns.FamilyOf(addr))
	if known := last.Load(); (known == nil || *known != addr) && guard.IsPublic(addr) {
		last.Store(new(addr))
	}
}

func localAddr(conn net.Conn) netip.Addr {
	local, _ := conn.LocalAddr().(*net.TCPAddr) // nil has no address
	return local.AddrPort().Addr().Unmap().WithZone("")
}

// sourceOver returns the first source of a family, or else the fallback.
func (p *Prober) sourceOver(family fleet.Family, fallback netip.Addr) netip.Addr {
	for _, addr := range p.options.SourceAddresses {
		if dns.FamilyOf(addr) == family {
			return addr
		}
	}
	return fallback
}
