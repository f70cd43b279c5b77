package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// load is what a server made of wrk's requests.
type load struct{ rate, micros float64 }

func (l load) String() string { return fmt.Sprintf("%.0f/s, %.1f µs of CPU each", l.rate, l.micros) }

var wrkSummary = regexp.MustCompile(`(?s)(\d+) requests in.*Requests/sec:\s+([\d.]+)`)

func (r *run) loadLength() time.Duration { return r.length(8*time.Second, 2*time.Second) }

// wrk loads a server from one thread and 64 connections that accept gzip.
func (r *run) wrk(pid int, url string, args ...string) load {
	used := r.meter(pid)
	args = append(args, "-t1", "-c64", "--timeout", "10s", "-d", r.loadLength().String(), "-H",
		"Accept-Encoding: gzip", url)
	output, err := exec.Command(r.Wrk, args...).CombinedOutput()
	summary := wrkSummary.FindSubmatch(output)
	if err != nil || summary == nil || strings.Contains(string(output), "Non-2xx") {
		r.Fatalf("wrk: %v: %s", err, output)
	}
	requests, _ := strconv.Atoi(string(summary[1])) // the pattern allows only numbers
	rate, _ := strconv.ParseFloat(string(summary[2]), 64)
	return load{rate: rate, micros: microsEach(used(), requests)}
}
