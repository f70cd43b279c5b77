package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

// large restarts an aggregator with 100,000 doors in 5,000 fleets and a year of history,
// and reads every route in turn while three regions report on all of them.
func large(r *run) {
	for _, kind := range databases {
		for _, orgs := range []int{100, 1} {
			r.try(fmt.Sprintf("%s-%d-orgs", kind, orgs), func(r *run) {
				r.Logf("%s, with the fleets in %s", kind, fleet.Count(orgs, "organisation"))
				regions := r.establish(kind,
					estate{shape: twentyDoors, fleets: 5000, orgs: orgs, outages: weeklyTrouble})
				measureLarge(regions, regions.newVisitor())
			})
		}
	}
}

func measureLarge(r *reporters, v *visitor) {
	start := v.restart()
	pid := r.server.PID()
	r.result("start", fmt.Sprintf("%.1f s, with %.1f s of CPU", start.Seconds(), r.cpu(pid).Seconds()), "5 s",
		start <= 5*time.Second)
	r.reportPast(0)
	r.keepReporting(r.fleets)
	rest := r.length(6*time.Second, 4*time.Second)
	used := r.meter(pid)
	profiled := r.profile(r.profiler, "-rest", rest)
	time.Sleep(rest)
	r.note("CPU with no visitor", fmt.Sprintf("%.0f%% of a core", 100*used().Seconds()/rest.Seconds()))
	profiled()
	what, p99 := r.reads(v, "dashboard and API", memberReads, r.length(20*time.Second, 5*time.Second))
	r.result(what, "worst p99 "+millis(p99), "100 ms", p99 < slowRead)
	what, p99 = r.reads(v, "public", publicReads, 5*time.Second)
	r.note(what, "worst p99 "+millis(p99))
	peak := r.memory(pid).peak
	r.result("peak memory", fmt.Sprintf("%.0f MiB", peak), "1024", peak < 1024)
}

const slowRead = 100 * time.Millisecond

// reads asks for each route in turn, so that any cache has the chance to go stale, and prints the slowest.
func (r *reporters) reads(v *visitor, what string, routes []string,
	length time.Duration) (done string, worst time.Duration) {
	profiled := r.profile(r.profiler, "-"+strings.Fields(what)[0], length)
	samples := map[string][]time.Duration{}
	rounds := 0
	for began := time.Now(); time.Since(began) < length; rounds++ {
		for _, route := range routes {
			samples[route] = append(samples[route], v.read(route))
		}
	}
	profiled()
	p99 := func(route string) time.Duration { return percentile(samples[route], 99) }
	slowest := slices.SortedFunc(maps.Keys(samples), func(a, b string) int { return cmp.Compare(p99(b), p99(a)) })
	for i, route := range slowest {
		if i < 3 || p99(route) > slowRead {
			r.note("  "+route, fmt.Sprintf("median %s, p99 %s", millis(percentile(samples[route], 50)),
				millis(p99(route))))
		}
	}
	return fmt.Sprintf("%s, %d routes %d times", what, len(routes), rounds), p99(slowest[0])
}
