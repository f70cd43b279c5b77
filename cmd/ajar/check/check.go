// Package check is `ajar check`. It probes fleets once from this machine, and prints the result for a person.
package check

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"ajar/fleet"
	"ajar/prober"
)

// maxConcurrent bounds the fleets in flight. A long-running prober spreads them over the interval;
// started all together, thousands would time each other out.
const maxConcurrent = 200

// Probed leaves out the timers, which only an aggregator can judge.
func Probed(fleets []*fleet.Fleet) ([]*fleet.Fleet, error) {
	fleets = slices.DeleteFunc(slices.Clone(fleets), func(f *fleet.Fleet) bool { return f.Timer != nil })
	if len(fleets) == 0 {
		return nil, errors.New("the file has nothing to probe; timers and pages need `ajar serve`")
	}
	return fleets, nil
}

// Run gives each fleet one round, but for a paused one, whose verdict is empty.
func Run(ctx context.Context, p *prober.Prober, fleets []*fleet.Fleet, progress *Progress) []prober.Check {
	checks := make([]prober.Check, len(fleets))
	var group errgroup.Group
	group.SetLimit(maxConcurrent)
	for i, f := range fleets {
		if f.Paused {
			checks[i] = prober.Check{Fleet: f, Verdict: &fleet.Verdict{}}
			continue
		}
		group.Go(func() error {
			checks[i] = p.Check(ctx, prober.Job{Key: f.Name, Fleet: f, Unguarded: true, Progress: progress.Track()})
			return nil
		})
	}
	_ = group.Wait() // a failing door is a result, not an error
	return checks
}

// The exit codes, which are those of a Nagios plug-in.
const (
	ExitUp = iota
	ExitWarning
	ExitDown
	ExitUnknown
)

// ExitCode is that of the worst result: down, then unknown, then degraded or a warning.
// A paused fleet has no say, and with no other nothing is known.
func ExitCode(checks []prober.Check, now fleet.Instant) int {
	checks = fleet.Without(checks, func(c prober.Check) bool { return c.Fleet.Paused })
	if len(checks) == 0 {
		return ExitUnknown
	}
	code := ExitUp
	for _, c := range checks {
		switch {
		case c.Verdict.State == fleet.Down:
			return ExitDown
		case c.Verdict.State == fleet.Unknown:
			code = ExitUnknown
		case c.Verdict.State == fleet.Degraded || len(c.Verdict.WarningsAt(c.Fleet.CertWarning, now)) > 0:
			code = max(code, ExitWarning)
		}
	}
	return code
}
