package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/test/rig"
)

// growths are the ways in which an installation can be ten times the usual size.
var growths = []struct {
	name string
	at   func(times int) estate
}{
	{"fleets", func(times int) estate {
		return estate{shape: twentyDoors, fleets: 100 * times, orgs: 1, outages: weeklyTrouble}
	}},
	{"hosts", func(times int) estate {
		return estate{shape: manyHosts(30 * times), fleets: 2, orgs: 1, outages: weeklyTrouble}
	}},
	{"history", func(times int) estate {
		return estate{shape: twentyDoors, fleets: 5, orgs: 1, outages: 1000 * times}
	}},
}

// manyHosts is a fleet spread over clouds and racks.
func manyHosts(count int) shape {
	hosts := make([]string, count)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("h%d: {cloud: c%d, rack: r%d}", i, i%3, i/4)
	}
	return shape{
		"hosts: {" + strings.Join(hosts, ", ") + `}, targets: ["https://{host}.NAME.test/"]`, twoProviders,
		bothFamilies, 4 * count,
	}
}

// timing is how long one command or request took, at best.
type timing struct {
	what string
	took time.Duration
}

// wide times commands, routes and forms at the usual size and at ten times that. Caches are cold.
func wide(r *run) {
	// Ten times the work may take ten times as long, and a little more for sorting and for noise.
	const maxGrowth, noticeable = 20, 50 * time.Millisecond
	for _, growth := range growths {
		r.try(growth.name, func(r *run) {
			var usual, tenfold []timing
			r.try("1", func(r *run) { usual = timeEverything(r, growth.at(1)) })
			r.try("10", func(r *run) { tenfold = timeEverything(r, growth.at(10)) })
			var outgrown []string
			for i, larger := range tenfold[:min(len(usual), len(tenfold))] {
				if ratio := float64(larger.took) / float64(usual[i].took); larger.took > noticeable {
					r.note("  "+larger.what,
						fmt.Sprintf("%s, then %s: %.1f times", millis(usual[i].took), millis(larger.took), ratio))
					if ratio > maxGrowth {
						outgrown = append(outgrown, larger.what)
					}
				}
			}
			r.result("ten times the "+growth.name, fmt.Sprintf("%d of %d outgrew their job %v", len(outgrown),
				len(tenfold), outgrown), "0", len(outgrown) == 0 && !r.Failed())
		})
	}
}

func timeEverything(r *run, e estate) (best []timing) {
	metrics := rig.FreeAddress(r)
	regions := r.establish(sqlite, e, append(allowLoopback, "--metrics-listen", metrics)...)
	v := regions.newVisitor()
	target := rig.NewTarget(r)
	v.define("NEARBY", target.URL)
	e.writeInputs(v.machine, target)
	for try := range int(r.length(3, 1)) {
		times := []timing{{"start", v.restart()}}
		time.Sleep(time.Second) // or the regions' calls would be no news, and judging would wait for them
		times = append(times, timing{"/metrics", timed(func() { rig.Metrics(metrics) })},
			timing{"judging an outage", regions.timeOutage(try)})
		for _, t := range e.everyTask() {
			times = append(times, timing{t.what, v.timeTask(t)})
		}
		times = append(times, v.timeBackup()...)
		for i := range best {
			times[i].took = min(times[i].took, best[i].took)
		}
		best = times
	}
	return best
}

// timeOutage reports a round in which every fleet lost a host.
func (r *reporters) timeOutage(try int) time.Duration {
	at := fleet.At(time.Now().Add(-time.Duration(try+1) * time.Hour))
	round := pastRounds(r.fleets, at, at)
	for i := range round {
		round[i].condition = hostDown
	}
	return timed(func() { r.report(round) })
}

func (v *visitor) timeTask(t task) time.Duration {
	verb, rest, _ := strings.Cut(v.fill(t.what), " ")
	switch verb {
	case "ajar":
		return timed(func() { v.machine.Must(strings.Fields(rest)...) })
	case "FORM":
		return v.submit(rest, v.fill(t.body))
	}
	var answer []byte
	took := timed(func() { answer = v.send(verb, rest, v.fill(t.body)) })
	if t.keeps != "" {
		var made struct{ ID json.RawMessage }
		v.check(json.Unmarshal(answer, &made))
		v.define(t.keeps, strings.Trim(string(made.ID), `"`))
	}
	return took
}

func (v *visitor) timeBackup() []timing {
	var export string
	return []timing{
		{"ajar export", timed(func() { export = v.machine.Export() })},
		{"ajar import", timed(func() { rig.NewMachine(v).Import(export) })},
	}
}
