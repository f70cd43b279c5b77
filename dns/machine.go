package dns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// settingsAge is how long the machine's hosts file and resolvers are taken to stay the same.
const settingsAge = 5 * time.Second

// refreshing returns a function that gives what read gave at most settingsAge ago.
func refreshing[V any](read func(last V) V) func() V {
	var mu sync.Mutex
	var value V
	var expires time.Time
	return func() V {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); now.After(expires) {
			value, expires = read(value), now.Add(settingsAge)
		}
		return value
	}
}

// machineResolvers notes where Go's own resolver would send a query, and sends none.
// That reads resolv.conf on Unix and the adapters' settings on Windows.
func machineResolvers([]netip.AddrPort) []netip.AddrPort {
	var found []netip.AddrPort
	resolver := net.Resolver{PreferGo: true, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err == nil && !slices.Contains(found, to) {
			found = append(found, to)
		}
		return nil, errors.ErrUnsupported
	}}
	_, _ = resolver.LookupNS(context.Background(), "invalid.")
	return found
}

// watchHosts follows a hosts file. Some hold a million lines, so it is read only when it changes.
func watchHosts(path string) func() map[string][]netip.Addr {
	var modified time.Time
	return refreshing(func(last map[string][]netip.Addr) map[string][]netip.Addr {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		if last != nil && info.ModTime().Equal(modified) {
			return last
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return last
		}
		modified = info.ModTime()
		return parseHosts(string(text))
	})
}

func parseHosts(text string) map[string][]netip.Addr {
	hosts := map[string][]netip.Addr{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		if addr, err := netip.ParseAddr(fields[0]); err == nil {
			for _, name := range fields[1:] {
				hosts[plain(name)] = append(hosts[plain(name)], addr.Unmap())
			}
		}
	}
	return hosts
}

// IsLocalhost reports whether a name always means this machine (RFC 6761 §6.3).
func IsLocalhost(name string) bool { return within(name, "localhost") }

// local returns the addresses of a name that needs no DNS, or nil.
func (c *Client) local(name string) []netip.Addr {
	if addr, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{addr.Unmap()}
	}
	if addrs := c.hosts()[name]; addrs != nil || !IsLocalhost(name) {
		return addrs
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}
