// Package wait is `ajar wait`. It holds a deploy until one host is back, or until the others can do without it.
package wait

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/internal/xslices"
)

// Gate is the condition on one host that a deploy waits for.
type Gate struct {
	Host string
	// Others asks whether the rest of each fleet meets its need, in place of whether the host is open.
	Others bool
	// Expect, if it has any, are the values that the host's agree may have.
	Expect []string
	// Timeout is the longest wait.
	Timeout time.Duration
	Source  Source
	// Progress gets a line for each round, and for each change in what holds the gate.
	Progress io.Writer
}

// Source hands over a fleet's rounds that begin after the call, in order, until ctx ends.
// It returns an error only if asking again would be no use.
type Source func(ctx context.Context, f *fleet.Fleet, deliver func(Round)) error

// Round is what a source learned.
type Round struct {
	Doors []fleet.DoorResult
	// Missed says why there is no result. It breaks a run of good rounds.
	Missed string
}

// ErrHeld wraps the reason why a gate did not open. Any other error of Wait is about its input.
var ErrHeld = errors.New("the gate stays shut")

type delivery struct {
	tracker *tracker
	round   Round
}

// Wait returns once every fleet that has the host has passed for its up_after rounds in a row.
func (g Gate) Wait(ctx context.Context, fleets []*fleet.Fleet) error {
	fleets, err := g.withoutPaused(fleets)
	if err != nil {
		return err
	}
	trackers, err := g.trackers(fleets)
	if err != nil {
		return err
	}
	var sources sync.WaitGroup
	defer sources.Wait()
	// A deadline on ctx would hurry the last round, and leave its slow doors untested.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	deliveries := make(chan delivery)
	failures := make(chan error, len(trackers))
	for _, t := range trackers {
		sources.Go(func() {
			if err := g.Source(ctx, t.fleet, t.sendTo(ctx, deliveries)); err != nil {
				failures <- fmt.Errorf("fleet %s: %w", t.fleet.Name, err)
			}
		})
	}
	return g.await(ctx, trackers, deliveries, failures)
}

func (t *tracker) sendTo(ctx context.Context, deliveries chan<- delivery) func(Round) {
	return func(round Round) {
		select {
		case deliveries <- delivery{tracker: t, round: round}:
		case <-ctx.Done():
		}
	}
}

func (g Gate) await(ctx context.Context, trackers []*tracker, deliveries <-chan delivery, failures <-chan error) error {
	start := time.Now()
	timeout := time.After(g.Timeout)
	fmt.Fprintf(g.Progress, "Waiting up to %s.\n", fleet.FormatDuration(g.Timeout))
	for !passed(trackers) {
		select {
		case d := <-deliveries:
			g.printProgress(time.Since(start), d.tracker.record(d.round))
			if !slices.ContainsFunc(trackers, func(t *tracker) bool { return !t.latest.absent }) {
				return g.unknownHost(trackers[0].latest.hosts)
			}
		case err := <-failures:
			return err
		case <-timeout:
			return heldError("after "+fleet.FormatDuration(g.Timeout), trackers)
		case <-ctx.Done():
			return heldError("as the wait was interrupted", trackers)
		}
	}
	return nil
}

func (g Gate) printProgress(elapsed time.Duration, lines []string) {
	for i, line := range lines {
		stamp := ""
		if i == 0 {
			stamp = fmt.Sprintf("%d s", elapsed/time.Second)
		}
		fmt.Fprintf(g.Progress, "%6s  %s\n", stamp, printable.Line(line, maxLineBytes))
	}
}

const maxLineBytes = 500

// passed reports whether the gate opens. It needs an open door in only one fleet, so that a mail fleet
// which cannot be tested from here is skipped whole.
func passed(trackers []*tracker) bool {
	blocked := func(t *tracker) bool { return t.unblocked < t.fleet.UpAfter && !t.latest.absent }
	good := func(t *tracker) bool { return t.good >= t.fleet.UpAfter }
	return !slices.ContainsFunc(trackers, blocked) && slices.ContainsFunc(trackers, good)
}

func heldError(when string, trackers []*tracker) error {
	var lines []string
	for _, t := range trackers {
		if !t.latest.absent {
			for _, line := range append([]string{t.headline()}, t.latest.details()...) {
				lines = append(lines, printable.Line(line, maxLineBytes))
			}
		}
	}
	return fmt.Errorf("%w %s\n%s", ErrHeld, when, strings.Join(lines, "\n"))
}

// concerns reports whether a fleet has the host, or mail exchangers that may turn out to include it.
func (g Gate) concerns(f *fleet.Fleet) bool {
	hosts, hasExchangers := hostsOf(f)
	return slices.ContainsFunc(hosts, g.isHost) || hasExchangers && strings.Contains(g.Host, ".")
}

func (g Gate) trackers(fleets []*fleet.Fleet) ([]*tracker, error) {
	var trackers []*tracker
	var all []string
	for _, f := range fleets {
		hosts, hasExchangers := hostsOf(f)
		listed := slices.ContainsFunc(hosts, g.isHost)
		if listed && g.Others && !hasExchangers && len(hosts) <= f.Need {
			return nil, fmt.Errorf("%w: fleet %s needs %s and has %d, so it can never spare one",
				ErrHeld, f.Name, fleet.Count(f.Need, "host"), len(hosts))
		}
		all = append(all, hosts...)
		if g.concerns(f) {
			trackers = append(trackers, newTracker(g, f, listed))
		}
	}
	if len(trackers) == 0 {
		return nil, g.unknownHost(all)
	}
	return trackers, g.checkExpected(trackers)
}

func (g Gate) isHost(name string) bool { return strings.EqualFold(name, g.Host) }

func (g Gate) unknownHost(hosts []string) error {
	if len(hosts) == 0 {
		return fmt.Errorf("no fleet has a host %q; a mail exchanger goes by its full name", g.Host)
	}
	list := printable.Line(fleet.List(xslices.Set(hosts)), maxLineBytes)
	return fmt.Errorf("no fleet has a host %q; the hosts are %s", g.Host, list)
}

func hostsOf(f *fleet.Fleet) (hosts []string, hasExchangers bool) {
	for _, h := range f.Hosts {
		hosts = append(hosts, h.Name)
	}
	endpoints, _ := f.Endpoints() // it was checked when it was read
	for _, e := range endpoints {
		hasExchangers = hasExchangers || e.MX
		if !e.MX {
			hosts = append(hosts, e.Host)
		}
	}
	return xslices.Set(hosts), hasExchangers
}
