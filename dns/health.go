package dns

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/internal/task"
)

// posting is a nameserver in its work for one zone. It may be lame for that zone alone.
type posting struct{ zone, server string }

// audit is the examination of one nameserver of a provider that has answered. It runs beside
// the round and may outlast it, so a dead server costs no time-out, and its warning stands
// whoever's turn it is.
type audit struct {
	posting
	provider string
	started  time.Time
	done     chan struct{}
}

// inTurn orders a provider's servers: the sound ones in rotation, then the ailing.
func (s *Session) inTurn(p *provider) []Server {
	servers := p.located()
	var sound, ailing []Server
	for i := range servers {
		server := servers[(i+s.round.Turn)%len(servers)]
		if s.client.ailing.Contains(posting{p.zone, server.Name}) {
			ailing = append(ailing, server)
		} else {
			sound = append(sound, server)
		}
	}
	return append(sound, ailing...)
}

// noteAnswer records that one of the targets answered, and examines the servers that are in doubt.
func (s *Session) noteAnswer(p *provider, q query, targets []target, winner int) {
	won := targets[winner]
	if winner > 0 {
		s.client.preferIPv6.Store(won.family() == fleet.IPv6)
	}
	for _, passed := range targets[:winner] {
		if passed.server != won.server {
			s.client.ailing.ContainsOrAdd(posting{p.zone, passed.server}, suspected)
		}
	}
	s.mu.Lock()
	s.heard[path{p.zone, won.family()}] = true
	s.mu.Unlock()
	p.audited.Do(func() {
		for _, server := range p.located() {
			if s.round.AskAll || len(server.Addrs) == 0 || s.client.ailing.Contains(posting{p.zone, server.Name}) {
				s.startAudit(p, server, q)
			}
		}
	})
}

func (s *Session) startAudit(p *provider, server Server, q query) {
	a := &audit{posting: posting{p.zone, server.Name}, provider: p.name, started: time.Now(), done: make(chan struct{})}
	s.mu.Lock()
	s.audits = append(s.audits, a)
	s.mu.Unlock()
	task.Go(s.ctx, func() {
		defer close(a.done)
		switch failed := s.examine(p, server, q); {
		case failed.ownTrouble() != "":
		case failed == suspected, failed == barred:
			s.client.ailing.Remove(a.posting)
		default:
			s.client.ailing.Add(a.posting, failed)
		}
	})
}

// examine asks one server alone. It returns suspected if there is nothing to hold against it.
func (s *Session) examine(p *provider, server Server, q query) failure {
	ctx := context.WithoutCancel(s.ctx)
	if len(server.Addrs) == 0 {
		var err error
		server, err = s.findServer(ctx, server.Name)
		if failureOf(err).ownTrouble() != "" {
			return failureOf(err)
		}
	}
	if s.blindTo(p.zone, []Server{server}) != "" {
		return suspected
	}
	if err := s.client.askAny(ctx, s.round.Patience, s.client.targets([]Server{server}), q, serving(p.zone, q.name)).err(); err != nil {
		return failureOf(err)
	}
	return suspected
}

// Warnings lists the dead and lame nameservers of the providers that answered. Call it last.
func (s *Session) Warnings() []fleet.Warning {
	s.mu.Lock()
	audits := slices.Clone(s.audits)
	s.mu.Unlock()
	var warnings []fleet.Warning
	for _, a := range audits {
		// A server that is back is cleared at once; only `check` waits for one that is not.
		var enough <-chan time.Time
		if !s.round.AskAll {
			enough = time.After(time.Until(a.started.Add(headStart(s.round.Patience))))
		}
		select {
		case <-a.done:
		case <-enough:
		case <-s.ctx.Done():
		}
		if failed, _ := s.client.ailing.Get(a.posting); failed != suspected {
			detail := fmt.Sprintf("Nameserver %s of %s, asked about %s, %s.", a.server, a.provider, a.zone, failed.Error())
			warnings = append(warnings, fleet.Warning{Kind: fleet.WarnNameserver, Detail: detail})
		}
	}
	return warnings
}
