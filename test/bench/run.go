package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"ajar/test/rig"
)

// run is a benchmark, or one of its cases, under way. It stands in for a test, so that it can use the rig.
type run struct {
	*options
	name string
	// only picks cases by a part of their name.
	only     string
	cleanups []func()
	failed   atomic.Bool
}

// do measures, cleans up, and reports whether nothing broke. A missed target is no breakage.
func (r *run) do(measure func(*run)) bool {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		measure(r)
	}()
	<-ended
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return !r.Failed()
}

// try runs one case with processes and folders of its own.
func (r *run) try(name string, measure func(*run)) {
	if r.interrupted.Err() == nil && strings.Contains(name, r.only) &&
		!(&run{options: r.options, name: r.name + "-" + name}).do(measure) {
		r.failed.Store(true)
	}
}

func (r *run) Helper()          {}
func (r *run) Failed() bool     { return r.failed.Load() }
func (r *run) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "ajar-bench-")
	r.check(err)
	r.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (r *run) Logf(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

func (r *run) Errorf(format string, args ...any) {
	r.failed.Store(true)
	r.Logf("FAILED %s: %s", r.name, fmt.Sprintf(format, args...))
}

func (r *run) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *run) check(err error) { rig.Check(r, err) }

// note prints a figure that has no target.
func (r *run) note(what, figure string) { fmt.Printf("  %-7s %-46s %s\n", "", what, figure) }

// result prints a figure beside its target.
func (r *run) result(what, figure, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	fmt.Printf("  %-7s %-46s %s  [target: %s]\n", verdict, what, figure, target)
}

// skip ends a case that this machine cannot measure.
func (r *run) skip(why string) {
	r.Logf("skipped %s: %s", r.name, why)
	runtime.Goexit()
}
