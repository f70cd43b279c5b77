package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober/region/spool"
	"ajar/test/rig"
)

// catchUp starts a real prober on a spool that holds a day of 1,000 doors, and waits until all of it is judged.
// Meanwhile one more fleet keeps dying and coming back, and its alerts are timed.
func catchUp(r *run) {
	for _, kind := range databases {
		for _, doors := range []int{40, 1} {
			r.try(fmt.Sprintf("%s-%d", kind, doors), func(r *run) { catchUpOn(r, kind, doors) })
		}
	}
}

// nearby is a fleet with so many doors, all of which lead to a server on loopback.
func nearby(target *rig.Target, doors int) shape {
	urls := make([]string, doors)
	for i := range urls {
		urls[i] = fmt.Sprintf(`"%s/NAME/%d"`, target.URL, i)
	}
	return shape{"targets: [" + strings.Join(urls, ", ") + "]", []string{fleet.SystemProvider}, bothFamilies[:1], doors}
}

func catchUpOn(r *run, kind database, doors int) {
	receiver := rig.NewReceiver(r)
	canary := rig.NewTarget(r)
	fleets := nearby(rig.NewTarget(r), doors)
	file := fleets.file(1000/doors, 30*time.Second) +
		fmt.Sprintf("  canary: {interval: 1s, %stargets: [%q]}\n", eager, canary.URL)
	metrics := rig.FreeAddress(r)
	s := r.newSite(kind).load(file+receiver.Alerts(fleet.FleetDown, fleet.FleetUp)).addRegions(1).
		serve("--metrics-listen", metrics)
	regions := s.newReporters(fleets)
	machine := rig.NewMachine(r)
	length := r.length(fleet.Day, 2*time.Hour)
	reports := regions.fillSpool(machine.Path("ajar-data/spool"), regions.fleets[:len(regions.fleets)-1], length)

	used := r.meter(s.server.PID())
	profiled := r.profile(s.profiler, "", 3*time.Second)
	began := time.Now()
	prober := machine.Probe(s.tokens[0], s.server.URL)
	var delays []time.Duration
	var took time.Duration
	caughtUp := make(chan struct{})
	go func() {
		defer close(caughtUp)
		took = s.awaitSpool(began, metrics, reports)
	}()
	for done := false; !done; {
		delays = append(delays, canaryDelay(r, canary, receiver, len(delays)%2 == 0))
		select {
		case <-caughtUp:
			done = true
		default:
		}
	}
	profiled()
	what := fmt.Sprintf("%s, %d-door fleets", kind, doors)
	r.result(fmt.Sprintf("%s, %.0f h", what, length.Hours()),
		fmt.Sprintf("%.1f s for %d reports; CPU per report: aggregator %.1f µs, prober %.1f µs; prober %.0f MiB",
			took.Seconds(), reports, microsEach(used(), reports), microsEach(r.cpu(prober.PID()), reports),
			r.memory(prober.PID()).peak),
		"30 s for 24 h", took < length/24/120)
	r.delays(what+", live alerts", delays)
}

// fillSpool writes the last so long of the fleets' reports, as a prober that was cut off would have.
func (r *reporters) fillSpool(dir string, fleets []*reported, length time.Duration) (reports int) {
	waiting, err := spool.Open(dir, spool.Limits{Disk: 1 << 40, Memory: 1 << 40}, slog.Default())
	r.check(err)
	end := fleet.At(time.Now().Add(-30 * time.Second))
	for some := range slices.Chunk(pastRounds(fleets, end.Add(-length), end), 10_000) {
		for _, s := range some {
			findings := s.fleet.findings[s.condition]
			waiting.Add(r.assignment.Installation, spool.Entry{
				Report:   s.report(),
				Findings: findings,
				Digest:   wire.DigestOf(findings),
			})
		}
		r.check(waiting.Flush(0))
		reports += len(some)
	}
	return reports
}

// awaitSpool returns how long after began the region had emptied its spool, and all that it held was judged.
func (s *site) awaitSpool(began time.Time, metrics string, reports int) time.Duration {
	for ; time.Since(began) < 10*time.Minute; time.Sleep(200 * time.Millisecond) {
		regions, err := s.db.Regions(context.Background())
		s.check(err)
		// A scrape is costly, so it waits until the region says that it has no more.
		if regions[0].Backlog == 0 && int(rig.Metrics(metrics)["ajar_reports_total"]) >= reports && s.unjudged() == 0 {
			return time.Since(began)
		}
	}
	s.Fatalf("the spool was not emptied")
	return 0
}

// canaryDelay kills or revives the canary, and returns the time from the next request to it until the webhook.
func canaryDelay(r *run, canary *rig.Target, receiver *rig.Receiver, die bool) time.Duration {
	alerts := func() []rig.Attempt {
		return slices.DeleteFunc(receiver.Alerted(), func(a rig.Attempt) bool { return a.Data.Fleet != "canary" })
	}
	earlier := len(alerts())
	requests := canary.Requests()
	canary.Revive()
	if die {
		canary.Die()
	}
	for began := time.Now(); canary.Requests() == requests && time.Since(began) < rig.Timeout; {
		time.Sleep(2 * time.Millisecond)
	}
	probed := time.Now()
	rig.Await(r, "the canary's alert", func() bool { return len(alerts()) > earlier })
	return alerts()[earlier].At.Sub(probed)
}
