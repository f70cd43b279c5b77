package dns

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/miekg/dns"

	"ajar/internal/neterr"
)

const (
	port = 53
	// ednsSize is the largest datagram that is not fragmented on any common path.
	ednsSize = 1232
)

// failure is why a server gave no usable reply. Of a server's failures the greatest is
// reported, so the report does not depend on which came first.
type failure uint8

const (
	// suspected is no failure yet: another server answered sooner.
	suspected failure = iota
	addressless
	unreachable
	silent
	rejected
	truncated
	garbled
	lame
	serverFailure
	exhausted
)

func (f failure) Error() string {
	return [...]string{
		suspected:     "was slow to answer",
		addressless:   "has no address",
		unreachable:   "is unreachable",
		silent:        "did not answer",
		rejected:      "refused the connection",
		truncated:     "cut its answer short and gave none over TCP",
		garbled:       "sent a malformed answer",
		lame:          "does not serve the zone",
		serverFailure: "answered SERVFAIL",
		exhausted:     "could not be asked, for lack of sockets",
	}[f]
}

func failureOf(err error) failure {
	if f, ok := errors.AsType[failure](err); ok {
		return f
	}
	switch neterr.Of(err) {
	case neterr.Timeout:
		return silent
	case neterr.Refused, neterr.HungUp:
		return rejected
	case neterr.Exhausted:
		return exhausted
	default:
		return unreachable
	}
}

// query is one question as it is sent.
type query struct {
	name string
	kind uint16
	// recurse is for resolvers, and unchecked tells them not to validate (the CD bit).
	recurse, unchecked bool
}

func (q query) message(edns bool) *dns.Msg {
	m := new(dns.Msg).SetQuestion(q.name+".", q.kind)
	m.RecursionDesired, m.CheckingDisabled = q.recurse, q.unchecked
	if edns {
		m.SetEdns0(ednsSize, false)
	}
	return m
}

// exchange asks one address, and returns a reply that is NOERROR or NXDOMAIN.
func (c *Client) exchange(ctx context.Context, to netip.AddrPort, q query) (*dns.Msg, error) {
	message := q.message(true)
	reply, err := c.send(ctx, "udp", to, message)
	if err == nil && reply.Rcode == dns.RcodeFormatError { // a server from before EDNS, RFC 6891 §7
		message = q.message(false)
		reply, err = c.send(ctx, "udp", to, message)
	}
	if err == nil && reply.Truncated {
		if reply, err = c.send(ctx, "tcp", to, message); err != nil {
			err = max(truncated, failureOf(err))
		}
	}
	switch {
	case err != nil:
		return nil, err
	case reply.Rcode == dns.RcodeSuccess, reply.Rcode == dns.RcodeNameError:
		return reply, nil
	case reply.Rcode == dns.RcodeServerFailure:
		return nil, serverFailure
	}
	return nil, lame
}

func (c *Client) send(ctx context.Context, network string, to netip.AddrPort, message *dns.Msg) (*dns.Msg, error) {
	conn, err := c.config.Dial(ctx, network, to)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	framed := &dns.Conn{Conn: conn}
	var reply *dns.Msg
	if err = framed.WriteMsg(message); err == nil && network == "udp" {
		reply, err = receive(conn, message)
	} else if err == nil {
		if reply, err = framed.ReadMsg(); err == nil && !answers(reply, message) {
			err = garbled
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, silent
	}
	return reply, err
}

// datagrams are larger than ednsSize, which some servers ignore.
var datagrams = sync.Pool{New: func() any { return new([dns.DefaultMsgSize]byte) }}

// receive waits for the reply to a message, and passes over stray datagrams.
func receive(conn net.Conn, message *dns.Msg) (*dns.Msg, error) {
	buffer := datagrams.Get().(*[dns.DefaultMsgSize]byte)
	defer datagrams.Put(buffer)
	for {
		n, err := conn.Read(buffer[:])
		if err != nil {
			return nil, err
		}
		reply := new(dns.Msg)
		err = reply.Unpack(buffer[:n])
		switch {
		case !answers(reply, message):
		case err != nil && !reply.Truncated:
			return nil, garbled
		default:
			return reply, nil
		}
	}
}

func answers(reply, message *dns.Msg) bool {
	if reply.Id != message.Id || !reply.Response {
		return false
	}
	if len(reply.Question) == 0 {
		return reply.Truncated || reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError
	}
	got, asked := reply.Question[0], message.Question[0]
	return got.Qtype == asked.Qtype && strings.EqualFold(got.Name, asked.Name)
}
