package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/test/rig"
)

// alertDelay times outages from the moment that the deciding report is sent. Meanwhile 10,000 other doors are
// reported on.
func alertDelay(r *run) {
	for _, kind := range databases {
		r.try(string(kind), func(r *run) {
			receiver := rig.NewReceiver(r)
			file := fortyDoors.file(250, 30*time.Second) +
				"  canary: {interval: 1s, " + eager + fortyDoors.spec + "}\n"
			s := r.newSite(kind).load(file + receiver.Alerts(fleet.FleetDown,
				fleet.FleetUp)).addRegions(len(regionNames)).serve()
			regions := s.newReporters(fortyDoors)
			last := len(regions.fleets) - 1
			regions.keepReporting(regions.fleets[:last])
			webhooks, shown := regions.flip(regions.fleets[last], "/", receiver,
				int(r.length(30*time.Second, 8*time.Second).Seconds()))
			r.delays(string(kind)+", report to webhook", webhooks)
			r.delays(string(kind)+", report to page", shown)
		})
	}
}

// flip takes a fleet down and up in turn, once a round. Page is the path of its status page.
func (r *reporters) flip(canary *reported, page string, receiver *rig.Receiver,
	rounds int) (webhooks, shown []time.Duration) {
	for i := range rounds {
		seen := sighting{canary, canary.RoundAt(fleet.At(time.Now())).Next(), allDown}
		state := fleet.Down
		if i%2 == 1 {
			seen.condition = well
			state = fleet.Up
		}
		time.Sleep(time.Until(seen.round.Start.Time()))
		var sent time.Time
		for _, link := range r.links {
			sent = time.Now()
			r.check(r.upload(link, []sighting{seen}))
		}
		rig.Await(r, "the page to follow", func() bool {
			return strings.Contains(rig.Fetch(http.MethodGet, r.server.URL+page+"badge/canary/status.json", nil,
				"").Body, `"`+state.String()+`"`)
		})
		r.server.Get(page)
		shown = append(shown, time.Since(sent))
		rig.Await(r, "the webhook", func() bool { return len(receiver.Alerted()) > i })
		webhooks = append(webhooks, receiver.Alerted()[i].At.Sub(sent))
	}
	return webhooks, shown
}

func (r *run) delays(what string, samples []time.Duration) {
	worst := percentile(samples, 100)
	r.result(what, fmt.Sprintf("median %s, worst %s of %d", millis(percentile(samples, 50)), millis(worst),
		len(samples)), "1 s", worst < time.Second)
}
