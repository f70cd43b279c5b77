package main

import (
	"fmt"
	"slices"
	"strings"
)

// patient is a process that is watched for leaks.
type patient struct {
	name     string
	pid      int
	profiler profiler
	cycles   []vitals
}

// vitals are the readings of one cycle of faults, taken after each of them.
type vitals struct{ memory, goroutines, sockets []float64 }

func (p *patient) sample(r *run) {
	var goroutines, sockets float64
	dump, err := p.profiler.read("goroutine?debug=1")
	r.check(err)
	_, err = fmt.Sscanf(string(dump), "goroutine profile: total %f", &goroutines)
	r.check(err)
	files, err := r.process(p.pid).FileDescriptorTargets()
	r.check(err)
	for _, file := range files {
		if strings.HasPrefix(file, "socket:") {
			sockets++
		}
	}
	v := &p.cycles[len(p.cycles)-1]
	v.memory = append(v.memory, r.memory(p.pid).now)
	v.goroutines = append(v.goroutines, goroutines)
	v.sockets = append(v.sockets, sockets)
}

// report prints the least reading of each cycle: rounds under way come and go, and a leak raises the floor.
func (p *patient) report(r *run) {
	for _, vital := range []struct {
		name string
		of   func(vitals) []float64
	}{
		{"MiB", func(v vitals) []float64 { return v.memory }},
		{"goroutines", func(v vitals) []float64 { return v.goroutines }},
		{"sockets", func(v vitals) []float64 { return v.sockets }},
	} {
		var floors []float64
		for _, cycle := range p.cycles {
			floors = append(floors, slices.Min(vital.of(cycle)))
		}
		early := slices.Max(floors[1 : len(floors)/2+1])
		late := floors[len(floors)-1]
		r.result(p.name+", "+vital.name, fmt.Sprintf("%.0f", floors), "flat", late <= 1.1*early+2)
	}
}
