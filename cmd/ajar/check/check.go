// Package check is `ajar check`. It probes fleets once from this machine, and prints the result for a person.
package check

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"ajar/fleet"
	"ajar/prober"
	"ajar/store"
	"ajar/web/statusjson"
)

// maxConcurrent bounds the fleets in flight. A long-running prober spreads them over the interval;
// started all together, thousands would time each other out.
const maxConcurrent = 200

// Probed leaves out the timers, which only an aggregator can judge.
func Probed(fleets []*fleet.Fleet) ([]*fleet.Fleet, error) {
	fleets = slices.DeleteFunc(slices.Clone(fleets), func(f *fleet.Fleet) bool { return f.Timer != nil })
	if len(fleets) == 0 {
		return nil, errors.New("the file has only timers, which check in to `ajar serve`; there is nothing to probe")
	}
	return fleets, nil
}

// Run gives each fleet one round.
func Run(ctx context.Context, p *prober.Prober, fleets []*fleet.Fleet, progress *Progress) []statusjson.Check {
	checks := make([]statusjson.Check, len(fleets))
	var group errgroup.Group
	group.SetLimit(maxConcurrent)
	for i, f := range fleets {
		group.Go(func() error {
			round, cancel := context.WithTimeout(ctx, f.Interval)
			defer cancel()
			job := prober.Job{Key: f.Name, Fleet: f, Unguarded: true, Progress: progress.Track()}
			findings, timings := p.Probe(round, job)
			checks[i] = judge(f, findings, timings)
			return nil
		})
	}
	_ = group.Wait() // a failing door is a result, not an error
	return checks
}

func judge(f *fleet.Fleet, findings *fleet.Findings, timings []fleet.Timing) statusjson.Check {
	c := statusjson.Check{Fleet: f, Timings: make(map[fleet.Door]fleet.Timing, len(timings))}
	c.Verdict = fleet.Judge(f, []fleet.Report{{Region: store.LocalRegion, Findings: findings}})
	for i, timing := range timings {
		c.Timings[findings.Doors[i].Door] = timing
	}
	return c
}

// The exit codes, which are those of a Nagios plug-in.
const (
	ExitUp = iota
	ExitWarning
	ExitDown
	ExitUnknown
)

// ExitCode is that of the worst result: down, then unknown, then degraded or a warning.
func ExitCode(checks []statusjson.Check, now fleet.Instant) int {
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
