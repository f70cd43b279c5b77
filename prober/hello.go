package prober

import (
	"ajar/internal/task"
)

// hello is what a TLS handshake offers.
type hello uint8

const (
	// currentHello is a current client's: a post-quantum key share and, on the web, HTTP/2.
	currentHello hello = iota
	classicalHello
	http1Hello
)

// explanations say what it means that an older hello got in where the current one did not.
var explanations = map[hello]string{
	classicalHello: "a current TLS hello, with a post-quantum key share, fails; an older one works",
	http1Hello:     "HTTP/2 fails; HTTP/1.1 works",
}

// retryAndExplain makes the second attempt. If an older hello might have got in, that is tried
// beside it, since the round has no time for three attempts in a row.
func (r *round) retryAndExplain(first *outcome, test testFunc) *outcome {
	if r.job.OnAnswers != nil {
		test = withTranscript(test)
	}
	older := first.problem.olderHello
	if older == currentHello {
		second := r.attempt(first.endpointAddr, currentHello, test)
		second.mended = first.problem
		return second
	}
	hellos := [...]hello{currentHello, older}
	var outcomes [len(hellos)]*outcome
	task.Each(r.ctx, len(hellos), func(i int) { outcomes[i] = r.attempt(first.endpointAddr, hellos[i], test) })
	current := outcomes[0]
	// A client that falls back by itself has made one attempt, so the fallback mends nothing.
	current.mended = first.problem
	fallback := outcomes[1]
	switch {
	case current.problem == nil, fallback.problem != nil:
	case protocolOf(first.endpoint).triesOlderHello:
		return fallback
	case current.problem.blindness == "":
		current.problem.detail = explanations[older] + ": " + current.problem.detail
	default:
		first.problem.detail = explanations[older] + ": " + first.problem.detail
	}
	// A certificate expires whether or not the current hello gets as far as seeing it.
	current.fillCertificate(fallback)
	return current
}
