package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"ajar/test/rig"
)

const (
	checksPerSecond = 200
	// cpuInterval makes that rate from 1,000 doors.
	cpuInterval = 5 * time.Second
	cpuDoors    = checksPerSecond * int(cpuInterval/time.Second)
)

// proberCPU divides each prober's whole CPU time by the requests that reached the server.
// A fleet of one door is Ajar's worst case, since nothing is shared between doors.
func proberCPU(r *run) {
	for _, keys := range []keyKind{ecdsaKeys, rsaKeys} {
		var ten, lone, gatus, blackbox float64
		r.try(string(keys)+"-ajar-10", func(r *run) { ten = ajarCPU(r, keys, tenDoors) })
		r.try(string(keys)+"-ajar-lone", func(r *run) { lone = ajarCPU(r, keys, loneDoors) })
		r.try(string(keys)+"-gatus", func(r *run) { gatus = gatusCPU(r, keys) })
		r.try(string(keys)+"-blackbox", func(r *run) { blackbox = blackboxCPU(r, keys) })
		share := func(name string, theirs, target float64) {
			if keys == rsaKeys {
				target = 1
			}
			if theirs > 0 && ten > 0 && lone > 0 {
				r.result(fmt.Sprintf("%s, share of %s", keys, name),
					fmt.Sprintf("%.2f in 10-door fleets, %.2f in 1-door fleets", ten/theirs, lone/theirs),
					fmt.Sprintf("%.2f", target), max(ten, lone)/theirs <= target)
			}
		}
		share("Gatus", gatus, 1.0/2)
		share("blackbox_exporter", blackbox, 1.0/3)
	}
}

func (o *options) cpuLength() time.Duration { return o.length(15*time.Second, 10*time.Second) }

// cost returns a process's microseconds for each request that the farm serves from now on.
func (f *farm) cost(what string, pid int) float64 {
	used := f.meter(pid)
	before := f.served()
	time.Sleep(f.cpuLength())
	total := used()
	checks := f.served() - before
	if checks == 0 {
		f.Fatalf("%s checked nothing", what)
	}
	micros := microsEach(total, checks)
	f.note(what, fmt.Sprintf("%.0f µs a check, at %.0f checks/s; %.0f MiB", micros,
		float64(checks)/f.cpuLength().Seconds(), f.memory(pid).peak))
	return micros
}

func ajarCPU(r *run, keys keyKind, l layout) float64 {
	fleets := cpuDoors / l.doors()
	f := r.newInternet().newFarm(keys, l, fleets, 0)
	p := r.startProbing("fleets:\n"+entries(l.spec, fleets, cpuInterval), f.trust(), nil)
	rig.Await(r, "every door's first check", func() bool { return p.tally().doors >= cpuDoors })
	time.Sleep(2 * time.Second)
	defer r.profile(p.profiler, "", r.cpuLength())()
	defer p.insistOnTruth()
	return f.cost(fmt.Sprintf("%s, Ajar, %d-door fleets", keys, l.doors()), p.prober.PID())
}

// gatusCPU uses few endpoints and a short interval, since Gatus starts under five of them a second.
func gatusCPU(r *run, keys keyKind) float64 {
	if !found(r.Gatus) {
		return 0
	}
	const endpoints = 40
	f := r.newInternet().newFarm(keys, loneDoors, endpoints, 0)
	var config strings.Builder
	for _, name := range f.names {
		fmt.Fprintf(&config,
			"  - {name: %s, url: 'https://%[1]s/health', interval: %s, conditions: ['[STATUS] == 200']}\n",
			name, endpoints*time.Second/checksPerSecond)
	}
	gatus := r.runGatus("concurrency: 100\nendpoints:\n"+config.String(), f.trust())
	rig.Await(r, "every endpoint's first check", func() bool {
		doors, _, _ := f.punctuality()
		return doors == endpoints
	})
	return f.cost(string(keys)+", Gatus, in memory", gatus.pid)
}

// blackboxCPU scrapes as Prometheus does, over kept connections, but spares it compressing the answer.
func blackboxCPU(r *run, keys keyKind) float64 {
	if !found(r.Blackbox) {
		return 0
	}
	f := r.newInternet().newFarm(keys, loneDoors, cpuDoors, 0)
	address := rig.FreeAddress(r)
	config := r.write("blackbox.yml",
		"modules: {http_2xx: {prober: http, timeout: 5s, http: {preferred_ip_protocol: ip4}}}")
	blackbox := peer{r, r.spawn([]string{f.trust()}, r.Blackbox, "--config.file", config, "--web.listen-address",
		address, "--log.level", "error"), "http://" + address}.await("/-/healthy")
	client := &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 100}}
	var failed atomic.Int64
	scrape := func(name string) {
		var body []byte
		if response, err := client.Get(blackbox.url + "/probe?target=https://" + name + "/health"); err == nil {
			defer response.Body.Close()
			body, _ = io.ReadAll(response.Body)
		}
		if !strings.Contains(string(body), "\nprobe_success 1") {
			failed.Add(1)
		}
	}
	go func() {
		ticker := time.NewTicker(time.Second / checksPerSecond)
		defer ticker.Stop()
		end := time.Now().Add(2*time.Second + r.cpuLength())
		for i := 0; (<-ticker.C).Before(end); i++ {
			go scrape(f.names[i%len(f.names)])
		}
	}()
	time.Sleep(2 * time.Second)
	micros := f.cost(string(keys)+", blackbox_exporter", blackbox.pid)
	if failed.Load() > 0 {
		r.Errorf("%d probes failed", failed.Load())
	}
	return micros
}
