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

// serverFinder returns a nameserver with its addresses.
type serverFinder func(ctx context.Context, name string) (Server, error)

// locate fills in the addresses of servers that came without glue. Once one server can be
// asked, it waits only briefly for the others.
func (s *Session) locate(ctx context.Context, servers []Server, find serverFinder) []Server {
	servers = slices.Clone(servers)
	found := make(chan func(), len(servers))
	pending := 0
	for i, server := range servers {
		if len(server.Addrs) == 0 {
			pending++
			go func() {
				located, err := catchPanic(ctx, func() (Server, error) { return find(ctx, server.Name) })
				located.Name = server.Name
				located.lookupFailure = ownFailure(err)
				found <- func() { servers[i] = located }
			}()
		}
	}
	var expired <-chan time.Time
	for range pending {
		if expired == nil && len(s.client.targets(servers)) > 0 {
			expired = time.After(s.headStart())
		}
		select {
		case fill := <-found:
			fill()
		case <-expired:
			return servers
		}
	}
	return servers
}

func worstLookupFailure(servers []Server) (worst failure) {
	for _, server := range servers {
		worst = max(worst, server.lookupFailure)
	}
	return worst
}

func (s *Session) resolveServer(ctx context.Context, name string) (Server, error) {
	return lookUpServer(ctx, name, func(q query) (*dns.Msg, error) { return s.recurse(ctx, q) })
}

func lookUpServer(ctx context.Context, name string, ask func(query) (*dns.Msg, error)) (Server, error) {
	answers := task.Map(ctx, Families, func(family fleet.Family) *Answer {
		reply, err := ask(query{name: name, qtype: addressType(family)})
		if err != nil {
			return &Answer{failure: ownFailure(err)}
		}
		a, _ := followAliases(reply, "", name, addressType(family))
		a.Absent = !a.Found()
		return a
	})
	server := Server{Name: name, Addrs: serverAddrs(answers[0].Addrs, answers[1].Addrs)}
	server.partial = !all(answers, func(a *Answer) bool { return a.Found() || a.Absent })
	failed := max(errNoAddress, answers[0].failure, answers[1].failure)
	if failed > errNoAddress || len(server.Addrs) == 0 {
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
	load := func(ctx context.Context) ([]netip.AddrPort, time.Duration, error) { return s.loadServer(ctx, name) }
	addrs, err := s.client.nameservers.get(ctx, name, 0, load)
	return Server{Name: name, Addrs: addrs}, err
}

func (s *Session) loadServer(ctx context.Context, name string) ([]netip.AddrPort, time.Duration, error) {
	finders := []serverFinder{s.resolveServer, s.serverFromDelegation}
	o := race(ctx, s.round.Timeout, len(finders), func(ctx context.Context, i int) (Server, error) {
		return finders[i](ctx, name)
	})
	addrs := o.value.Addrs
	if o.value.partial {
		// One family's question failed, so what was known of that family stands.
		for _, known := range s.client.nameservers.last(name) {
			if known.Addr().Is4() != addrs[0].Addr().Is4() {
				addrs = append(addrs, known)
			}
		}
		slices.SortFunc(addrs, netip.AddrPort.Compare)
	}
	return addrs, addressTTL(o.value), o.err()
}

// serverFromDelegation takes the glue of a nameserver's own domain, or asks the servers that have some.
func (s *Session) serverFromDelegation(ctx context.Context, name string) (Server, error) {
	domain := registrableDomain(name)
	if domain == "" {
		return Server{}, errNoAddress
	}
	zone, err := s.domain(ctx, domain)
	if err != nil {
		return Server{}, max(errNoAddress, ownFailure(err))
	}
	for _, server := range zone.Servers {
		if server.Name == name && len(server.Addrs) > 0 {
			return server, nil
		}
	}
	return lookUpServer(ctx, name, func(q query) (*dns.Msg, error) {
		return s.ask(ctx, zone.Servers, q, func(reply *dns.Msg) bool { return reply.Authoritative })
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
			t := target{server: server.Name, addr: addr}
			if addr.Addr().Is6() == preferIPv6 {
				first = append(first, t)
			} else {
				second = append(second, t)
			}
		}
	}
	early := min(len(second), 1)
	return append(slices.Insert(first, min(len(first), 2), second[:early]...), second[early:]...)
}

func (c *Client) targetsOver(servers []Server, family fleet.Family) []target {
	return slices.DeleteFunc(c.targets(servers), func(t target) bool { return t.family() != family })
}

// ask returns the first reply that is accepted from any of the servers, within the round's timeout.
func (s *Session) ask(ctx context.Context, servers []Server, q query, accept replyFilter) (*dns.Msg, error) {
	o := s.client.askAny(ctx, s.round.Timeout, s.client.targets(servers), q, accept)
	return o.value, o.err()
}

// askAny is ask with a timeout of its own, and the fate of each try. Try i went to targets[i%len(targets)].
func (c *Client) askAny(
	ctx context.Context, timeout time.Duration, targets []target, q query, accept replyFilter,
) raceResult[*dns.Msg] {
	return stagger(ctx, timeout, triesFor(len(targets)), c.inTurn(targets, q, accept))
}

// inTurn returns tries that go round the targets.
func (c *Client) inTurn(targets []target, q query, accept replyFilter) startFunc[*dns.Msg] {
	return func(ctx context.Context, i int, done doneFunc[*dns.Msg]) func() {
		return c.exchange(ctx, targets[i%len(targets)].addr, q.forTry(i), accept, done)
	}
}
