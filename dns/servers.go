package dns

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/task"
)

// locate fills in the addresses of servers that came without glue. Once one server can be
// asked, it waits only briefly for the others.
func (s *Session) locate(ctx context.Context, servers []Server, find func(context.Context, string) (Server, error)) []Server {
	servers = slices.Clone(servers)
	found := make(chan func(), len(servers))
	pending := 0
	for i, server := range servers {
		if len(server.Addrs) == 0 {
			pending++
			go func() {
				located, err := rescued(ctx, func() (Server, error) { return find(ctx, server.Name) })
				located.Name = server.Name
				located.unsought = ownFailure(err)
				found <- func() { servers[i] = located }
			}()
		}
	}
	var enough <-chan time.Time
	for range pending {
		if enough == nil && len(s.client.targets(servers)) > 0 {
			enough = time.After(headStart(s.round.Patience))
		}
		select {
		case fill := <-found:
			fill()
		case <-enough:
			return servers
		}
	}
	return servers
}

func unsought(servers []Server) (worst failure) {
	for _, server := range servers {
		worst = max(worst, server.unsought)
	}
	return worst
}

func (s *Session) resolveServer(ctx context.Context, name string) (Server, error) {
	return lookUpServer(ctx, name, func(q query) (*dns.Msg, error) { return s.client.recurse(ctx, s.round.Patience, q) })
}

func lookUpServer(ctx context.Context, name string, ask func(query) (*dns.Msg, error)) (Server, error) {
	answers := task.Map(ctx, bothFamilies, func(family fleet.Family) Answer {
		reply, err := ask(query{name: name, kind: kindOf(family)})
		if err != nil {
			return Answer{failure: ownFailure(err)}
		}
		a, _ := read(reply, "", name, kindOf(family))
		a.Absent = !a.Found()
		return a
	})
	server := Server{Name: name, Addrs: serverAddrs(answers[0].Addrs, answers[1].Addrs)}
	server.partial = !all(answers, func(a Answer) bool { return a.Found() || a.Absent })
	failed := max(addressless, answers[0].failure, answers[1].failure)
	if failed > addressless || len(server.Addrs) == 0 {
		return Server{}, failed
	}
	return server, nil
}

// findServer returns a provider's nameserver with its addresses. The resolver cannot find those
// of a dark provider, or of one whose own DNSSEC is broken, but the delegation of their domain can.
func (s *Session) findServer(ctx context.Context, name string) (Server, error) {
	if addrs, _ := s.client.local(name); addrs != nil {
		return Server{Name: name, Addrs: serverAddrs(addrs)}, nil
	}
	sources := []func(context.Context, string) (Server, error){s.resolveServer, s.serverFromDelegation}
	addrs, err := s.client.nameservers.get(ctx, name, 0, func(ctx context.Context) ([]netip.AddrPort, time.Duration, error) {
		o := race(ctx, s.round.Patience, len(sources), func(ctx context.Context, i int) (Server, error) {
			return sources[i](ctx, name)
		})
		addrs := o.value.Addrs
		if o.value.partial {
			// One family's question failed, so what was known of that family stands.
			known := slices.Clone(s.client.nameservers.last(name))
			known = slices.DeleteFunc(known, func(a netip.AddrPort) bool { return a.Addr().Is4() == addrs[0].Addr().Is4() })
			addrs = slices.Concat(addrs, known)
			slices.SortFunc(addrs, netip.AddrPort.Compare)
		}
		return addrs, ageOf(o.value), o.err()
	})
	return Server{Name: name, Addrs: addrs}, err
}

// serverFromDelegation takes the glue of a nameserver's own domain, or asks the servers that have some.
func (s *Session) serverFromDelegation(ctx context.Context, name string) (Server, error) {
	domain := registrable(name)
	if domain == "" {
		return Server{}, addressless
	}
	zone, err := s.domain(ctx, domain)
	if err != nil {
		return Server{}, max(addressless, ownFailure(err))
	}
	for _, server := range zone.Servers {
		if server.Name == name && len(server.Addrs) > 0 {
			return server, nil
		}
	}
	return lookUpServer(ctx, name, func(q query) (*dns.Msg, error) {
		o := s.client.askAny(ctx, s.round.Patience, s.client.targets(zone.Servers), q, func(reply *dns.Msg) bool { return reply.Authoritative })
		return o.value, o.err()
	})
}

// target is one address of a nameserver.
type target struct {
	server string
	addr   netip.AddrPort
}

func (t target) family() fleet.Family { return FamilyOf(t.addr.Addr()) }

// targets lists the servers' addresses in their order, over the family that last worked first.
// The other family's first address comes third, in case the family is what has failed.
func (c *Client) targets(servers []Server) []target {
	var first, second []target
	preferIPv6 := c.preferIPv6.Load()
	for _, server := range servers {
		for _, addr := range server.Addrs {
			if addr.Addr().Is6() == preferIPv6 {
				first = append(first, target{server.Name, addr})
			} else {
				second = append(second, target{server.Name, addr})
			}
		}
	}
	early := min(len(second), 1)
	return append(slices.Insert(first, min(len(first), 2), second[:early]...), second[early:]...)
}

// askAny returns the first sound reply from any of the targets. Try i went to targets[i%len(targets)].
func (c *Client) askAny(ctx context.Context, patience time.Duration, targets []target, q query, sound func(*dns.Msg) bool) outcome[*dns.Msg] {
	return race(ctx, patience, withRetries(len(targets)), func(ctx context.Context, i int) (*dns.Msg, error) {
		reply, err := c.exchange(ctx, targets[i%len(targets)].addr, q)
		if err == nil && !sound(reply) {
			return nil, lame
		}
		return reply, err
	})
}
