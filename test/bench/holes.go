package main

import (
	"fmt"
	"time"

	"ajar/simnet"
)

// blackHoles has a fifth of 10,000 doors swallow every packet. A door is late if its
// report comes after its round, or its check a second or more after it was due.
func blackHoles(r *run) {
	const holeEvery = 5
	atScale(r, holeEvery, func(p *probing, f *farm, what string) {
		found := p.tally()
		healthy, lastFirst, longestGap := f.punctuality()
		first := lastFirst.Sub(p.started)
		p.result(what, fmt.Sprintf("%d reported; the last of %d healthy ones was first checked after %.1f s",
			found.doors, healthy, first.Seconds()),
			"all in 30 s", found.doors == manyDoors && healthy == manyDoors-manyDoors/holeEvery &&
				first <= usualInterval)
		p.result("  unknown or wrong, and late",
			fmt.Sprintf("%d of %d results, and %d reports; slowest check %s, longest gap %.1f s", found.wrong,
				found.results, found.late, millis(found.slowest), longestGap.Seconds()),
			"none", found.wrong+found.late == 0 && longestGap < usualInterval+time.Second)
		p.showExample(found)
		p.peak("  memory", 90)
	})
	r.try("dark-unlimited", func(r *run) { darkProvider(r, 0) })
	r.try("dark-4096", func(r *run) { darkProvider(r, 4096) })
}

// darkProvider is a prober's worst day: the one DNS provider of all its doors is silent,
// so every question waits on every nameserver at once. MaxFiles is the prober's `ulimit -n`, or zero.
func darkProvider(r *run, maxFiles int) {
	fleets := manyDoors / tenDoors.doors()
	f := r.newInternet().newFarm(ecdsaKeys, tenDoors, fleets, 1)
	f.Block(simnet.Fault{Target: f.Alpha.Name}) // from the resolver too
	for _, server := range f.Alpha.Nameservers {
		f.expose(server, r.swallow)
	}
	p := r.startProbingWithin(maxFiles, "fleets:\n"+entries(tenDoors.spec, fleets, usualInterval), f.trust(), f.holes)
	time.Sleep(r.length(70*time.Second, 40*time.Second))
	what := fmt.Sprintf("%d fleets with their DNS dark", fleets)
	if maxFiles > 0 {
		what += fmt.Sprintf(", %d files", maxFiles)
	}
	// A name that was never found has one door.
	found := p.tally()
	r.result(what, fmt.Sprintf("%d of %d names reported; %d of %d results not closed, %d reports late",
		found.doors, len(f.holes), found.wrong, found.results, found.late),
		"all closed", found.doors == len(f.holes) && found.wrong+found.late == 0)
	p.showExample(found)
	p.peak("  memory", 120)
}

func (p *probing) showExample(found tally) {
	if found.wrong > 0 {
		p.note("  such as", fmt.Sprintf("%s is %s: %s", found.example.Door, found.example.State, found.example.Detail))
	}
}
