package main

import (
	"net/http"
	_ "net/http/pprof"
	"os"
)

// The benchmarks lay this file over cmd/ajar when they need to look inside it.
func init() {
	if address := os.Getenv("BENCH_PROFILER"); address != "" {
		go http.ListenAndServe(address, nil)
	}
}
