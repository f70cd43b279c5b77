package dns

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"ajar/fleet"
)

// settingsTTL is how long the machine's hosts file and resolvers are taken to stay the same.
const settingsTTL = 5 * time.Second

// cachedRead returns a function that gives what read gave at most settingsTTL ago. While read
// fails, the last value stands in, and the error shows only if there is none.
func cachedRead[V any](read func() (V, error)) func() (V, error) {
	var mu sync.Mutex
	var value V
	var expires time.Time
	return func() (V, error) {
		mu.Lock()
		defer mu.Unlock()
		now := time.Now()
		if now.Before(expires) {
			return value, nil
		}
		fresh, err := read()
		switch {
		case err == nil:
			value = fresh
		case expires.IsZero():
			return fresh, err
		}
		expires = now.Add(settingsTTL)
		return value, nil
	}
}

// machineResolvers notes where Go's own resolver would send a query, and sends none.
// That reads resolv.conf on Unix and the adapters' settings on Windows.
func machineResolvers() ([]netip.AddrPort, error) {
	// Go takes a file that it cannot open for one that names localhost, and says nothing.
	_, unread := os.ReadFile("/etc/resolv.conf")
	switch {
	case errors.Is(unread, fs.ErrNotExist):
		unread = nil
	case failureOf(unread) == errExhausted:
		return nil, errExhausted
	}
	var found []netip.AddrPort
	resolver := net.Resolver{PreferGo: true, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err == nil && !slices.Contains(found, to) {
			found = append(found, to)
		}
		return nil, errors.ErrUnsupported
	}}
	_, _ = resolver.LookupNS(context.Background(), "invalid.")
	return found, unread
}

// watchHosts follows a hosts file. Some hold a million lines, so it is read only when it changes.
func watchHosts(path string) func() (map[string][]netip.Addr, error) {
	var modified time.Time
	var hosts map[string][]netip.Addr
	return cachedRead(func() (map[string][]netip.Addr, error) {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case hosts != nil && info.ModTime().Equal(modified):
			return hosts, nil
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		modified = info.ModTime()
		hosts = parseHosts(string(text))
		return hosts, nil
	})
}

func noHostsFile() *Answer {
	return &Answer{Blindness: fleet.NoHostsFile, Problem: "the hosts file could not be read"}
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
				hosts[canonical(name)] = append(hosts[canonical(name)], addr.Unmap())
			}
		}
	}
	return hosts
}

// IsLocalhost reports whether a name always means this machine (RFC 6761 §6.3).
func IsLocalhost(name string) bool { return inZone(name, "localhost") }

// local returns the addresses of a name that needs no DNS, or nil. With an error, the name
// may be in a hosts file that could not be read.
func (c *Client) local(name string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{addr.Unmap()}, nil
	}
	hosts, err := c.hosts()
	if addrs := hosts[name]; addrs != nil || !IsLocalhost(name) {
		return addrs, err
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
}
