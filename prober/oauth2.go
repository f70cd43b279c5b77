package prober

import (
	"maps"
	"net/http"
	"strings"

	"ajar/fleet"
)

// testWithToken is test for a door that needs an access token. The token is fetched before the attempt, so it is no
// part of the door's time, and becomes one of the target's headers, so it goes wherever those may and nowhere else.
//
// A door that cannot be given a token is unknown. Clients that hold one still get in, and a verdict must not
// turn on when this prober's happened to run out.
func (r *round) testWithToken(at endpointAddr) *outcome {
	g := r.grant(at.endpoint)
	first := r.tokens.Do(g, func() tokenResult { return g.current(r, at.endpoint) })
	o := r.testAs(at, first)
	if !o.problem.refusesToken() {
		return o
	}
	// It may have been revoked. If a new one is refused too, so are the tokens of other clients.
	second := r.renewals.Do(g, func() tokenResult { return g.replace(r, at.endpoint, first.token) })
	return r.testAs(at, second)
}

func (p *problem) refusesToken() bool {
	return p != nil && (p.status == http.StatusUnauthorized || p.status == http.StatusForbidden)
}

func (r *round) testAs(at endpointAddr, result tokenResult) *outcome {
	if result.problem != nil {
		at.noToken = result.problem
		return r.testAddress(at)
	}
	at.endpoint = withHeader(at.endpoint, "Authorization", result.token.header)
	at.token = result.token
	return r.testAddress(at)
}

func withHeader(e *fleet.Endpoint, name, value string) *fleet.Endpoint {
	target := *e.Target
	target.Headers = map[string]string{name: value}
	maps.Copy(target.Headers, e.Target.Headers)
	with := *e
	with.Target = &target
	return &with
}

// hideToken keeps the token out of what is said of a server that has echoed it.
func (a *attempt) hideToken() {
	if a.token == nil {
		return
	}
	a.transcript.secret(a.token.value)
	if a.problem != nil && strings.Contains(a.problem.detail, a.token.value) {
		a.problem.detail = strings.ReplaceAll(a.problem.detail, a.token.value, fleet.Hidden)
	}
}
