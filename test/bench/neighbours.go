package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/store"
	"ajar/test/rig"
)

// editLoad is how hard the large organisation edits.
type editLoad struct {
	name    string
	clients int
	// every is the time between one client's edits.
	every time.Duration
}

var editLoads = []editLoad{
	{"no edits", 0, 0},
	{"8 edits a second", 8, time.Second},
	{"32 clients without pause", 32, time.Microsecond},
}

// neighbours times a small organisation's alerts and edits beside one of 1,000 fleets, which
// has a backlog coming in and keeps editing.
func neighbours(r *run) {
	for _, kind := range databases {
		for _, load := range editLoads {
			r.try(fmt.Sprintf("%s-%d", kind, load.clients), func(r *run) { neighboursOn(r, kind, load) })
		}
	}
}

const canarySpec = `{title: %s, interval: 1s, ` + eager + `targets: ["https://canary.test/health"]}`

func neighboursOn(r *run, kind database, load editLoad) {
	receiver := rig.NewReceiver(r)
	s := r.newSite(kind).load(oneDoor.file(1000, 30*time.Second)).addRegions(1).serve(allowLoopback...)
	s.addShop()
	large := s.machine.Must("token", "add", "main")
	small := s.machine.Must("token", "add", "shop")
	s.mustCall(small, http.MethodPut, "/config",
		"fleets:\n  canary: "+fmt.Sprintf(canarySpec, "canary")+"\n"+receiver.Alerts(fleet.FleetDown))
	s.awaitTitle("canary")

	regions := s.newReporters(oneDoor)
	others := regions.fleets[:1000]
	canary := regions.fleets[1000]
	regions.keepReporting(others)
	ctx, stop := context.WithCancel(context.Background())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() { regions.sendBacklog(ctx, others) })
	var edits atomic.Int64
	for client := range load.clients {
		background.Go(func() { s.keepEditing(ctx, large, client, load, &edits) })
	}
	time.Sleep(2 * time.Second)

	began := time.Now()
	edits.Store(0)
	alerts, shown := regions.flip(canary, "/s/shop/", receiver, int(r.length(20*time.Second, 6*time.Second).Seconds()))
	var assignments []time.Duration
	for i := range 5 {
		title := fmt.Sprint("canary-", i)
		asked := time.Now()
		s.mustCall(small, http.MethodPut, "/fleets/canary", fmt.Sprintf(canarySpec, title))
		s.awaitTitle(title)
		assignments = append(assignments, time.Since(asked))
	}
	what := fmt.Sprintf("%s, %s", kind, load.name)
	r.delays(what+", report to webhook", alerts)
	r.delays(what+", report to page", shown)
	r.note(what+", edit to assignment",
		fmt.Sprintf("worst %s; the neighbour made %.0f edits a second, and %d reports came in",
			slices.Max(assignments).Round(time.Millisecond), float64(edits.Load())/time.Since(began).Seconds(),
			regions.stored.Load()))
}

// addShop makes the small organisation, with a public page and leave to use short rounds.
func (s *site) addShop() {
	org, err := s.db.AddOrg(context.Background(), "shop", "Shop")
	s.check(err)
	s.check(s.db.Edit(context.Background(), org, founded, func(setup *store.Setup) error {
		setup.Quota.Interval = time.Second
		setup.Pages[0].Private = false
		return nil
	}))
}

func (s *site) call(token, method, path, body string) rig.Response {
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/yaml"}}
	if method == http.MethodPost {
		header.Set("Content-Type", "application/json")
	}
	return rig.Fetch(method, s.server.URL+"/api/v1"+path, header, body)
}

func (s *site) mustCall(token, method, path, body string) {
	if response := s.call(token, method, path, body); response.Status/100 != 2 {
		s.Fatalf("%s %s: %d %s", method, path, response.Status, response.Body)
	}
}

// awaitTitle waits until the probers are given the newest fleet under that title.
func (s *site) awaitTitle(title string) {
	rig.Await(s, "the edit to be assigned", func() bool {
		_, assignment := s.awaitAssignment(s.tokens[0])
		return assignment.Fleets[len(assignment.Fleets)-1].Fleet.Title == title
	})
}

func (s *site) keepEditing(ctx context.Context, token string, client int, load editLoad, edits *atomic.Int64) {
	time.Sleep(load.every * time.Duration(client) / time.Duration(load.clients))
	ticker := time.NewTicker(load.every)
	defer ticker.Stop()
	for ; ctx.Err() == nil; <-ticker.C {
		window := fmt.Sprintf(`{"fleet": %q, "duration": "1s"}`, fleetName(client))
		if s.call(token, http.MethodPost, "/maintenance", window).Status == http.StatusCreated {
			edits.Add(1)
		}
	}
}

// sendBacklog uploads ever older rounds of the fleets, until ctx ends.
func (r *reporters) sendBacklog(ctx context.Context, fleets []*reported) {
	interval := fleets[0].Fleet.Interval
	ticker := time.NewTicker(uploadSpacing)
	defer ticker.Stop()
	for at := fleet.At(time.Now().Add(-3 * interval)); ctx.Err() == nil; at = at.Add(-interval) {
		_ = r.upload(r.links[0], pastRounds(fleets, at, at)) // a prober would keep what is turned away
		<-ticker.C
	}
}
