// Package gate holds a deploy until one host is back, or until the others can do without it.
package gate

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
)

// Gate is one question about one host.
type Gate struct {
	Host string
	// Others asks whether the rest of each fleet meets its need, in place of whether the host is open.
	Others bool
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

type arrival struct {
	watch *watch
	round Round
}

// Wait returns once every fleet that has the host has passed for its up_after rounds in a row.
func (g Gate) Wait(ctx context.Context, fleets []*fleet.Fleet) error {
	watches, err := g.watches(fleets)
	if err != nil {
		return err
	}
	var sources sync.WaitGroup
	defer sources.Wait()
	// A deadline on ctx would hurry the last round, and leave its slow doors untested.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	arrivals := make(chan arrival)
	failures := make(chan error, len(watches))
	for _, w := range watches {
		sources.Go(func() {
			if err := g.Source(ctx, w.fleet, w.sendTo(ctx, arrivals)); err != nil {
				failures <- fmt.Errorf("fleet %s: %w", w.fleet.Name, err)
			}
		})
	}
	return g.follow(ctx, watches, arrivals, failures)
}

func (w *watch) sendTo(ctx context.Context, arrivals chan<- arrival) func(Round) {
	return func(round Round) {
		select {
		case arrivals <- arrival{w, round}:
		case <-ctx.Done():
		}
	}
}

func (g Gate) follow(ctx context.Context, watches []*watch, arrivals <-chan arrival, failures <-chan error) error {
	start := time.Now()
	timeout := time.After(g.Timeout)
	fmt.Fprintf(g.Progress, "Waiting up to %s.\n", fleet.Lasting(g.Timeout))
	for !passed(watches) {
		select {
		case a := <-arrivals:
			g.say(time.Since(start), a.watch.take(a.round))
			if !slices.ContainsFunc(watches, func(w *watch) bool { return !w.latest.absent }) {
				return g.unknownHost(watches[0].latest.hosts)
			}
		case err := <-failures:
			return err
		case <-timeout:
			return held("after "+fleet.Lasting(g.Timeout), watches)
		case <-ctx.Done():
			return held("as the wait was interrupted", watches)
		}
	}
	return nil
}

func (g Gate) say(elapsed time.Duration, lines []string) {
	for i, line := range lines {
		stamp := ""
		if i == 0 {
			stamp = fmt.Sprintf("%d s", elapsed/time.Second)
		}
		fmt.Fprintf(g.Progress, "%6s  %s\n", stamp, printable.Line(line, maxLineBytes))
	}
}

const maxLineBytes = 500

// passed needs an open door in only one fleet, so that a mail fleet which cannot be tested from here is skipped whole.
func passed(watches []*watch) bool {
	return !slices.ContainsFunc(watches, func(w *watch) bool { return w.clear < w.fleet.UpAfter && !w.latest.absent }) &&
		slices.ContainsFunc(watches, func(w *watch) bool { return w.proven >= w.fleet.UpAfter })
}

func held(when string, watches []*watch) error {
	var lines []string
	for _, w := range watches {
		if !w.latest.absent {
			for _, line := range append([]string{w.headline()}, w.latest.details()...) {
				lines = append(lines, printable.Line(line, maxLineBytes))
			}
		}
	}
	return fmt.Errorf("%w %s\n%s", ErrHeld, when, strings.Join(lines, "\n"))
}

// watches picks the fleets that have the host, or whose mail exchangers may turn out to include it.
func (g Gate) watches(fleets []*fleet.Fleet) ([]*watch, error) {
	var watches []*watch
	var all []string
	for _, f := range fleets {
		hosts, hasExchangers := hostsOf(f)
		listed := slices.ContainsFunc(hosts, g.isHost)
		if listed && g.Others && !hasExchangers && len(hosts) <= f.Need {
			return nil, fmt.Errorf("%w: fleet %s needs %s and has %d, so it can never spare one", ErrHeld, f.Name, fleet.Count(f.Need, "host"), len(hosts))
		}
		all = append(all, hosts...)
		if listed || hasExchangers && strings.Contains(g.Host, ".") {
			watches = append(watches, newWatch(g, f, listed))
		}
	}
	if len(watches) == 0 {
		return nil, g.unknownHost(all)
	}
	return watches, nil
}

func (g Gate) isHost(name string) bool { return strings.EqualFold(name, g.Host) }

func (g Gate) unknownHost(hosts []string) error {
	if len(hosts) == 0 {
		return fmt.Errorf("no fleet has a host %q; a mail exchanger goes by its full name", g.Host)
	}
	return fmt.Errorf("no fleet has a host %q; the hosts are %s", g.Host, printable.Line(fleet.List(distinct(hosts)), maxLineBytes))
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
	return distinct(hosts), hasExchangers
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
