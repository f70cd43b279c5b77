package prober

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"ajar/certwatch"
	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/guard"
)

// protocols holds the test for each kind of door. It returns nil if the door is open.
var protocols = map[fleet.Protocol]func(*attempt) *problem{
	fleet.HTTP:  testHTTP,
	fleet.HTTPS: testHTTP,
	fleet.SMTP:  testSMTP,
	fleet.TCP:   testTCP,
	fleet.TLS:   testTLS,
}

// visit is one address of an endpoint.
type visit struct {
	endpoint *fleet.Endpoint
	// name is the endpoint's, or one of its mail exchangers.
	name string
	addr netip.Addr
	// system means that the address came from the system resolver.
	system bool
}

func (v visit) addrPort() netip.AddrPort { return netip.AddrPortFrom(v.addr, v.endpoint.Port) }

// outcome is what came of a visit.
type outcome struct {
	visit
	// problem is nil if the address works.
	problem     *problem
	timing      fleet.Timing
	certificate *fleet.Certificate
	// chain is the certificate's, if it leads to a root.
	chain   *certwatch.Chain
	warning *fleet.Warning
	// answered means that a web or mail server got as far as a response or a greeting.
	answered bool
}

// problem is why an attempt failed.
type problem struct {
	stage  fleet.Stage
	detail string
	// blindness is set when the trouble is plainly the prober's own.
	blindness fleet.Blindness
	timedOut  bool
	// unproven is the family whose control has yet to pass for the failure to count.
	unproven fleet.Family
	// dialled is set for a failure to connect, and refused marks one that was not silence.
	dialled mailPath
	refused bool
	// older is the hello that might get in where the attempt's did not.
	older hello
	// retryAfter is how long a server that turned the prober away asked to be left alone.
	retryAfter time.Duration
	// repeated marks such a refusal from an earlier round, which stands in for a request.
	repeated bool
}

func closed(stage fleet.Stage, format string, args ...any) *problem {
	return &problem{stage: stage, detail: fmt.Sprintf(format, args...)}
}

// attempt is one try at one address, within the fleet's timeout.
type attempt struct {
	outcome
	round *round
	ctx   context.Context
	hello hello
	conn  net.Conn
	// meter is the last conn of a tenant's, and queued the time that its turns were awaited.
	meter  *guard.Meter
	queued time.Duration
	// unwatch stops the context from interrupting conn.
	unwatch func() bool
	lapped  time.Time
}

// test tries an address, and once more if that fails.
func (r *round) test(v visit) outcome {
	test := protocols[v.endpoint.Protocol]
	if standing := r.standingRefusal(v); standing != nil {
		test = withoutRequest(standing)
	}
	o := r.attempt(v, currentHello, test)
	if o.problem != nil && o.problem.worthRetrying() {
		o = r.retry(o, test)
	}
	r.noteRefusal(r.asking(v), o.problem)
	return o
}

// worthRetrying is false where a second try would only add to the reason for the first's failure.
func (p *problem) worthRetrying() bool {
	return p.blindness != fleet.Forbidden && p.blindness != fleet.OverLimit && !p.blindness.TurnedAway()
}

func (r *round) retry(first outcome, test func(*attempt) *problem) outcome {
	// The control comes before the retry, or a network that has just come back
	// would vouch for attempts made while it was away.
	r.vouch(first.problem, first.name)
	second := r.retryAndExplain(first, test)
	switch {
	case second.problem == nil:
		return second
	// A refusal shows that the server is there. It does not undo an error page, which a retry's 429 could hide for good.
	case second.problem.blindness.TurnedAway() && first.problem.stage != fleet.StageHTTP:
	case second.problem.blindness != "":
		second = first
	case first.problem.unproven == fleet.AnyFamily:
		r.vouch(second.problem, first.name)
	}
	if second.problem.dialled.Port == mailPort {
		r.mailControl(second.problem.dialled.Family)
	}
	second.fillCertificate(first)
	return second
}

// fillCertificate takes another attempt's, if this one saw none.
func (o *outcome) fillCertificate(other outcome) {
	if o.certificate == nil {
		o.certificate = other.certificate
		o.chain = other.chain
	}
}

func (r *round) attempt(v visit, h hello, test func(*attempt) *problem) outcome {
	timeout := r.job.Fleet.Timeout
	due := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(r.ctx, due)
	defer cancel()
	a := &attempt{outcome: outcome{visit: v}, round: r, ctx: ctx, hello: h, lapped: time.Now()}
	defer a.hangUp()
	a.problem = test(a)
	if a.problem != nil && a.problem.timedOut {
		end, _ := r.ctx.Deadline()
		cutShort := end.Before(due) || errors.Is(ctx.Err(), context.Canceled)
		// A process too busy to notice its own time-out may have missed the answer too.
		starved := time.Since(due) > max(timeout/2, time.Second)
		switch {
		case a.queued+a.waited() > timeout/4:
			a.problem = &problem{blindness: fleet.OverLimit}
		case cutShort, starved:
			a.problem = &problem{blindness: fleet.Overloaded}
		}
	}
	return a.outcome
}

// lap adds the time since the last lap to a stage.
func (a *attempt) lap(stage *time.Duration) {
	now := time.Now()
	waited := a.waited()
	a.queued += waited
	*stage += max(now.Sub(a.lapped)-waited, 0)
	a.lapped = now
}

func (a *attempt) waited() time.Duration {
	if a.meter == nil {
		return 0
	}
	return a.meter.Waited()
}

func (a *attempt) hangUp() {
	if a.conn != nil {
		a.unwatch()
		_ = a.conn.Close()
		a.conn = nil
	}
}

func (a *attempt) family() fleet.Family { return dns.FamilyOf(a.addr) }
