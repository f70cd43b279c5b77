package main

import (
	"context"
	"fmt"
	"time"

	"ajar/fleet"
)

// ingest offers live rounds of one second from three regions, first a little above the target
// rate and then faster, for as long as the aggregator keeps up.
func ingest(r *run) {
	for _, kind := range databases {
		r.try(string(kind)+"-40", func(r *run) { ingestLadder(r, kind, fortyDoors, 100_000) })
		r.try(string(kind)+"-1", func(r *run) { ingestLadder(r, kind, oneDoor, 10_000) })
		r.try(string(kind)+"-gatus", func(r *run) { gatusIngest(r, kind) })
	}
}

func ingestLadder(r *run, kind database, fleets shape, target int) {
	ladder := []int{120, 200, 290} // percent of the target; a file holds too few fleets for more
	if r.Quick {
		ladder = ladder[:1]
	}
	what := fmt.Sprintf("%s, %d-door fleets", kind, fleets.doors)
	best := 0.0
	for _, percent := range ladder {
		offered := target * percent / 100
		rate := 0.0
		r.try(fmt.Sprint(percent), func(r *run) { rate = ingestAt(r, kind, fleets, offered) })
		best = max(best, rate)
		if rate < 0.9*float64(offered) {
			break
		}
	}
	r.result(what, fmt.Sprintf("%.0f door results/s stored and judged", best), fmt.Sprint(target),
		best >= float64(target))
}

// ingestAt returns door results a second, from the first round's start until the last is judged.
func ingestAt(r *run, kind database, fleets shape, offered int) float64 {
	count := offered / fleets.doors / len(regionNames)
	s := r.newSite(kind).load(fleets.file(count, time.Second)).addRegions(len(regionNames)).serve()
	regions := s.newReporters(fleets)
	report := func(length time.Duration) time.Duration {
		began := time.Now()
		r.check(regions.reportLive(context.Background(), regions.fleets, fleet.At(began), fleet.At(began.Add(length))))
		s.awaitJudging()
		return time.Since(began)
	}
	report(2 * time.Second) // a fleet's first findings are stored and decoded once a day
	regions.stored.Store(0)
	length := r.length(10*time.Second, 5*time.Second)
	aggregator := r.meter(s.server.PID())
	database := s.meterDatabase()
	profiled := r.profile(s.profiler, "", length)
	took := report(length)
	reports := int(regions.stored.Load())
	rate := float64(reports*fleets.doors) / took.Seconds()
	r.note(fmt.Sprintf("%s, %d fleets, %d/s offered", kind, count, offered),
		fmt.Sprintf("%.0f/s, done %.1f s after the last round; "+
			"CPU per report: Ajar %.0f µs, PostgreSQL %.0f µs; %.0f MiB",
			rate, (took-length).Seconds(), microsEach(aggregator(), reports), microsEach(database(), reports),
			r.memory(s.server.PID()).peak))
	profiled()
	return rate
}

func gatusIngest(r *run, kind database) {
	if !found(r.Gatus, r.Wrk) {
		return
	}
	g := r.startGatus(r.newSite(kind).storage)
	g.push() // it cannot add an endpoint from two requests at once
	load := r.wrk(g.pid, g.url, "--script", g.pushScript())
	r.note(fmt.Sprintf("%s, Gatus, one result a request", kind), load.String())
}
