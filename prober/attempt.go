package prober

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"ajar/dns"
	"ajar/fleet"
)

// protocols holds the test for each kind of door. It returns nil if the door is open.
var protocols = map[fleet.Protocol]func(*attempt) *problem{
	fleet.HTTP:  testHTTP,
	fleet.HTTPS: testHTTP,
	fleet.SMTP:  testSMTP,
	fleet.TCP:   testTCP,
	fleet.TLS:   testTLS,
}

const (
	maxFussy = 10_000
	// fussyFor is how soon a server is offered the light handshake again.
	fussyFor = time.Hour
)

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
	warning     *fleet.Warning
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
	// mail marks a failure to connect to port 25, submissions one to port 465, and refused one that was not silence.
	mail, submissions, refused bool
}

func closed(stage fleet.Stage, format string, args ...any) *problem {
	return &problem{stage: stage, detail: fmt.Sprintf(format, args...)}
}

// attempt is one try at one address, within the fleet's timeout.
type attempt struct {
	outcome
	round *round
	ctx   context.Context
	// thorough offers every key exchange and HTTP/2, which cost more and which few servers need.
	thorough bool
	conn     net.Conn
	// unwatch stops the context from interrupting conn.
	unwatch func() bool
	lapped  time.Time
}

// test tries an address, and once more if that fails.
func (r *round) test(v visit) outcome {
	until, _ := r.realm.fussy.Get(v.addrPort())
	fussy := time.Now().Before(until)
	first := r.attempt(v, fussy, protocols[v.endpoint.Protocol])
	if first.problem == nil || first.problem.blindness == fleet.Forbidden || first.problem.blindness == fleet.OverLimit {
		return first
	}
	// The control comes before the retry, or a network that has just come back
	// would vouch for attempts made while it was away.
	r.vouch(first.problem, v.name)
	second := r.attempt(v, true, protocols[v.endpoint.Protocol])
	switch {
	case second.problem == nil:
		if !fussy && first.timing.TLS > 0 {
			r.realm.fussy.Add(v.addrPort(), time.Now().Add(fussyFor))
		}
		return second
	case second.problem.blindness != "":
		second = first
	case first.problem.unproven == fleet.AnyFamily:
		r.vouch(second.problem, v.name)
	}
	if second.problem.mail {
		r.controlGreets()
	}
	second.certificate = cmp.Or(second.certificate, first.certificate)
	return second
}

func (r *round) attempt(v visit, thorough bool, test func(*attempt) *problem) outcome {
	timeout := r.job.Fleet.Timeout
	due := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(r.ctx, due)
	defer cancel()
	a := &attempt{outcome: outcome{visit: v}, round: r, ctx: ctx, thorough: thorough, lapped: time.Now()}
	defer a.hangUp()
	if a.problem = test(a); a.problem != nil && a.problem.timedOut {
		end, _ := r.ctx.Deadline()
		cutShort := end.Before(due) || errors.Is(ctx.Err(), context.Canceled)
		// A process too busy to notice its own time-out may have missed the answer too.
		starved := time.Since(due) > max(timeout/2, time.Second)
		if cutShort || starved {
			a.problem = &problem{blindness: fleet.Overloaded}
		}
	}
	return a.outcome
}

// lap adds the time since the last lap to a stage.
func (a *attempt) lap(stage *time.Duration) {
	now := time.Now()
	*stage += now.Sub(a.lapped)
	a.lapped = now
}

func (a *attempt) hangUp() {
	if a.conn != nil {
		a.unwatch()
		_ = a.conn.Close()
		a.conn = nil
	}
}

func (a *attempt) family() fleet.Family { return dns.FamilyOf(a.addr) }
