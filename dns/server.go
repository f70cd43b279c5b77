package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/miekg/dns"

	"ajar/fleet"
	"ajar/internal/rule"
)

// Reply is what one chosen server said.
type Reply struct {
	*Answer
	// Lookup has no Rcode if the reply could not be read.
	Lookup rule.Lookup
}

// unheard has the network's error for each failure in which nothing came from the server.
var unheard = map[failure]error{
	errNoAnswer:    os.ErrDeadlineExceeded,
	errRefused:     syscall.ECONNREFUSED,
	errUnreachable: syscall.EHOSTUNREACH,
	errFirewalled:  syscall.EPERM,
}

// AskServer asks one server for a name's records, as dig would: it may be a resolver or authoritative.
// The error is the network's, and means that nothing came from the server.
func (s *Session) AskServer(
	ctx context.Context, timeout time.Duration, server netip.AddrPort, name, record string,
) (Reply, error) {
	q := query{name: strings.TrimSuffix(name, "."), qtype: dns.StringToType[record], recurse: true, chosen: true}
	o := stagger(ctx, timeout, triesFor(1), func(ctx context.Context, i int, done doneFunc[*dns.Msg]) func() {
		return s.client.hear(ctx, server, q.forTry(i), done)
	})
	switch f := failureOf(o.err()); {
	case f == noFailure:
		return readReply(o.value, q, server), nil
	case f.blindness() != "":
		return Reply{Answer: cutShort(f)}, nil
	case unheard[f] != nil:
		return Reply{}, unheard[f]
	default:
		return Reply{Answer: failedQuestion(name, server, f)}, nil
	}
}

// AskOver is AskServer on a stream that is open, with or without TLS.
func AskOver(stream net.Conn, server netip.AddrPort, name, record string) (Reply, error) {
	q := query{name: strings.TrimSuffix(name, "."), qtype: dns.StringToType[record], recurse: true, noEDNS: true}
	reply, err := q.askOver(stream)
	if err != nil {
		return Reply{}, err
	}
	return readReply(reply, q, server), nil
}

func failedQuestion(name string, server netip.AddrPort, f failure) *Answer {
	if f == errLame {
		return &Answer{Problem: fmt.Sprintf("%s refused the question about %s", server, name)}
	}
	return &Answer{Problem: fmt.Sprintf("asked about %s, %s %v", name, server, f)}
}

func readReply(reply *dns.Msg, q query, server netip.AddrPort) Reply {
	lookup := rule.Lookup{
		Rcode:         dns.RcodeToString[reply.Rcode],
		Authoritative: reply.Authoritative,
		Answer:        zoneLines(reply.Answer),
		Authority:     zoneLines(reply.Ns),
		Additional:    zoneLines(reply.Extra),
	}
	for _, rr := range reply.Answer {
		value := strings.TrimPrefix(rr.String(), rr.Header().String())
		if rr.Header().Rrtype == dns.TypeTXT {
			value = valueOf(rr)
		}
		lookup.Values = append(lookup.Values, value)
	}
	return Reply{Answer: serverAnswer(reply, q, server), Lookup: lookup}
}

// zoneLines leaves out the record that only carries EDNS.
func zoneLines(records []dns.RR) (lines []string) {
	for _, rr := range records {
		if rr.Header().Rrtype != dns.TypeOPT {
			lines = append(lines, rr.String())
		}
	}
	return lines
}

func serverAnswer(reply *dns.Msg, q query, server netip.AddrPort) *Answer {
	a, end := followAliases(reply, "", q.name, q.qtype)
	name := cmp.Or(q.name, "the root")
	switch {
	case rcodeError(reply) != nil:
		return failedQuestion(name, server, failureOf(rcodeError(reply)))
	case q.qtype == dns.TypeANY && len(reply.Answer) > 0:
		return &Answer{Values: valuesOf(reply.Answer)}
	case a.Found():
		return &Answer{Values: valuesOf(a.records)}
	case end == "" && q.name != "":
		return aliasLoop(name)
	case reply.Rcode != dns.RcodeSuccess, reply.RecursionAvailable, len(ofType[*dns.SOA](reply.Ns)) > 0:
	// A server that does not recurse has done its part with an alias that leads out of its zones.
	case end != q.name:
		return &Answer{Values: []string{end}}
	case !reply.Authoritative:
		return &Answer{Problem: fmt.Sprintf("%s does not serve %s, and does not look it up", server, name)}
	}
	return absentAnswer(reply, cmp.Or(end, name), q.qtype, server.String())
}

// interceptionTTL keeps the root's servers from being asked in every round.
const interceptionTTL = time.Minute

// Intercepted reports whether something on this network answers in the place of the servers that are asked.
func (s *Session) Intercepted(family fleet.Family) bool {
	load := func(ctx context.Context) (bool, time.Duration, error) {
		_, err := s.askForSOA(ctx, "", family)
		return errors.Is(err, errLame) && s.knowsRoot(ctx), interceptionTTL, nil
	}
	// A network that drops the question takes long to show it. One that answers it does not.
	ctx, cancel := context.WithTimeout(s.ctx, s.headStart())
	defer cancel()
	intercepted, _ := s.client.interceptions.get(ctx, family.String(), s.headStart(), load)
	return intercepted
}

// knowsRoot tells a resolver that refuses to name the root's servers from a reply in their place.
func (s *Session) knowsRoot(ctx context.Context) bool {
	_, err := s.suffix(ctx, "")
	return err == nil
}

// ControlAddrs returns a few addresses of the nameservers of the root, and of a name's TLD.
func (s *Session) ControlAddrs(ctx context.Context, name string, family fleet.Family) []netip.Addr {
	const perZone = 3
	var addrs []netip.Addr
	for _, zoneName := range controlZones(name) {
		zone, _ := s.suffix(ctx, zoneName) // one that is not found has no servers
		targets := s.client.targetsOver(zone.Servers, family)
		for _, t := range targets[:min(len(targets), perZone)] {
			addrs = append(addrs, t.addr.Addr())
		}
	}
	return addrs
}
