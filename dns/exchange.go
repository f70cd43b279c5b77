package dns

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/miekg/dns"

	"ajar/internal/neterr"
)

const (
	port = 53
	// ednsSize is the largest datagram that is not fragmented on any common path.
	ednsSize = 1232
)

// query is one question as it is sent.
type query struct {
	name  string
	qtype uint16
	// recurse is for resolvers, and unchecked tells them not to validate (the CD bit; see uncheckedQuery).
	recurse, unchecked bool
	// signed asks for DNSSEC records too (the DO bit).
	signed bool
	// control marks a question of the prober's own, about its sight.
	control bool
	// chosen marks one for a server that a fleet leads to, which is no resolver of the prober's.
	chosen bool
	// repeat marks every try but a race's first.
	repeat bool
	// noEDNS is for a stream, and for a server from before EDNS.
	noEDNS bool
}

// forTry returns the query as the try of that index sends it.
func (q query) forTry(index int) query {
	q.repeat = index > 0
	return q
}

func (q query) message() *dns.Msg {
	m := new(dns.Msg).SetQuestion(q.name+".", q.qtype)
	m.RecursionDesired = q.recurse
	m.CheckingDisabled = q.unchecked
	if !q.noEDNS {
		m.SetEdns0(ednsSize, q.signed)
	}
	return m
}

// replyFilter reports whether a reply counts as the server's answer.
type replyFilter func(*dns.Msg) bool

// exchange is hear for a reply that is NOERROR or NXDOMAIN, and is accepted.
func (c *Client) exchange(
	ctx context.Context, to netip.AddrPort, q query, accept replyFilter, done doneFunc[*dns.Msg],
) (stop func()) {
	return c.hear(ctx, to, q, func(reply *dns.Msg, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		done(catchPanic(ctx, func() (*dns.Msg, error) { return accepted(reply, accept) }))
	})
}

func accepted(reply *dns.Msg, accept replyFilter) (*dns.Msg, error) {
	if err := rcodeError(reply); err != nil {
		return nil, err
	}
	if !accept(reply) {
		return nil, errLame
	}
	return reply, nil
}

// hear asks one address, and gives done whatever it replies. The caller must call stop, and end ctx.
func (c *Client) hear(ctx context.Context, to netip.AddrPort, q query, done doneFunc[*dns.Msg]) (stop func()) {
	return c.sendUDP(ctx, to, q, func(reply *dns.Msg, err error) {
		if err == nil && (predatesEDNS(reply) || reply.Truncated) {
			go func() { done(catchPanic(ctx, func() (*dns.Msg, error) { return c.followUp(ctx, to, q, reply) })) }()
			return
		}
		done(reply, err)
	})
}

// predatesEDNS reports whether a reply is one that such a server gives (RFC 6891 §7, RFC 2671 §5.3).
func predatesEDNS(reply *dns.Msg) bool {
	return reply.Rcode == dns.RcodeFormatError || reply.Rcode == dns.RcodeNotImplemented
}

// followUp asks again in the way that a reply calls for: without EDNS, over TCP, or both.
func (c *Client) followUp(ctx context.Context, to netip.AddrPort, q query, reply *dns.Msg) (_ *dns.Msg, err error) {
	if predatesEDNS(reply) {
		q.noEDNS = true
		reply, err = await(ctx, func(done doneFunc[*dns.Msg]) func() { return c.sendUDP(ctx, to, q, done) })
	}
	if err == nil && reply.Truncated {
		reply, err = c.askOverTCP(ctx, to, q)
		if err != nil && failureOf(err) != errFirewalled {
			err = max(errTruncated, failureOf(err))
		}
	}
	return reply, err
}

// await sends one question, and waits for its reply until ctx ends.
func await(ctx context.Context, send func(doneFunc[*dns.Msg]) (stop func())) (*dns.Msg, error) {
	result := make(chan tryResult[*dns.Msg], 1)
	stop := send(func(reply *dns.Msg, err error) { result <- tryResult[*dns.Msg]{value: reply, err: err} })
	defer stop()
	select {
	case r := <-result:
		return r.value, r.err
	case <-ctx.Done():
		return nil, errNoAnswer
	}
}

func rcodeError(reply *dns.Msg) error {
	switch reply.Rcode {
	case dns.RcodeSuccess, dns.RcodeNameError:
		return nil
	case dns.RcodeServerFailure:
		return errServFail
	}
	return errLame
}

// dial opens a new socket. Its error is a failure.
func (c *Client) dial(ctx context.Context, network string, to netip.AddrPort, why purpose) (net.Conn, error) {
	conn, err := c.dialer(why)(ctx, network, to)
	switch {
	// Over UDP nothing has been sent yet, so even over IPv6 the refusal is this machine's.
	case errors.Is(err, os.ErrPermission):
		return nil, errFirewalled
	case err != nil:
		return nil, cmp.Or(failures[neterr.OfDial(err, to.Addr())], errUnreachable)
	}
	return conn, nil
}

func (c *Client) askOverTCP(ctx context.Context, to netip.AddrPort, q query) (*dns.Msg, error) {
	conn, err := c.dial(ctx, "tcp", to, q.purpose())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	reply, err := q.askOver(conn)
	if err != nil && ctx.Err() != nil {
		return nil, errNoAnswer
	}
	return reply, err
}

func (q query) askOver(stream net.Conn) (*dns.Msg, error) {
	framed := &dns.Conn{Conn: stream}
	message := q.message()
	if err := framed.WriteMsg(message); err != nil {
		return nil, err
	}
	reply, err := framed.ReadMsg()
	if err == nil && !q.isAnsweredBy(reply, message.Id) {
		return nil, errMalformed
	}
	return reply, err
}

// unpackReply returns neither a reply nor an error for a stray datagram.
func (q query) unpackReply(packed []byte, id uint16) (*dns.Msg, error) {
	reply := new(dns.Msg)
	err := reply.Unpack(packed)
	switch {
	case !q.isAnsweredBy(reply, id):
		return nil, nil
	case err != nil && !reply.Truncated:
		return nil, errMalformed
	}
	return reply, nil
}

func (q query) isAnsweredBy(reply *dns.Msg, id uint16) bool {
	if reply.Id != id || !reply.Response {
		return false
	}
	if len(reply.Question) == 0 {
		return reply.Truncated || reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError
	}
	got := reply.Question[0]
	return got.Qtype == q.qtype && strings.EqualFold(got.Name, q.name+".")
}
