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
	"ajar/internal/rule"
)

// endpointAddr is one address of an endpoint.
type endpointAddr struct {
	endpoint *fleet.Endpoint
	// name is the one that the server is asked for: the endpoint's, or one of its mail exchangers.
	name string
	addr netip.Addr
	// system means that the address came from the system resolver.
	system bool
	// token is among the endpoint's headers, if it takes one. Without one to give, noToken says why.
	token   *accessToken
	noToken *problem
}

func (at endpointAddr) addrPort() netip.AddrPort {
	return netip.AddrPortFrom(at.addr, at.endpoint.DialPort())
}

func (at endpointAddr) family() fleet.Family { return dns.FamilyOf(at.addr) }

// outcome is what came of testing an address. Tests return it by reference, which halves the stack of one that waits.
type outcome struct {
	endpointAddr
	// problem is nil if the address works.
	problem *problem
	// mended is why the first attempt failed, if this is the retry.
	mended      *problem
	timing      fleet.Timing
	certificate *fleet.Certificate
	// chain is the certificate's, if it leads to a root.
	chain   *certwatch.Chain
	warning *fleet.Warning
	// answered means that a web or mail server got as far as a response or a greeting.
	answered bool
	// value is what the target's agree read, or empty.
	value string
	// transcript is nil unless the round is recorded, or this is a retry whose answer may be wanted.
	transcript *Transcript
}

// problem is why an attempt failed.
type problem struct {
	stage  fleet.Stage
	detail string
	// blindness is set when the trouble is plainly the prober's own.
	blindness fleet.Blindness
	timedOut  bool
	// status is that of the HTTP answer which was found wanting, or its like in another protocol.
	status int
	// needsControl is the family whose control has yet to pass for the failure to count.
	needsControl fleet.Family
	// path is set for a failure to connect, and refused marks one that the peer answered with a refusal.
	path    netPath
	refused bool
	// silence is set in place of path where a datagram got no answer, and remembered
	// if that counts only because its path was open in an earlier round.
	silence    *silence
	remembered bool
	// olderHello is the hello that might get in where the attempt's did not.
	olderHello hello
	// retryAfter is how long a server that turned the prober away asked to be left alone.
	retryAfter time.Duration
	// elapsed is set by a failing rule about the time that the answer took.
	elapsed time.Duration
	// replayed marks such a refusal from an earlier round, which stands in for a request.
	replayed bool
}

// closed is the problem of a door that fails at a stage.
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
	lastLap time.Time
	// lastHandshake is that of the last request, or nil.
	lastHandshake *handshake
	// visit is nil unless the target has steps.
	visit *visit
	// received and lookup are the answer of a server that does not speak HTTP, for the rules.
	received []byte
	lookup   rule.Lookup
	// isTokenServer marks the attempt that fetches a token for the doors.
	isTokenServer bool
}

// test tries an address, with an access token if its target takes one.
func (r *round) test(at endpointAddr) *outcome {
	if at.endpoint.Target.OAuth2 != nil {
		return r.testWithToken(at)
	}
	return r.testAddress(at)
}

// testFor returns an address's test, which stops short of the request if the prober is in no state to make it.
func (r *round) testFor(at endpointAddr) testFunc {
	p := protocolOf(at.endpoint)
	if at.noToken != nil {
		return withoutRequest(p.connect, at.noToken)
	}
	if refusal := r.activeRefusal(at); refusal != nil && p.connect != nil {
		return withoutRequest(p.connect, refusal)
	}
	if p.appliesRules {
		return p.test
	}
	return withRules(p.test)
}

// testAddress tries an address, and once more if that fails.
func (r *round) testAddress(at endpointAddr) *outcome {
	test := r.testFor(at)
	o := r.attempt(at, currentHello, test)
	if o.problem != nil && o.problem.worthRetrying() {
		o = r.retry(o, test)
	}
	if o.problem != nil && o.problem.elapsed > 0 && r.job.OnLate != nil {
		r.job.OnLate(o.problem.elapsed)
	}
	r.noteRefusal(r.refusalKey(at), o.problem)
	return o
}

// worthRetrying is false where a second try would only add to the reason for the first's failure.
func (p *problem) worthRetrying() bool {
	return p.blindness != fleet.Forbidden && p.blindness != fleet.OverLimit && !p.blindness.TurnedAway()
}

// retry makes the second attempt, and returns the outcome that counts.
func (r *round) retry(first *outcome, test testFunc) *outcome {
	// The control comes before the retry, or a network that has just come back
	// would vouch for attempts made while it was away.
	r.runControl(first.problem, first.name)
	second := r.retryAndExplain(first, test)
	switch {
	case second.problem == nil:
		return second
	// A refusal shows that the server is there. It does not undo an error page,
	// which a retry's 429 could hide for good.
	case second.problem.blindness.TurnedAway() && first.problem.stage != fleet.StageHTTP:
	case second.problem.blindness != "":
		second = first
	case first.problem.needsControl == fleet.AnyFamily:
		r.runControl(second.problem, first.name)
	}
	if second.problem.path.Port == mailPort {
		r.mailControl(second.problem.path.Family)
	}
	second.fillCertificate(first)
	return second
}

// fillCertificate takes another attempt's, if this one saw none.
func (o *outcome) fillCertificate(other *outcome) {
	if o.certificate == nil {
		o.certificate = other.certificate
		o.chain = other.chain
	}
}

// attempt runs a test once. A time-out for which the prober left too little time is its own trouble.
func (r *round) attempt(at endpointAddr, h hello, test testFunc) *outcome {
	timeout := r.job.Fleet.Timeout
	due := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(r.ctx, due)
	defer cancel()
	a := &attempt{outcome: outcome{endpointAddr: at}, round: r, ctx: ctx, hello: h, lastLap: time.Now()}
	a.transcript = r.newTranscript(at.addr)
	defer a.closeConn()
	a.problem = test(a)
	a.blameLapsedCertificate()
	a.hideToken()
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
	return new(a.outcome) // a copy, or the attempt and its connection would be kept with it
}

// lap adds the time since the last lap to a stage.
func (a *attempt) lap(stage *time.Duration) {
	now := time.Now()
	waited := a.waited()
	a.queued += waited
	*stage += max(now.Sub(a.lastLap)-waited, 0)
	a.lastLap = now
}

func (a *attempt) waited() time.Duration {
	if a.meter == nil {
		return 0
	}
	return a.meter.Waited()
}

func (a *attempt) closeConn() {
	if a.conn != nil {
		a.unwatch()
		_ = a.conn.Close()
		a.conn = nil
	}
}
