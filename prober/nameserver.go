package prober

import (
	"slices"

	"ajar/dns"
	"ajar/fleet"
	"ajar/internal/rule"
)

// testNameserver puts a dns:// target's question to its server.
func testNameserver(a *attempt) *problem {
	e := a.endpoint
	expected, err := e.Expected()
	if err != nil {
		return &problem{blindness: fleet.UnknownTargets}
	}
	ask := a.askOverUDP
	if e.Target.Transport != "" {
		ask = a.askOverStream
	}
	reply, p := ask()
	if p != nil {
		return p
	}
	a.lookup = reply.Lookup
	// Whoever writes a rule about the code may want a name to be missing, or a question refused.
	readsRcode := func(p *rule.Program) bool { return p.ReadsField(rule.DNS, rule.Rcode) }
	if reply.Problem != "" && (reply.Lookup.Rcode == "" || !a.anyRule(readsRcode)) {
		return closed(fleet.StageReply, "%s", reply.Problem)
	}
	passed := len(expected) == 0 || slices.Equal(expected, reply.Values)
	if a.transcript != nil {
		a.transcript.records(e, reply.Answer, passed, false)
	}
	if !passed {
		return closed(fleet.StageReply, "at %s, the %s records of %s %s",
			a.addrPort(), e.Record, e.Question, difference(expected, reply.Values))
	}
	return nil
}

func (a *attempt) askOverUDP() (dns.Reply, *problem) {
	e := a.endpoint
	stop := a.controlWhenSlow(udp)
	reply, err := a.round.session.AskServer(a.ctx, a.round.job.Fleet.Timeout, a.addrPort(), e.Question, e.Record)
	stop()
	a.lap(&a.timing.Reply)
	switch {
	case err != nil:
		return reply, a.unanswered(udp, fleet.StageReply, err)
	case reply.Blindness != "":
		return reply, &problem{blindness: reply.Blindness}
	case !reply.Lookup.Authoritative && a.mayBeIntercepted():
		return reply, &problem{blindness: fleet.Intercepted}
	}
	a.noteAnswer(udp)
	return reply, nil
}

func (a *attempt) askOverStream() (dns.Reply, *problem) {
	if p := a.connect(); p != nil {
		return dns.Reply{}, p
	}
	stream := a.conn
	if a.endpoint.Target.Transport == fleet.TLS {
		h, p := a.secure(a.addrPort(), a.tlsConfig(a.name))
		if p != nil {
			return dns.Reply{}, p
		}
		stream = h.conn
	}
	reply, err := dns.AskOver(stream, a.addrPort(), a.endpoint.Question, a.endpoint.Record)
	a.lap(&a.timing.Reply)
	switch {
	case err != nil:
		return reply, ioProblem(fleet.StageReply, a.addrPort(), "answer the question", err)
	case a.lastHandshake == nil && !reply.Lookup.Authoritative && a.mayBeIntercepted():
		return reply, &problem{blindness: fleet.Intercepted}
	}
	return reply, nil
}

// mayBeIntercepted is for an answer without authority, as one from an interceptor's cache would be.
func (a *attempt) mayBeIntercepted() bool {
	return !a.isLocal() && a.addrPort().Port() == dnsPort && a.round.session.Intercepted(a.family())
}
