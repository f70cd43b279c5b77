package dns

import (
	"net/netip"
	"slices"

	"ajar/internal/guard"
)

// Tenant holds a client to what a stranger may ask.
type Tenant struct {
	Guard  guard.Guard
	Budget *guard.Budget
	// Cached is the most delegations that are kept.
	Cached int
}

// purpose is why a query is sent. A tenant's way out depends on that and never on
// where to, so naming a resolver's address gains it nothing.
type purpose uint8

const (
	forServer purpose = iota
	forResolver
	forControl
)

func (q query) purpose() purpose {
	switch {
	case q.control:
		return forControl
	case q.recurse && !q.chosen:
		return forResolver
	}
	return forServer
}

func (c *Client) dialer(why purpose) guard.Dialer {
	switch t := c.config.Tenant; {
	case t == nil, why == forControl:
		return c.config.Dial
	case why == forResolver:
		return t.Budget.Wrap(c.config.Dial)
	default:
		return t.Guard.Wrap(t.Budget.Wrap(c.config.Dial))
	}
}

// chargeShared stands in for the dialer when a query joins an open socket.
func (c *Client) chargeShared(key peerKey) error {
	if c.config.Tenant == nil || key.purpose == forControl {
		return nil
	}
	return c.config.Tenant.Budget.TakeDatagram(key.addr.Addr())
}

func (c *Client) forbids(addr netip.Addr) bool {
	return c.config.Tenant != nil && c.config.Tenant.Guard.Check(addr) != nil
}

// Reachable returns the addresses that the session's owner may connect to, and so may be shown.
func (s *Session) Reachable(addrs []netip.Addr) []netip.Addr {
	if s.client.config.Tenant == nil {
		return addrs
	}
	return slices.DeleteFunc(slices.Clone(addrs), s.client.forbids)
}

// Forbidden reports whether routes have addresses, but none that is reachable.
func (s *Session) Forbidden(routes ...Route) bool {
	return slices.ContainsFunc(routes, Route.Found) &&
		all(routes, func(r Route) bool { return len(s.Reachable(r.IPv4.Addrs))+len(s.Reachable(r.IPv6.Addrs)) == 0 })
}
