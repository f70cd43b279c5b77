package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ClientAddress walks back from the peer through the proxies that the operator trusts.
// Whatever lies beyond the first address that is not one of them may be made up.
func (o Options) ClientAddress(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	client := peer.Addr().Unmap()
	isProxy := func(proxy netip.Prefix) bool { return proxy.Contains(client) }
	for _, hop := range slices.Backward(strings.Split(o.forwardedFor(r), ",")) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(o.TrustedProxies, isProxy) {
			break
		}
		client = next.Unmap()
	}
	return client.String()
}

func (o Options) forwardedFor(r *http.Request) string {
	return strings.Join(r.Header.Values(o.ClientIPHeader), ",")
}

// knownClientAddress is ClientAddress, or none if that may be a proxy which the operator has not named.
func (o Options) knownClientAddress(r *http.Request) netip.Addr {
	client, _ := netip.ParseAddr(o.ClientAddress(r))
	forwarded := o.forwardedFor(r)
	if first, _, _ := strings.Cut(forwarded, ","); forwarded != "" && strings.TrimSpace(first) != client.String() {
		return netip.Addr{}
	}
	return client
}
