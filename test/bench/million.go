package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober/region"
	"ajar/test/rig"
)

// million has three regions report on 1,000,000 doors in 1,000 organisations: first to one aggregator, and then to two.
func million(r *run) {
	receiver := rig.NewReceiver(r)
	stormed := rig.NewReceiver(r)
	canary := "  canary: {interval: 1s, " + eager + fortyDoors.spec + "}\n"
	regions := r.establish(postgres, estate{
		shape: fortyDoors, fleets: 24_000, orgs: 1000, outages: 12,
		operators: canary + receiver.Alerts(fleet.FleetDown, fleet.FleetUp) + "    fleets: [canary]\n",
		largest:   "fleets:\n" + entries(eager+largestSpec, 1000, usualInterval) + stormed.Alerts(),
	}, allowLoopback...)
	watched, others := regions.apart("canary")
	r.Logf("%d doors", len(others)*fortyDoors.doors)
	spread := regions.spreadUploads()
	stop := regions.keepReporting(others)
	defer stop() // before the second aggregator does
	alone := regions.cores("one aggregator", regions.site)[0]

	second := regions.join()
	spread(second)
	time.Sleep(usualInterval) // each reads the findings of its new shards
	both := regions.cores("two aggregators", regions.site, second)
	r.result("work of each of two", fmt.Sprintf("%.2f and %.2f of what one does alone", both[0]/alone, both[1]/alone),
		"0.60", max(both[0], both[1]) <= 0.6*alone)

	for _, f := range others[len(others)-1000:] {
		f.dead.Store(true)
	}
	profiled := r.profile(regions.profiler, "-storm", usualInterval)
	webhooks, _ := regions.flip(watched, "/", receiver, int(r.length(100*time.Second, 36*time.Second).Seconds()))
	profiled()
	r.delays("report to webhook, in a storm", webhooks)
	r.note("  the storm", fmt.Sprintf("%d alerts to another organisation", len(stormed.Alerted())))
	for _, s := range []*site{regions.site, second} {
		peak := r.memory(s.server.PID()).peak
		r.result("peak memory", fmt.Sprintf("%.0f MiB", peak), "2048", peak <= 2048)
	}
}

var (
	largestSpec   = strings.ReplaceAll(fortyDoors.spec, "NAME", "NAME-largest")
	allowLoopback = []string{"--allow-net", "127.0.0.1/32"}
)

func (r *reporters) apart(name string) (named *reported, others []*reported) {
	for _, f := range r.fleets {
		if f.Fleet.Name == name {
			named = f
		} else {
			others = append(others, f)
		}
	}
	return named, others
}

// cores measures the share of a core that each aggregator takes, and whether they keep up.
// The latency history is counted every five minutes, so a shorter time may have all of that work or none.
func (r *reporters) cores(what string, aggregators ...*site) (shares []float64) {
	length := r.length(5*time.Minute, usualInterval)
	var meters []func() time.Duration
	for _, s := range aggregators {
		meters = append(meters, r.meter(s.server.PID()))
	}
	database := r.meterDatabase()
	profiled := r.profile(r.profiler, fmt.Sprint("-", len(aggregators)), length)
	before := r.stored.Load()
	waiting := 0
	began := time.Now()
	for ; time.Since(began) < length; time.Sleep(time.Second) {
		waiting = max(waiting, r.unjudged())
	}
	took := time.Since(began).Seconds()
	for _, used := range meters {
		shares = append(shares, used().Seconds()/took)
	}
	r.note(what, fmt.Sprintf("%.2f of a core, and PostgreSQL %.2f", shares, database().Seconds()/took))
	due := float64(len(r.links)*len(r.fleets)) / usualInterval.Seconds()
	rate := float64(r.stored.Load()-before) / took
	r.result("  rounds judged in time", fmt.Sprintf("%.0f of %.0f reports/s stored; at most %.1f s of them unjudged",
		rate, due, float64(waiting)/due), "all, within 5 s", rate > 0.97*due && float64(waiting) < 5*due)
	profiled()
	return shares
}

// join starts another aggregator on the site's database, and times that.
func (s *site) join() *site {
	other := *s
	other.machine, other.profiler = s.newMachine("AJAR_DB=" + s.storage.DatabaseURL)
	start := timed(func() {
		other.serve(allowLoopback...)
		rig.Await(s, "a fresh badge", func() bool {
			badge := other.server.Get("/badge/" + fleetName(0) + "/status.json")
			return badge.Status == http.StatusOK && !strings.Contains(badge.Body, "stale")
		})
	})
	s.result("start", fmt.Sprintf("%.1f s, with %.1f s of CPU", start.Seconds(), s.cpu(other.server.PID()).Seconds()),
		"10 s", start <= 10*time.Second)
	return &other
}

// balanced is a link behind a load balancer, which sends every other upload to a second aggregator once there is one.
type balanced struct {
	region.Link
	second atomic.Pointer[region.Link]
	calls  atomic.Int64
}

func (b *balanced) Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error) {
	if second := b.second.Load(); second != nil && b.calls.Add(1)%2 == 0 {
		return (*second).Upload(ctx, upload, backlog)
	}
	return b.Link.Upload(ctx, upload, backlog)
}

// spreadUploads returns a function that adds a second aggregator to every region's link.
func (r *reporters) spreadUploads() (add func(*site)) {
	var all []*balanced
	for i, link := range r.links {
		all = append(all, &balanced{Link: link})
		r.links[i] = all[i]
	}
	return func(second *site) {
		for i, b := range all {
			link, err := region.NewHTTPLink([]string{second.server.URL}, r.tokens[i], false)
			r.check(err)
			b.second.Store(&link)
		}
	}
}
