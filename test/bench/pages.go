package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ajar/cmd/ajar/serve"
	"ajar/test/rig"
)

// Gatus's page is an empty shell that fetches its statuses, so those stand for both of ours.
var crowdRoutes = []struct{ name, path, gatus string }{
	{"badge", "/badge/service-0/uptime.svg?window=30d", "/api/v1/endpoints/g_e0/uptimes/30d/badge.svg"},
	{"page", "/", "/api/v1/endpoints/statuses"},
	{"status.json", "/status.json", "/api/v1/endpoints/statuses"},
}

// pages loads a page of 100 doors while three regions report on it every second.
// The peers show as much, and do nothing else meanwhile.
func pages(r *run) {
	if !found(r.Wrk) {
		return
	}
	s := r.newSite(sqlite).load(twentyDoors.file(gatusEndpoints/twentyDoors.doors,
		time.Second)).addRegions(len(regionNames)).serve()
	regions := s.newReporters(twentyDoors)
	regions.keepReporting(regions.fleets)
	s.server.AwaitState(fleetName(0), "up")
	var gatus peer
	if found(r.Gatus) {
		gatus = r.startGatus(serve.Storage{})
		for range 50 { // as many results as it shows
			gatus.push()
		}
	}
	for _, route := range crowdRoutes {
		r.try(route.name, func(r *run) {
			profiled := r.profile(s.profiler, "", r.loadLength())
			ours := r.wrk(s.server.PID(), s.server.URL+route.path)
			profiled()
			r.note(route.name+", Ajar", ours.String())
			if found(r.Nginx) {
				nginx := r.mirror(s.server.URL + route.path)
				r.compare(route.name+", nginx", ours, r.wrk(nginx.pid, nginx.url), 0.5)
			}
			if gatus.pid != 0 {
				r.compare(route.name+", Gatus", ours, r.wrk(gatus.pid, gatus.url+route.gatus), 4)
			}
		})
	}
}

func (r *run) compare(what string, ours, theirs load, target float64) {
	ratio := ours.rate / theirs.rate
	r.result(what, fmt.Sprintf("%s; Ajar is %.2f times as fast", theirs, ratio), fmt.Sprint(target), ratio >= target)
}

// mirror has nginx serve, from a file that it keeps open, the bytes and headers found at a URL.
func (r *run) mirror(url string) peer {
	response := rig.Fetch(http.MethodGet, url, http.Header{"Accept-Encoding": {"gzip"}}, "")
	dir := r.TempDir()
	address := rig.FreeAddress(r)
	r.check(os.WriteFile(filepath.Join(dir, "copy"), []byte(response.Body), 0o600))
	headers := []string{fmt.Sprintf("default_type %q;", response.Header.Get("Content-Type"))}
	for _, own := range []string{"Content-Type", "Content-Length", "Date", "Etag", "Connection"} {
		response.Header.Del(own)
	}
	for name := range response.Header {
		headers = append(headers, fmt.Sprintf("add_header %s %q;", name, response.Header.Get(name)))
	}
	pid := r.runNginx(fmt.Sprintf("open_file_cache max=10; keepalive_requests 1000000; "+
		"server { listen %s reuseport; root %s; %s }", address, dir, strings.Join(headers, "")))
	return peer{r, pid, "http://" + address + "/copy"}.await("")
}
