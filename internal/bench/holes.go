package main

import (
	"fmt"
	"time"
)

// blackHoles has a fifth of 10,000 doors swallow every packet. A door is late if its
// report comes after its round, or its check a second or more after it was due.
func blackHoles(r *run) {
	const holeEvery = 5
	atScale(r, holeEvery, func(p *probing, f *farm, what string) {
		found := p.tally()
		healthy, lastFirst, longestGap := f.punctuality()
		first := lastFirst.Sub(p.started)
		p.result(what, fmt.Sprintf("%d reported; the last of %d healthy ones was first checked after %.1f s", found.doors, healthy, first.Seconds()),
			"all in 30 s", found.doors == manyDoors && healthy == manyDoors-manyDoors/holeEvery && first <= usualInterval)
		p.result("  unknown or wrong, and late", fmt.Sprintf("%d of %d results, and %d reports; slowest check %s, longest gap %.1f s", found.wrong, found.results, found.late, millis(found.slowest), longestGap.Seconds()),
			"none", found.wrong+found.late == 0 && longestGap < usualInterval+time.Second)
		if found.wrong > 0 {
			p.note("  such as", fmt.Sprintf("%+v", found.example))
		}
		p.peak("  memory", 90)
	})
}
